"""A reader for each format of vocabulary."""
