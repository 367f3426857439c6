"""The tables as the property graph that Cypher, RDF and networkx show."""

from collections.abc import Callable, Mapping
from typing import Final

import polars as pl

from kg.judgments import judged_related, judged_triples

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


def property_graph(read: Callable[[str], pl.DataFrame], judgments: pl.DataFrame) -> PropertyGraph:
    """A frame of properties for each label. An edge's also has `ENDS`, the keys of its two nodes."""

    def edges(table: pl.DataFrame, *ends: str) -> pl.DataFrame:
        return table.rename(dict(zip(ends, ENDS, strict=True)))

    triples = judged_triples(read("triples"), judgments).drop("subject", "object")
    related = judged_related(read("related"), judgments).drop("seed", "term")
    return {
        "Concept": read("concepts"),
        "Term": read("terms"),
        "SUBCLASS_OF": edges(read("subclasses"), "child", "parent"),
        "HAS_LABEL": edges(read("labels"), "uri", "term_id"),
        "TRIPLE": edges(triples, "subject_id", "object_id"),
        "RELATED": edges(related, "seed_id", "term_id"),
    }
