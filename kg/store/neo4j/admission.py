"""What the server would refuse, found before the commit. Later, it would leave the graph incomplete."""

from contextlib import suppress

import polars as pl

from kg.errors import InputError, StoreError
from kg.store.neo4j.batches import BATCH_ROWS
from kg.store.neo4j.server import Server

MAX_KEY_BYTES = 8100  # a range index takes 8,164

_UNIQUE = (
    "SHOW CONSTRAINTS YIELD name, type, labelsOrTypes, properties WHERE labelsOrTypes = [$label] "
    "AND (type ENDS WITH 'UNIQUENESS' OR type = 'NODE_KEY') RETURN name, properties"
)


def require_admissible(server: Server, label: str, nodes: pl.DataFrame) -> None:
    """`nodes` has the properties of the nodes that a commit will create with this label."""
    for keys in (nodes[name] for name in ("uri", "name", "id") if name in nodes):
        for key in keys.filter(keys.str.len_bytes() > MAX_KEY_BYTES):
            raise InputError(
                f"Neo4j cannot index {key[:60]!r}…, which is longer than {MAX_KEY_BYTES:,} bytes. "
                "Shorten it and load its file again, or `kg unload` the file. The server is as it was."
            )
    constraints = []
    with suppress(StoreError):  # not every user may list them
        constraints = server.run(_UNIQUE, label=label)
    for name, properties in constraints:
        if set(properties) <= set(nodes.columns) and (
            values := _clash(server, label, nodes.select(properties))
        ):
            raise StoreError(
                f"The constraint {name} at {server.uri} allows one {label} with each "
                f"{', '.join(properties)}, and {', '.join(map(repr, values))} already exists. "
                "Drop the constraint, or use another database. The server is as it was."
            )


def _clash(server: Server, label: str, rows: pl.DataFrame) -> tuple[object, ...]:
    rows = rows.drop_nulls()
    if (repeated := rows.filter(rows.is_duplicated())).height:
        return repeated.row(0)
    wanted = ", ".join(f"`{name}`: row[{index}]" for index, name in enumerate(rows.columns))
    query = f"UNWIND $rows AS row MATCH (:{label} {{{wanted}}}) RETURN row LIMIT 1"
    for batch in rows.iter_slices(BATCH_ROWS):
        for (row,) in server.run(query, rows=batch.rows()):
            return tuple(row)
    return ()
