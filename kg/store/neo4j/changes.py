"""The statements that turn what the server holds into what it should hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import polars as pl

from kg.store.neo4j.layout import TRIPLES, Layout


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
    query: str  # takes `$rows`, a list of lists
    rows: pl.DataFrame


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
        new = new.filter(sourced)
        # On such an edge, `stale` is also the sign that the scores and the verdict are kg's.
        scored = pl.any_horizontal(pl.col("measure", *measures).is_not_null())
        stale = pl.when(sourced).then("stale").when(scored).then(pl.col("stale").fill_null(False))
        wanted = wanted.with_columns(stale)
    steps = [_deletion(layout, gone), _creation(layout, new, measures)]
    staying = held.join(gone, "element", "anti")
    return [step for step in steps if step.rows.height] + updates(layout, staying, wanted, measures)


def updates(layout: Layout, held: pl.DataFrame, wanted: pl.DataFrame, measures: Sequence[str]) -> list[Step]:
    """Set the properties that differ, and no others, on the elements that are both held and wanted."""
    names = [name for name in layout.properties(measures) if name not in layout.key]
    pairs = held.join(
        wanted.select(*layout.key, *names),
        layout.key,
        suffix=" wanted",
        nulls_equal=True,
        maintain_order="left",
    )
    differences = {}
    for name in names:
        differs = pl.col(name).ne_missing(pl.col(f"{name} wanted"))
        differences[f"{name} differs"] = (
            differs & pl.col("ours") if name in ("sources", "axioms") else differs
        )
    if not differences:
        return []
    pairs = pairs.with_columns(**differences).filter(pl.any_horizontal(list(differences)))
    steps = []
    for flags, group in pairs.group_by(list(differences), maintain_order=True):
        values = {name: pl.col(f"{name} wanted") for name, flag in zip(names, flags, strict=True) if flag}
        rows = group.select("element", "witness", values=pl.struct(**values))
        steps.append(Step(Phase.UPDATE, f"{_find(layout)} SET e += row[2]", rows))
    return steps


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
    return Step(Phase.DELETE_NODES, query, rows)


def _creation(layout: Layout, new: pl.DataFrame, measures: Sequence[str]) -> Step:
    ends = list(dict(layout.ends))
    names = [name for name in layout.properties(measures) if new[name].null_count() < new.height]
    values = ", ".join(f"`{name}`: row[{index}]" for index, name in enumerate(names, len(ends)))
    rows = new.select(*ends, *names)
    if not layout.ends:
        return Step(Phase.CREATE_NODES, f"UNWIND $rows AS row CREATE (:Kg:{layout.label} {{{values}}})", rows)
    (_, start), (_, end) = layout.ends
    query = (
        f"UNWIND $rows AS row MATCH (a:Kg {{{start}: row[0]}}) MATCH (b:Kg {{{end}: row[1]}}) "
        f"CREATE (a)-[:{layout.label} {{{values}}}]->(b)"
    )
    return Step(Phase.CREATE_EDGES, query, rows.sort(ends))
