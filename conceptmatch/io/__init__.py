"""Files, downloads, XML and tables: what every reader and writer shares."""
