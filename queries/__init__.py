"""The library of named Cypher queries."""
