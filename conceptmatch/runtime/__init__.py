"""Limits, progress bars and the package's data."""
