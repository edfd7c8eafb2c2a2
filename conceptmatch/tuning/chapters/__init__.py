"""The study's report, a file per chapter."""
