"""The tables as the property graph that Cypher, RDF and networkx show."""

from collections.abc import Callable, Mapping
from typing import Final

import polars as pl

from kg.judgments import followed, judged_related, judged_triples
from kg.model import node_name

# Each kind of node with its key, and each kind of edge with the nodes that it joins.
NODES: Final = {"Concept": "uri", "Term": "id"}
EDGES: Final = {
    "SUBCLASS_OF": ("Concept", "Concept"),
    "HAS_LABEL": ("Concept", "Term"),
    "TRIPLE": ("Term", "Term"),
    "RELATED": ("Term", "Term"),
}
ENDS: Final = ("_src", "_dst")

PropertyGraph = Mapping[str, pl.DataFrame]


_TABLES = {"Concept": "concepts", "SUBCLASS_OF": "subclasses", "HAS_LABEL": "labels"}
_END_COLUMNS = {
    "SUBCLASS_OF": ("child", "parent"),
    "HAS_LABEL": ("uri", "term_id"),
    "TRIPLE": ("subject_id", "object_id"),
    "RELATED": ("seed_id", "term_id"),
}


def properties_of(read: Callable[[str], pl.DataFrame], judgments: pl.DataFrame, label: str) -> pl.DataFrame:
    """A row for each node or edge with this label. An edge's also has `ENDS`, the keys of its two nodes."""
    if label == "TRIPLE":
        rows = judged_triples(read("triples"), followed(judgments, read("judged"))).drop("subject", "object")
    elif label == "RELATED":
        rows = judged_related(read("related"), followed(judgments, read("judged"))).drop("seed", "term")
    elif label == "Term":
        rows = read("terms").with_columns(name=node_name(pl.col("name")))
    else:
        rows = read(_TABLES[label])
    return rows.rename(dict(zip(_END_COLUMNS.get(label, ()), ENDS, strict=False)))


def property_graph(read: Callable[[str], pl.DataFrame], judgments: pl.DataFrame) -> PropertyGraph:
    return {label: properties_of(read, judgments, label) for label in (*NODES, *EDGES)}
