"""The `System` protocol and its wrappers, `load`, and the NCBO-style and MetaMap-style baselines."""
