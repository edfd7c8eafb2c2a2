"""What the readers of ontologies and of documents share: XML, tables and file names."""
