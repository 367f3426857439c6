"""How the graph tables lie on the server as nodes and edges, and how they are read back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from kg.judgments import judged_related, judged_triples
from kg.model import DETAILS, GRAPH_TABLES, GROUNDS, VERDICT, Schema, edge_id, node_name
from kg.relations import resolve_relation
from kg.store.neo4j.server import Run

# A judgment displaces these from its edge. They wait in `scored_*` for the day it is withdrawn.
DISPLACED = {f"scored_{name}": name for name in ("valid", "status", "reason")}
# Another tool's edge may have an `evidence` or a `document` of its own, so there kg's go into this, as JSON.
THEIR_GROUNDS = "kg_grounds"
_DECIDED = pl.col("judgment").is_in([0, 2])


@dataclass(frozen=True)
class Layout:
    table: str
    label: str  # of the node, or the type of the edge
    key: tuple[str, ...]
    # An element's id can be reused once it is deleted, so a write checks that this still has the value read.
    witness: str
    extra: Schema  # properties beyond the table's columns
    ends: tuple[tuple[str, str], ...] = ()  # the columns that name an edge's nodes, each with the node's key
    names: tuple[str, ...] = ()  # the columns that repeat those nodes' names

    @property
    def pattern(self) -> str:
        return f"(a:Kg)-[e:{self.label}]->(b:Kg)" if self.ends else f"(e:Kg:{self.label})"

    def properties(self, measures: Sequence[str]) -> dict[str, pl.DataType]:
        elsewhere = {*dict(self.ends), *self.names}
        columns = {name: dtype for name, dtype in GRAPH_TABLES[self.table].items() if name not in elsewhere}
        return {**columns, **dict.fromkeys(measures if self is TRIPLES else (), pl.Float64()), **self.extra}


# A node that no source brings any more, but that another tool's edge holds on to, is `unloaded`.
_NODE: Schema = {"unloaded": pl.Boolean()}
# `kg` tells our edges from those of the same type that others add. A TRIPLE is told by its id.
_EDGE: Schema = {"kg": pl.Boolean()}
_JUDGED: Schema = {"judgment": pl.Int64()}

CONCEPTS = Layout("concepts", "Concept", ("uri",), "e.uri", _NODE)
TERMS = Layout("terms", "Term", ("id",), "e.id", _NODE)
SUBCLASSES = Layout(
    "subclasses",
    "SUBCLASS_OF",
    ("child", "parent"),
    "toString(e.kg)",
    _EDGE,
    (("child", "uri"), ("parent", "uri")),
)
LABELS = Layout(
    "labels",
    "HAS_LABEL",
    ("uri", "term_id", "kind", "scope"),
    "toString(e.kg)",
    _EDGE,
    (("uri", "uri"), ("term_id", "id")),
)
TRIPLES = Layout(
    "triples",
    "TRIPLE",
    ("id",),
    "coalesce(toStringOrNull(e.id), startNode(e).id + e.relation + endNode(e).id)",
    {**_JUDGED, THEIR_GROUNDS: pl.String(), **{kept: VERDICT[name] for kept, name in DISPLACED.items()}},
    (("subject_id", "id"), ("object_id", "id")),
    ("subject", "object"),
)
RELATED = Layout(
    "related",
    "RELATED",
    ("seed_id", "term_id", "method"),
    "toString(e.kg)",
    {**_EDGE, **_JUDGED},
    (("seed_id", "id"), ("term_id", "id")),
    ("seed", "term"),
)
LAYOUTS = {layout.table: layout for layout in (CONCEPTS, TERMS, SUBCLASSES, LABELS, TRIPLES, RELATED)}


def fetch_columns(
    run: Run, match: str, columns: dict[str, tuple[str, pl.DataType]], **parameters: Any
) -> pl.DataFrame:
    """For each `e` that `match` finds, each column's Cypher expression. Values of another type are null.

    The driver is slow for each record and quick within one, so a record carries a page of columns.
    """
    lists = ", ".join(f"[e IN page | {expression}] AS `{name}`" for name, (expression, _) in columns.items())
    pages = run(
        f"{match} WITH collect(e) AS found UNWIND range(0, size(found), 5000) AS first "
        f"WITH found[first..first + 5000] AS page RETURN {lists}",
        **parameters,
    )
    return pl.DataFrame(
        [
            _series([value for page in pages for value in page[index]], dtype).alias(name)
            for index, (name, (_, dtype)) in enumerate(columns.items())
        ]
    )


def _series(values: list[Any], dtype: pl.DataType) -> pl.Series:
    if dtype.base_type() is pl.List:
        # Polars builds a column of lists from Python's lists far more slowly than it splits text.
        texts = [
            "\0".join(["", *v]) if type(v) is list and (not v or type(v[0]) is str) else None for v in values
        ]
        return pl.Series(values=texts, dtype=pl.String).str.split("\0").list.slice(1)
    kind = dtype.to_python()
    return pl.Series(values=[v if type(v) is kind else None for v in values], dtype=dtype)


def fetch(run: Run, layout: Layout, measures: Sequence[str], among: list[str] | None = None) -> pl.DataFrame:
    """A row for each `element` that the server holds, with its `witness` and whether it is `ours`.

    `among` keeps the edges between terms whose nodes have those names.
    """
    columns = {name: (f"e.`{name}`", dtype) for name, dtype in layout.properties(measures).items()}
    for (column, key), node in zip(layout.ends, ("startNode", "endNode"), strict=False):
        columns[column] = (f"{node}(e).{key}", pl.String())
    columns |= {"element": ("elementId(e)", pl.String()), "witness": (layout.witness, pl.String())}
    conditions = ["e.kg"] if "kg" in layout.extra else []
    if layout is TRIPLES:
        conditions.append("a:Term AND b:Term AND e.relation IS :: STRING NOT NULL AND trim(e.relation) <> ''")
    if among is not None:
        conditions.append("a.name IN $among AND b.name IN $among")
    match = f"MATCH {layout.pattern} WHERE {' AND '.join(conditions) or 'true'}"
    held = fetch_columns(run, match, columns, among=among).drop_nulls([*dict(layout.ends), "witness"])
    held = _triples(held, measures) if layout is TRIPLES else held.with_columns(ours=True)
    return held.with_columns(
        pl.col(end).str.splitn(":", 2).struct[1].alias(name)
        for (end, _), name in zip(layout.ends, layout.names, strict=False)
    )


def _triples(held: pl.DataFrame, measures: Sequence[str]) -> pl.DataFrame:
    """Tell our edges from other tools', and read theirs as a file of triples would be read."""
    subject, relation, object_ = pl.col("subject_id"), pl.col("relation"), pl.col("object_id")
    named = pl.col("id").str.starts_with(edge_id(subject, relation, object_))
    ours = named & (pl.col("sources").list.len() > 0)
    held = held.with_columns(pl.col(pl.Float64).fill_nan(None), ours=ours.fill_null(False))
    theirs = held.filter(~pl.col("ours"))
    if theirs.is_empty():
        return held
    meanings = {name: resolve_relation(name) for name in theirs["relation"].unique()}
    flipped = relation.is_in([name for name, (_, flips) in meanings.items() if flips])
    # Until kg has written to an edge, a `status` or a `confidence` on it is the other tool's own.
    scored = pl.col("stale").is_not_null()
    theirs = theirs.with_columns(pl.col(THEIR_GROUNDS).str.json_decode(pl.Struct(GROUNDS)).struct.unnest())
    theirs = theirs.with_columns(
        *(pl.when(scored).then(name) for name in measures),
        *(pl.when(scored | _DECIDED).then(name) for name in VERDICT),
        *(pl.lit(None, dtype).alias(name) for name, dtype in DETAILS.items()),
        subject_id=pl.when(flipped).then(object_).otherwise(subject),
        object_id=pl.when(flipped).then(subject).otherwise(object_),
        relation=relation.replace({name: meaning for name, (meaning, _) in meanings.items()}),
        sources=pl.lit([], pl.List(pl.String)),
        axioms=pl.lit([], pl.List(pl.String)),
    ).with_columns(id=edge_id(subject, relation, object_))
    return pl.concat([held.filter("ours"), theirs])


def as_table(layout: Layout, held: pl.DataFrame, measures: Sequence[str]) -> pl.DataFrame:
    """The table that the fetched elements stand for, with the scores' verdicts."""
    columns = list(GRAPH_TABLES[layout.table])
    if layout is CONCEPTS:
        held = held.filter(pl.col("unloaded").is_null())
    if layout is TERMS:
        name = pl.col("id").str.splitn(":", 2).struct[1]
        held = held.with_columns(name=pl.when(node_name(name) == pl.col("name")).then(name).otherwise("name"))
    if layout is TRIPLES:
        columns += measures
        held = held.sort(~pl.col("ours"), pl.col("stale").is_null(), maintain_order=True).with_columns(
            pl.when(_DECIDED).then(kept).otherwise(name).alias(name) for kept, name in DISPLACED.items()
        )
    # In a fixed order, so that a result never depends on where the server has put things.
    order = ("subject", "relation", "object") if layout is TRIPLES else layout.key
    return held.unique(layout.key, keep="first").select(columns).sort(order)


def as_shown(layout: Layout, table: pl.DataFrame, measures: Sequence[str], log: pl.DataFrame) -> pl.DataFrame:
    """A table with every property that its elements should have, judgments applied."""
    if layout is TRIPLES:
        table = judged_triples(table.with_columns(**DISPLACED), log)
        table = table.with_columns(pl.when(_DECIDED).then(kept) for kept in DISPLACED)
        grounded = pl.any_horizontal(pl.col(GROUNDS).is_not_null())
        table = table.with_columns(
            pl.when(grounded).then(pl.struct(*GROUNDS).struct.json_encode()).alias(THEIR_GROUNDS)
        )
    elif layout is TERMS:
        table = table.with_columns(name=node_name(pl.col("name")))
    elif layout is RELATED:
        table = judged_related(table, log)
    table = table.unique(layout.key, keep="first", maintain_order=True).with_columns(kg=True)
    return table.with_columns(
        (pl.col(name) if name in table else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in layout.properties(measures).items()
    )
