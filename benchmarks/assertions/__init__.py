"""Assertions beside medspaCy: how right, and how fast."""
