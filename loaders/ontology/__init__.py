"""Ontologies in every usual syntax: bytes to RDF, RDF to stored statements, statements to the graph."""

from kg.loaders.ontology.graph_tables import Derived, derive
from kg.loaders.ontology.local_copies import LocalCopies
from kg.loaders.ontology.obo import obo_outline
from kg.loaders.ontology.parsing import original_triples
from kg.loaders.ontology.reading import Ontology, address_key, missing_imports, read_ontology
from kg.loaders.ontology.syntaxes import SUFFIXES, sniff

__all__ = [
    "SUFFIXES",
    "Derived",
    "LocalCopies",
    "Ontology",
    "address_key",
    "derive",
    "missing_imports",
    "obo_outline",
    "original_triples",
    "read_ontology",
    "sniff",
]
