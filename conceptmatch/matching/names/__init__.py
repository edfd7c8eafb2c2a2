"""The rules for vocabularies of names. They have kernels of their own, which no other vocabulary compiles."""
