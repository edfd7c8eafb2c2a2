"""The NCBO-style and MetaMap-style systems, and the hybrid."""
