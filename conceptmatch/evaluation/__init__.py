"""Comparing annotations with gold, and sorting the errors by cause."""
