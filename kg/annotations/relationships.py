"""Setting and removing the verdicts on a Neo4j server's relationships."""

from typing import Any

import polars as pl

from kg.annotations import PROPERTIES
from kg.errors import StoreError
from kg.origins import property_text, unpacked
from kg.progress import Reporter
from kg.store.neo4j.batches import in_lanes
from kg.store.neo4j.changes import Phase, Step
from kg.store.neo4j.server import Server

_VARIABLES = {"start": "a", "end": "b", "claim": "r"}
_KEYS = [f"{part}_key" for part in _VARIABLES]
_ANNOTATED = f"""
MATCH (a)-[r]->(b) WHERE {" OR ".join(f"r.{name} IS NOT NULL" for name in PROPERTIES)}
RETURN elementId(r) AS element, elementId(a) AS a, elementId(b) AS b
"""
_REMOVE = f"""
UNWIND $rows AS row
MATCH ()-[r]->() WHERE elementId(r) = row[0]
REMOVE {", ".join(f"r.{name}" for name in PROPERTIES)}
RETURN count(*)
"""


def set_verdicts(server: Server, verdicts: pl.DataFrame, reporter: Reporter) -> int:
    """Write to the relationships that are still as they were read, and return how many those are."""
    rows = verdicts.select(unpacked(pl.col("origin")), *PROPERTIES).unnest("origin")
    groups = rows.partition_by(_KEYS, as_dict=True)
    steps = [_setting(group, dict(zip(_VARIABLES, keys, strict=True))) for keys, group in groups.items()]
    return _write(server, steps, reporter)


def _setting(rows: pl.DataFrame, keys: dict[str, Any]) -> Step:
    """The statement for the rows that are known again by the same properties."""
    keys = {part: key for part, key in keys.items() if key}
    columns = ["element", "type", "start", "end", *(f"{part}_value" for part in keys), *PROPERTIES]
    of = {name: f"row[{at}]" for at, name in enumerate(columns)}
    checks = [
        f"type(r) = {of['type']}",
        f"elementId(a) ENDS WITH {of['start']}",
        f"elementId(b) ENDS WITH {of['end']}",
    ]
    for part in keys:
        # Most values are text, and the first comparison is much cheaper.
        element, value = _VARIABLES[part], of[f"{part}_value"]
        checks.append(f"({element}[${part}] = {value} OR {property_text(element, f'${part}')} = {value})")
    query = (
        f"UNWIND $rows AS row MATCH (a)-[r]->(b) WHERE elementId(r) = {of['element']} "
        f"WITH row, r WHERE {' AND '.join(checks)} "
        f"SET {', '.join(f'r.{name} = {of[name]}' for name in PROPERTIES)} RETURN count(*)"
    )
    return Step(Phase.UPDATE, query, rows.select(columns), keys, locks=rows.select(a="start", b="end"))


def remove_verdicts(server: Server, reporter: Reporter) -> int:
    """Take the verdicts off every relationship that has one, whatever has become of it since."""
    schema = dict.fromkeys(("element", "a", "b"), pl.String)
    rows = pl.concat(
        [pl.DataFrame(schema=schema), *(pl.DataFrame(p, schema) for p in server.pages(_ANNOTATED))]
    )
    step = Step(Phase.UPDATE, _REMOVE, rows.select("element"), locks=rows.select("a", "b"))
    return _write(server, [step], reporter)


def _write(server: Server, steps: list[Step], reporter: Reporter) -> int:
    def send(batch: Step) -> None:
        counts.append(server.run(batch.query, rows=batch.rows.rows(), **batch.shared)[0][0])

    counts: list[int] = []
    total = sum(step.rows.height for step in steps)
    try:
        in_lanes(steps, send, reporter)
    except (StoreError, KeyboardInterrupt) as error:
        done = (
            f"{sum(counts):,} of {total:,} relationships were done. Run this again to finish."
            if counts
            else "No relationship is known to have changed."
        )
        if isinstance(error, StoreError):
            raise StoreError(f"{error} {done}") from error
        reporter.warn(done)
        raise
    return sum(counts)
