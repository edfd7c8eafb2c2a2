"""Learning a dictionary from gold."""
