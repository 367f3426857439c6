"""Dependency parses of the corpus, and the terms and contexts that they show."""
