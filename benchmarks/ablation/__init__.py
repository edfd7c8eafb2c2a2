"""What each preset and option is worth without gold."""
