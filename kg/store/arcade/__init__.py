"""Cypher for the embedded store: ArcadeDB, in child processes, on a disposable projection of the tables."""
