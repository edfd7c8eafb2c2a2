"""From annotations to counts: for each concept, rolled up, and in pairs."""
