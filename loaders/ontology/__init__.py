"""Ontologies in every usual syntax: bytes to RDF, RDF to stored statements, statements to the graph."""

from kg.loaders.ontology.graph_tables import Derived, derive
from kg.loaders.ontology.parsing import original_triples
from kg.loaders.ontology.reading import Ontology, read_ontology
from kg.loaders.ontology.syntaxes import SUFFIXES, sniff

__all__ = ["SUFFIXES", "Derived", "Ontology", "derive", "original_triples", "read_ontology", "sniff"]
