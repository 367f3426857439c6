"""The graph as RDF, with scores and verdicts. An edge with properties is a resource of its own."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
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

_TAG = pl.col("lang").str.extract(r"^[a-zA-Z]+(-[a-zA-Z0-9]+)*$", 0).fill_null("")

_IRI = lru_cache(maxsize=100_000)(URIRef)
_LITERAL = lru_cache(maxsize=1000, typed=True)(Literal)


class _Pairs:
    """Subjects and objects of one predicate, as plain values until asked for: nodes are slow to make."""

    def __init__(self, subjects: pl.Series, objects: pl.Series, node: Callable[[Any], Node]) -> None:
        rows = pl.DataFrame({"subject": subjects, "object": objects})
        rows = rows.explode("object") if objects.dtype == pl.List else rows
        self._rows = rows.drop_nulls().unique(maintain_order=True)
        self._node = node

    def matching(self, subject: Node | None, value: Node | None) -> Iterator[tuple[Node, Node]]:
        rows: Iterable[tuple[Any, Any]]
        if subject is not None:
            rows = _between(self._by_subject, str(subject)) if isinstance(subject, URIRef) else ()
        elif value is not None:
            key = value.value if isinstance(value, Literal) else str(value)
            comparable = type(key) is self._rows["object"].dtype.to_python()
            rows = ((s, v) for v, s in _between(self._by_object, key)) if comparable else ()
        else:
            rows = self._rows.iter_rows()
        pairs = ((_IRI(s), self._node(v)) for s, v in rows)
        return (pair for pair in pairs if value in (None, pair[1]))

    @cached_property
    def _by_subject(self) -> list[list[Any]]:
        return [column.to_list() for column in self._rows.sort("subject", maintain_order=True)]

    @cached_property
    def _by_object(self) -> list[list[Any]]:
        return [column.to_list() for column in self._rows.sort("object", maintain_order=True)][::-1]


def _between(columns: list[list[Any]], key: Any) -> Iterator[tuple[Any, Any]]:
    """The rows of two columns whose first, which is sorted, holds `key`."""
    keys, others = columns
    return ((keys[row], others[row]) for row in range(bisect_left(keys, key), bisect_right(keys, key)))


def to_rdflib(graph: PropertyGraph) -> Graph:
    """An ordinary graph in memory, which holds every statement."""
    rdf = Graph()
    for prefix, namespace in namespaces.PREFIXES.items():
        rdf.bind(prefix, namespace)
    rdf.addN((*statement, rdf) for statement in rdf_view(graph))
    return rdf


def rdf_view(graph: PropertyGraph) -> Graph:
    """The same statements, read-only. A query pays only for the predicates that it uses."""
    return Graph(_LazyStore(graph), bind_namespaces="none")


class _LazyStore(Store):
    def __init__(self, graph: PropertyGraph) -> None:
        super().__init__()
        self._makers = _statements(graph)
        self._pairs = cache(lambda predicate: [make() for make in self._makers.get(predicate, ())])

    def triples(self, pattern: Any, context: object = None) -> Iterator[Any]:
        subject, wanted, value = pattern
        for predicate in self._makers if wanted is None else [wanted]:
            for pairs in self._pairs(predicate):
                for s, v in pairs.matching(subject, value):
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
    return pl.select(f"urn:kg:{kind.lower()}:" + parts).to_series()


def _escaped(texts: pl.Series, unsafe: str) -> pl.Series:
    found = texts.str.extract_all(unsafe).explode().drop_nulls().unique()
    return texts.str.replace_many({character: quote(character, safe="") for character in found})
