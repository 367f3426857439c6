"""Text in; counts, parses and concordances out."""
