"""Sentences, tokens, folding, stemmers and abbreviations."""
