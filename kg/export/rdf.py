"""The graph as RDF, with scores and verdicts. An edge with properties is a resource of its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any
from urllib.parse import quote

import polars as pl
from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef
from rdflib.store import Store
from rdflib.term import Node

from kg.export import namespaces
from kg.graph import EDGES, ENDS, NODES, PropertyGraph

KG = Namespace(namespaces.KG)

_STANDARD = {"label": RDFS.label, "definition": SKOS.definition, "deprecated": OWL.deprecated}
_SINGULAR = {"sources": "source", "axioms": "axiom"}
# Each kind of resource has a class, and the columns that its IRI is made of.
_RESOURCES = {
    "Concept": ("Concept", ["uri"]),
    "Term": ("Term", ["id"]),
    "TRIPLE": ("Triple", ["id"]),
    "HAS_LABEL": ("Label", [*ENDS, "kind"]),
    "RELATED": ("Related", [*ENDS, "method"]),
}

Pairs = Iterator[tuple[Node, Node]]


def to_rdflib(graph: PropertyGraph) -> Graph:
    """An ordinary graph in memory, which holds every statement."""
    rdf = Graph()
    for prefix, namespace in namespaces.PREFIXES.items():
        rdf.bind(prefix, namespace)
    for predicate, makers in _statements(graph).items():
        rdf.addN((subject, predicate, value, rdf) for pairs in makers for subject, value in pairs())
    return rdf


def rdf_view(graph: PropertyGraph) -> Graph:
    """The same statements, read-only. A query pays only for the predicates that it uses."""
    return Graph(_LazyStore(graph), bind_namespaces="none")


class _LazyStore(Store):
    def __init__(self, graph: PropertyGraph) -> None:
        super().__init__()
        self._makers = _statements(graph)
        self._index = cache(self._make_index)

    def triples(self, pattern: Any, context: object = None) -> Iterator[Any]:
        subject, wanted, value = pattern
        for predicate in self._makers if wanted is None else [wanted]:
            if subject is not None:
                found = [
                    (subject, v) for v in self._index(predicate, 0).get(subject, ()) if value in (None, v)
                ]
            elif value is not None:
                found = [(s, value) for s in self._index(predicate, 1).get(value, ())]
            else:
                found = [(s, v) for s, values in self._index(predicate, 0).items() for v in values]
            for s, v in found:
                yield (s, predicate, v), iter(())

    def _make_index(self, predicate: URIRef, side: int) -> dict[Node, dict[Node, None]]:
        index: dict[Node, dict[Node, None]] = defaultdict(dict)
        for pairs in self._makers.get(predicate, ()):
            for pair in pairs():
                index[pair[side]][pair[1 - side]] = None
        return index


def _statements(graph: PropertyGraph) -> dict[URIRef, list[Callable[[], Pairs]]]:
    """For each predicate, the functions that yield its subjects and objects."""
    iri = cache(_iri)
    literal = lru_cache(maxsize=1000, typed=True)(Literal)

    @cache
    def subjects(label: str) -> list[URIRef]:
        name, key = _RESOURCES[label]
        return [iri(name, *row) for row in graph[label].select(key).iter_rows()]

    def ends(label: str, side: int) -> Iterator[URIRef]:
        return (iri(EDGES[label][side], key) for key in graph[label][ENDS[side]])

    def types(label: str) -> Pairs:
        kind = KG[_RESOURCES[label][0]]
        return ((subject, kind) for subject in subjects(label))

    def links(label: str, side: int) -> Pairs:
        return zip(subjects(label), ends(label, side), strict=True)

    def values(label: str, column: str) -> Pairs:
        for subject, cell in zip(subjects(label), graph[label][column].to_list(), strict=True):
            for value in cell if isinstance(cell, list) else [cell]:
                if value is not None:
                    yield subject, literal(value)

    def texts(alternative: bool) -> Pairs:
        labels = graph["HAS_LABEL"].filter((pl.col("kind") == "alternative") == alternative)
        labels = labels.join(graph["Term"], left_on=ENDS[1], right_on="id")
        for uri, text, lang in labels.select(ENDS[0], "text", "lang").iter_rows():
            tag = lang if re.fullmatch(r"[a-zA-Z]+(-[a-zA-Z\d]+)*", lang or "") else None
            yield iri("Concept", uri), Literal(text, lang=tag)

    makers: dict[URIRef, list[Callable[[], Pairs]]] = defaultdict(list)
    makers[RDFS.subClassOf].append(lambda: zip(ends("SUBCLASS_OF", 0), ends("SUBCLASS_OF", 1), strict=True))
    makers[SKOS.prefLabel].append(partial(texts, False))
    makers[SKOS.altLabel].append(partial(texts, True))
    for label in _RESOURCES:
        makers[RDF.type].append(partial(types, label))
        if label not in NODES:
            makers[KG.subject].append(partial(links, label, 0))
            makers[KG.object].append(partial(links, label, 1))
        for column in graph[label].drop("uri", *ENDS, strict=False).columns:
            makers[_STANDARD.get(column, KG[_SINGULAR.get(column, column)])].append(
                partial(values, label, column)
            )
    return makers


def _iri(kind: str, *key: str) -> URIRef:
    if kind == "Concept":
        # These are the characters with which rdflib cannot write an IRI.
        return URIRef(re.sub(r'[<>" {}|\\^`]', lambda match: quote(match[0]), key[0]))
    return URIRef(f"urn:kg:{kind.lower()}:{'/'.join(quote(part, safe=':') for part in key)}")
