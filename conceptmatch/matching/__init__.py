"""The index and the compiled kernels, one file per strategy."""
