"""Learning from gold: the sweep, its statistics, advice and fitting."""
