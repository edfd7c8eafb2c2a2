"""The tagger paper's experiments."""
