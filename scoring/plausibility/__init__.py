"""The measure `plausibility`: one probability from all the evidence in a corpus."""
