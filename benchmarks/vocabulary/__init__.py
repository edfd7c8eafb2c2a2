"""Building the index of a very large vocabulary."""
