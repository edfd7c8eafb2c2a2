"""The time and memory of counting a large table."""
