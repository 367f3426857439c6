"""Measuring scores and related terms against what people know to be right."""
