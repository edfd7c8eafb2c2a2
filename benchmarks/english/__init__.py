"""How much each vocabulary finds in English that has none of its concepts."""
