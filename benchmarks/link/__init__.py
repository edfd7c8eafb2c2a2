"""Linking: the right concept for the text of each gold mention."""
