"""A curator's work: corrections, review sheets, and why a string did or did not match."""
