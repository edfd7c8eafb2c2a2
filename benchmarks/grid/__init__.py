"""The parameter study of Funk et al. 2014."""
