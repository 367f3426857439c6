"""The statements that turn what the server holds into what it should hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import polars as pl

from kg.model import DETAILS, GROUNDS
from kg.store.neo4j.layout import THEIR_GROUNDS, TRIPLES, Layout
from kg.store.neo4j.server import Run

# Of another tool's edge, these stay that tool's own.
_STATED = ("relation", "sources", "axioms", *DETAILS, *GROUNDS)


class Phase(IntEnum):
    """The order of the statements: an edge needs its nodes, and a node goes after its edges."""

    DELETE_EDGES = 0
    CREATE_NODES = 1
    UPDATE = 2
    CREATE_EDGES = 3
    DELETE_NODES = 4


@dataclass(frozen=True)
class Step:
    phase: Phase
    query: str
    rows: pl.DataFrame
    shared: dict[str, Any] = field(default_factory=dict)
    # For each row, the keys `a` and `b` of the only nodes that writing it locks. There are none for adding
    # or deleting an edge, which also locks the edges that the server happens to store next to it.
    locks: pl.DataFrame | None = None

    def send(self, run: Run) -> None:
        run(self.query, rows=self.rows.rows(), shared=self.shared)


def changes(layout: Layout, held: pl.DataFrame, wanted: pl.DataFrame, measures: Sequence[str]) -> list[Step]:
    """Create, update and delete. Other tools' edges are only ever updated."""
    key = list(layout.key)
    ours = held.filter("ours")
    first = pl.struct(key).is_first_distinct()
    gone = pl.concat([ours.filter(first).join(wanted, key, "anti", nulls_equal=True), ours.filter(~first)])
    new = wanted.join(ours, key, "anti", nulls_equal=True)
    if layout is TRIPLES:
        # A row with no source stands for another tool's edge, even if that tool has since deleted it.
        sourced = pl.col("sources").list.len() > 0
        gone = pl.concat([gone, ours.filter(first).join(wanted.filter(~sourced), key, "semi")])
        new = new.filter(sourced).with_columns(pl.lit(None, pl.String).alias(THEIR_GROUNDS))
        # On such an edge, `stale` is also the sign that the scores and the verdict are kg's.
        scored = pl.any_horizontal(pl.col("measure", *measures).is_not_null())
        stale = pl.when(sourced).then("stale").when(scored).then(pl.col("stale").fill_null(False))
        wanted = wanted.with_columns(stale)
    steps = [_deletion(layout, gone), _creation(layout, new, measures)]
    staying = held.join(gone, "element", "anti")
    return [step for step in steps if step.rows.height] + updates(layout, staying, wanted, measures)


def updates(layout: Layout, held: pl.DataFrame, wanted: pl.DataFrame, measures: Sequence[str]) -> list[Step]:
    """Set the properties that differ, on the elements that are both held and wanted."""
    names = [name for name in layout.properties(measures) if name not in layout.key]
    pairs = held.join(
        wanted.select(*layout.key, *names),
        layout.key,
        suffix=" wanted",
        nulls_equal=True,
        maintain_order="left",
    )
    differs = {name: pl.col(name).ne_missing(pl.col(f"{name} wanted")) for name in names}
    alike = ["ours"]
    if layout is TRIPLES:
        differs |= {name: differs[name] & pl.col("ours") for name in _STATED}
        differs[THEIR_GROUNDS] &= ~pl.col("ours")
        alike.append("status wanted")
    steps = []
    for group in pairs.filter(pl.any_horizontal(differs.values())).partition_by(alike):
        changed = [column.name for column in group.select(**differs) if column.any()]
        values = group.select(pl.col(f"{name} wanted").alias(name) for name in changed)
        # Most of a verdict is the same for the whole group, and is sent once.
        shared = values.select(column.name for column in values if column.n_unique() == 1).head(1)
        rows = group.select("element", "witness").hstack(values.drop(shared.columns))
        cypher = {name: f"row[{index}]" for index, name in enumerate(rows.columns)}
        cypher |= {name: f"$shared.`{name}`" for name in shared.columns}
        query = f"{_find(layout)} SET {', '.join(f'e.`{name}` = {cypher[name]}' for name in changed)}"
        constants = {column.name: column.to_list()[0] for column in shared}
        steps.append(Step(Phase.UPDATE, query, rows, constants, _locks(layout, group)))
    return steps


def _locks(layout: Layout, elements: pl.DataFrame) -> pl.DataFrame:
    nodes = list(dict(layout.ends)) or layout.key
    return elements.select(a=nodes[0], b=nodes[-1])


def _find(layout: Layout) -> str:
    pattern = "()-[e]->()" if layout.ends else "(e)"
    kind = f"e:{layout.label}" if layout.ends else f"e:Kg:{layout.label}"
    return (
        f"UNWIND $rows AS row MATCH {pattern} WHERE elementId(e) = row[0] "
        f"WITH e, row WHERE {kind} AND {layout.witness} = row[1]"
    )


def _deletion(layout: Layout, gone: pl.DataFrame) -> Step:
    rows = gone.select("element", "witness")
    if layout.ends:
        return Step(Phase.DELETE_EDGES, f"{_find(layout)} DELETE e", rows)
    query = f"{_find(layout)} SET e.unloaded = true WITH e WHERE NOT EXISTS {{ (e)--() }} DELETE e"
    return Step(Phase.DELETE_NODES, query, rows, locks=_locks(layout, gone))


def _creation(layout: Layout, new: pl.DataFrame, measures: Sequence[str]) -> Step:
    ends = list(dict(layout.ends))
    names = [name for name in layout.properties(measures) if new[name].null_count() < new.height]
    values = ", ".join(f"`{name}`: row[{index}]" for index, name in enumerate(names, len(ends)))
    rows = new.select(*ends, *names)
    if not ends:
        query = f"UNWIND $rows AS row CREATE (:Kg:{layout.label} {{{values}}})"
        return Step(Phase.CREATE_NODES, query, rows, locks=_locks(layout, new))
    (_, start), (_, end) = layout.ends
    query = (
        f"UNWIND $rows AS row MATCH (a:Kg {{{start}: row[0]}}) MATCH (b:Kg {{{end}: row[1]}}) "
        f"CREATE (a)-[:{layout.label} {{{values}}}]->(b)"
    )
    return Step(Phase.CREATE_EDGES, query, rows.sort(ends))
