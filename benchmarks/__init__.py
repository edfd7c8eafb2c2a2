"""The CRAFT studies, thin over the library."""
