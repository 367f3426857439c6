"""The graph as RDF, with scores and verdicts. An edge with properties is a resource of its own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
from math import inf
from time import monotonic
from typing import Any
from urllib.parse import quote

import numpy as np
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

_TAG = pl.col("lang").str.extract(r"^[a-zA-Z]+(-[a-zA-Z0-9]+)*$", 0).fill_null("")

_SCANS = 10

_IRI = lru_cache(maxsize=100_000)(URIRef)
_LITERAL = lru_cache(maxsize=1000, typed=True)(Literal)


class _Pairs:
    """Subjects and objects of one predicate, as plain values until asked for: nodes are slow to make."""

    def __init__(self, subjects: pl.Series, objects: pl.Series, node: Callable[[Any], Node]) -> None:
        rows = pl.DataFrame({"subject": subjects, "object": objects})
        rows = (rows.explode("object") if objects.dtype == pl.List else rows).drop_nulls()
        self._subjects, self._objects, self._node = _Column(rows["subject"]), _Column(rows["object"]), node

    def matching(self, subject: Node | None, value: Node | None) -> Iterator[tuple[Node, Node]]:
        subjects, objects = self._subjects.values, self._objects.values
        rows: Iterable[tuple[Any, Any]]
        if subject is not None:
            places = self._subjects.find(str(subject)) if isinstance(subject, URIRef) else ()
            rows = ((str(subject), objects[place]) for place in places)
        elif value is not None:
            key = value.value if isinstance(value, Literal) else str(value)
            places = self._objects.find(key) if type(key) is objects.dtype.to_python() else ()
            rows = ((subjects[place], key) for place in places)
        else:
            rows = zip(subjects, objects, strict=True)
        pairs = ((_IRI(s), self._node(v)) for s, v in rows)
        return (pair for pair in pairs if value in (None, pair[1]))


class _Column:
    """Scans for the first few values that are sought, and then builds an index of hashes."""

    def __init__(self, values: pl.Series) -> None:
        self.values, self._sought = values, 0

    def find(self, key: Any) -> list[int]:
        self._sought += 1
        if self._sought <= _SCANS:
            return list((self.values == key).arg_true())
        hashes, order = self._index
        found = order[hashes.searchsorted(hash(key)) : hashes.searchsorted(hash(key), "right")]
        return [place for place in found.tolist() if self.values[place] == key]

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray]:
        hashes = np.fromiter(map(hash, self.values), np.int64, len(self.values))
        order = pl.Series(hashes).arg_sort().to_numpy()
        return hashes[order], order


def to_rdflib(graph: PropertyGraph) -> Graph:
    """An ordinary graph in memory, which holds every statement."""
    rdf = Graph()
    for prefix, namespace in namespaces.PREFIXES.items():
        rdf.bind(prefix, namespace)
    rdf.addN((*statement, rdf) for statement in Statements(graph).graph())
    return rdf


class Statements:
    """The same statements, read-only. A query pays only for the predicates that it is the first to use."""

    def __init__(self, graph: PropertyGraph) -> None:
        self.predicates = _statements(graph)
        self.pairs = cache(lambda predicate: [make() for make in self.predicates.get(predicate, ())])

    def graph(self, deadline: float = inf) -> Graph:
        """Reading it raises `TimeoutError` once `time.monotonic` has passed the deadline."""
        return Graph(_LazyStore(self, deadline), bind_namespaces="none")


class _LazyStore(Store):
    def __init__(self, statements: Statements, deadline: float) -> None:
        super().__init__()
        self._statements, self._deadline = statements, deadline

    def triples(self, pattern: Any, context: object = None) -> Iterator[Any]:
        subject, wanted, value = pattern
        for predicate in self._statements.predicates if wanted is None else [wanted]:
            for pairs in self._statements.pairs(predicate):
                for s, v in pairs.matching(subject, value):
                    if monotonic() > self._deadline:
                        raise TimeoutError
                    yield (s, predicate, v), iter(())


def _statements(graph: PropertyGraph) -> dict[URIRef, list[Callable[[], _Pairs]]]:
    """For each predicate, the functions that give its subjects and objects."""

    @cache
    def subjects(label: str) -> pl.Series:
        name, key = _RESOURCES[label]
        return _iris(name, *graph[label].select(key))

    def ends(label: str, side: int) -> pl.Series:
        return _iris(EDGES[label][side], graph[label][ENDS[side]])

    def types(label: str) -> _Pairs:
        kind = str(KG[_RESOURCES[label][0]])
        return _Pairs(subjects(label), pl.repeat(kind, graph[label].height, eager=True), _IRI)

    def links(label: str, side: int) -> _Pairs:
        return _Pairs(subjects(label), ends(label, side), _IRI)

    def values(label: str, column: str) -> _Pairs:
        return _Pairs(subjects(label), graph[label][column], _LITERAL)

    def texts(alternative: bool, tag: str) -> _Pairs:
        labels = graph["HAS_LABEL"].filter((pl.col("kind") == "alternative") == alternative)
        labels = labels.join(graph["Term"].filter(_TAG.eq(tag)), left_on=ENDS[1], right_on="id")
        labels = labels.unique([ENDS[0], "text"], maintain_order=True)
        return _Pairs(_iris("Concept", labels[ENDS[0]]), labels["text"], partial(Literal, lang=tag or None))

    makers: dict[URIRef, list[Callable[[], _Pairs]]] = defaultdict(list)
    makers[RDFS.subClassOf].append(lambda: _Pairs(ends("SUBCLASS_OF", 0), ends("SUBCLASS_OF", 1), _IRI))
    for tag in graph["Term"].select(pl.col("lang").unique()).select(_TAG.unique().sort()).to_series():
        makers[SKOS.prefLabel].append(partial(texts, False, tag))
        makers[SKOS.altLabel].append(partial(texts, True, tag))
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


def _iris(kind: str, *key: pl.Series) -> pl.Series:
    if kind == "Concept":
        # These are the characters with which rdflib cannot write an IRI.
        return _escaped(key[0], r'[<>" {}|\\^`]')
    parts = pl.concat_str([pl.lit(_escaped(part, r"[^A-Za-z0-9_.~:-]")) for part in key], separator="/")
    return pl.select(f"urn:kg:{kind.lower()}:" + parts).to_series().rechunk()


def _escaped(texts: pl.Series, unsafe: str) -> pl.Series:
    found = texts.filter(texts.str.contains(unsafe)).str.extract_all(unsafe).explode().drop_nulls().unique()
    if found.is_empty():
        return texts
    return texts.str.replace_many({character: quote(character, safe="") for character in found})
