"""Which settings work: the sweep, the study, and advice."""
