"""The benchmarks, thin over the library: a package per command."""
