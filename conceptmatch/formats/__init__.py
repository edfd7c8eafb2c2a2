"""Documents and annotations, in and out."""
