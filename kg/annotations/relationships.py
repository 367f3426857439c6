"""Setting and removing the verdicts on a Neo4j server's relationships."""

import polars as pl

from kg.annotations import PROPERTIES
from kg.errors import StoreError
from kg.origins import FIELDS, property_text, unpacked
from kg.progress import Reporter
from kg.store.neo4j.batches import in_lanes
from kg.store.neo4j.changes import Phase, Step
from kg.store.neo4j.server import Server

_OF = {name: f"row[{at}]" for at, name in enumerate((*FIELDS, *PROPERTIES))}


def _holds(element: str, field: str) -> str:
    key = _OF[f"{field}_key"]
    return f"({key} = '' OR {property_text(element, key)} = {_OF[f'{field}_value']})"


_SET = f"""
UNWIND $rows AS row
MATCH (a)-[r]->(b) WHERE elementId(r) = {_OF["element"]}
WITH row, r WHERE type(r) = {_OF["type"]} AND {_holds("r", "claim")}
  AND elementId(a) ENDS WITH {_OF["start"]} AND {_holds("a", "start")}
  AND elementId(b) ENDS WITH {_OF["end"]} AND {_holds("b", "end")}
SET {", ".join(f"r.{name} = {_OF[name]}" for name in PROPERTIES)}
RETURN count(*)
"""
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
    return _write(server, Step(Phase.UPDATE, _SET, rows, locks=rows.select(a="start", b="end")), reporter)


def remove_verdicts(server: Server, reporter: Reporter) -> int:
    """Take the verdicts off every relationship that has one, whatever has become of it since."""
    schema = dict.fromkeys(("element", "a", "b"), pl.String)
    rows = pl.concat(
        [pl.DataFrame(schema=schema), *(pl.DataFrame(p, schema) for p in server.pages(_ANNOTATED))]
    )
    return _write(
        server, Step(Phase.UPDATE, _REMOVE, rows.select("element"), locks=rows.select("a", "b")), reporter
    )


def _write(server: Server, step: Step, reporter: Reporter) -> int:
    def send(batch: Step) -> None:
        counts.append(server.run(batch.query, rows=batch.rows.rows())[0][0])

    counts: list[int] = []
    try:
        in_lanes([step], send, reporter)
    except (StoreError, KeyboardInterrupt) as error:
        done = (
            f"{sum(counts):,} of {step.rows.height:,} relationships were done. Run this again to finish."
            if counts
            else "No relationship is known to have changed."
        )
        if isinstance(error, StoreError):
            raise StoreError(f"{error} {done}") from error
        reporter.warn(done)
        raise
    return sum(counts)
