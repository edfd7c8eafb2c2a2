"""What `fit` gains, how well it foretells that, and what its classifier costs."""
