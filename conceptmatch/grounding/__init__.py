"""From a string to the concepts that it may mean, and why."""
