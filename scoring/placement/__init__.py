"""Where in an ontology a new term belongs."""
