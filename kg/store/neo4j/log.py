"""The log of judgments as `:KgJudgment` nodes, and its effect on the edges.

Every function that writes here first locks `:KgMeta`, so two of them never see each other half done.
"""

from collections.abc import Mapping
from typing import Any

import polars as pl

from kg.judgments import followed
from kg.model import JUDGMENTS, node_name
from kg.store.neo4j.bookkeeping import LOCK
from kg.store.neo4j.changes import updates
from kg.store.neo4j.layout import RELATED, TRIPLES, as_shown, as_table, fetch, fetch_columns
from kg.store.neo4j.server import Run

_TIME = "%Y-%m-%dT%H:%M:%S%.6fZ"


def read(run: Run, condition: str = "true", **parameters: Any) -> pl.DataFrame:
    """The entries `e` that meet a Cypher condition, oldest first."""
    schema = {**JUDGMENTS, "time": pl.String(), "position": pl.Int64()}
    columns = {name: (f"e.{name}", dtype) for name, dtype in schema.items()}
    log = fetch_columns(run, f"MATCH (e:KgJudgment) WHERE {condition}", columns, **parameters)
    log = log.with_columns(pl.col("time").str.to_datetime(_TIME, time_unit="us", time_zone="UTC"))
    return log.sort("time", "position").drop("position")


def append(run: Run, entries: pl.DataFrame, judged: pl.DataFrame) -> None:
    """Add the entries whose id is new, and show them on their edges."""
    ((before,),) = run(
        f"{LOCK} SET m.judged = m.judged + $count RETURN m.judged - $count", count=len(entries)
    )
    rows = entries.select(list(JUDGMENTS)).with_columns(pl.col("time").dt.strftime(_TIME))
    run(
        "UNWIND $rows AS row MERGE (e:Kg {id: row.id}) ON CREATE SET e:KgJudgment, e += row",
        rows=rows.with_row_index("position", before).to_dicts(),
    )
    show(run, before, {"judged": judged})


def show(run: Run, since: int, tables: Mapping[str, pl.DataFrame]) -> None:
    """Bring up to date the edges that were judged after the log was `since` entries long.

    A writer passes the `tables` that it wrote meanwhile, since its verdicts may have crossed those entries.
    The table `judged` is always among them.
    """
    recent = read(run, "e.position >= $since", since=since)
    if recent.is_empty():
        return
    ends = pl.concat([recent["subject"], recent["object"]]).unique()
    names = pl.select(node_name(pl.lit(ends))).to_series().to_list()
    lower = [name.lower() for name in names]
    judged = tables["judged"]
    moved = judged.filter(
        pl.col("edge") != pl.col("first_edge"), pl.col("subject").str.to_lowercase().is_in(lower)
    )
    wanted = "(toLower(e.subject) IN $names AND toLower(e.object) IN $names) OR e.id IN $moved"
    log = followed(read(run, wanted, names=lower, moved=moved["id"].to_list()), judged)
    for layout in (TRIPLES, RELATED):
        held = fetch(run, layout, [], among=names)
        table = tables.get(layout.table, as_table(layout, held, []))
        for step in updates(layout, held, as_shown(layout, table, [], log), []):
            step.send(run)
