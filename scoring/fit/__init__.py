"""The measure `fit`: whether an `is_a` or `part_of` axiom agrees with the rest of its ontology."""
