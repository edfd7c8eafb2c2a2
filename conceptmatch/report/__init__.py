"""Pages of tables and plots."""
