"""How kernels are compiled and cached, and the strings that they read."""
