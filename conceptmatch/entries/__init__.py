"""From an ontology to entries: synonym scopes, rules and exclusions."""
