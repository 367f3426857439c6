"""The measure `confidence`: one probability from all the evidence in a corpus."""
