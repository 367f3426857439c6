"""Ranking the corpus's terms by their likeness to a seed (Granada, Vieira and Strube de Lima, and beyond)."""

METHODS = ("first", "second", "third", "fused")
