"""Counts in, measure values and verdicts out."""
