"""The HTTP service and the page for curators. The only place that imports the web framework."""
