"""Annotating many files: on several processes or a cluster, in order, and only what is not done yet."""
