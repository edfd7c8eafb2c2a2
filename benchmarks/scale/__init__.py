"""Indexes, long files and workers."""
