"""One self-contained page that says which settings to use, and why."""
