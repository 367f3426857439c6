"""Bringing a draft of the projection in line with the tables. A full build is the change from nothing.

Beside its database, a projection keeps an inventory for each label: a hash of the properties of each node,
and of all the edges between each pair of nodes. Only what differs from the inventory is written.
"""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from zlib import crc32

import polars as pl

from kg.graph import EDGES, ENDS, NODES, PropertyGraph
from kg.store.arcade.child import Child

_TYPES = {pl.String: "STRING", pl.Float64: "DOUBLE", pl.Int64: "LONG", pl.Boolean: "BOOLEAN", pl.List: "LIST"}
# On the label `Kg`, as on Neo4j. Here its subtypes use the indexes too.
_INDEXED = ("id", "name", "uri")
_CHUNK = 10_000

# Rewriting a record costs about as much as loading this many into a new database.
_REWRITE_COST = 20


def update(draft: Path, graph: PropertyGraph, child: Child) -> None:
    """Make `draft`, a copy of an earlier projection or no folder yet, hold `graph`."""
    new = {label: _inventory(label, frame) for label, frame in graph.items()}
    blank = {label: inventory.clear().with_columns(_rid=pl.lit("")) for label, inventory in new.items()}
    old = {label: pl.read_parquet(draft / f"{label}.parquet") for label in new} if draft.exists() else blank
    gone = {label: old[label].join(new[label], on=new[label].columns, how="anti") for label in new}
    if _REWRITE_COST * sum(map(len, gone.values())) > max(sum(map(len, new.values())), 1000):
        shutil.rmtree(draft)
        old = gone = blank

    child.call("writer.open", str(draft / "database"), list(_schema(graph)))
    for label in EDGES:
        if gone[label].height:
            child.call("writer.delete_edges", label, _linked(label, gone[label], old).select(ENDS).rows())
    for label, key in NODES.items():
        if gone[label].height:
            current = graph[label].join(gone[label], on=key, how="semi")
            updates = gone[label].join(current.select(key, _json=_json(current)), on=key, how="left")
            child.call("writer.update_nodes", updates.select("_rid", "_json").rows())
    for label, key in NODES.items():
        added = graph[label].join(old[label], on=key, how="anti", maintain_order="left")
        rids = [rid for rows in _arrays(added) for rid in child.call("writer.add_nodes", label, rows)]
        known = pl.concat(
            [old[label].drop("_hash"), added.select(key, _rid=pl.Series(rids, dtype=pl.String))]
        )
        new[label] = new[label].join(known, on=key)
    for label in EDGES:
        changed = new[label].join(old[label], on=new[label].columns, how="anti")
        added = graph[label].join(changed, on=ENDS, how="semi", maintain_order="left")
        for rows in _arrays(_linked(label, added, new)):
            child.call("writer.add_edges", label, rows)
    child.call("writer.define", [f"CREATE INDEX IF NOT EXISTS ON Kg ({name}) NOTUNIQUE" for name in _INDEXED])
    child.call("writer.close")
    for label, inventory in new.items():
        inventory.write_parquet(draft / f"{label}.parquet", compression="lz4", statistics=False)


def _inventory(label: str, frame: pl.DataFrame) -> pl.DataFrame:
    # The names seed the hash, so that one measure replacing another is a change.
    names = sorted(frame.columns)
    hashes = [
        chunk.select(names).hash_rows(crc32(repr(names).encode())) for chunk in frame.iter_slices(_CHUNK)
    ]
    hashed = frame.with_columns(_hash=pl.concat([pl.Series(dtype=pl.UInt64), *hashes]))
    if label in NODES:
        return hashed.select(NODES[label], "_hash")
    return hashed.group_by(ENDS).agg(pl.col("_hash").sum())


def _linked(label: str, edges: pl.DataFrame, inventories: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Replace the keys of the edges' ends with record ids."""
    for end, node in zip(ENDS, EDGES[label], strict=True):
        rids = inventories[node].select(pl.col(NODES[node]).alias(end), "_rid")
        edges = (
            edges.drop("_rid", strict=False)
            .join(rids, on=end, maintain_order="left")
            .drop(end)
            .rename({"_rid": end})
        )
    return edges


def _json(frame: pl.DataFrame) -> pl.Expr:
    """Each row as a JSON object without its nulls, since a property that is null does not exist."""
    members = (
        pl.when(pl.col(name).is_not_null()).then(
            pl.struct(name).struct.json_encode().str.slice(1).str.head(-1)
        )
        for name in frame.columns
    )
    return pl.concat_str(pl.lit("{"), pl.concat_str(members, separator=",", ignore_nulls=True), pl.lit("}"))


def _arrays(frame: pl.DataFrame) -> Iterator[str]:
    for chunk in frame.iter_slices(_CHUNK):
        yield f"[{chunk.select(_json(chunk).str.join(',')).item()}]"


def _schema(graph: PropertyGraph) -> Iterator[str]:
    yield "CREATE VERTEX TYPE Kg IF NOT EXISTS"
    for name in _INDEXED:
        yield f"CREATE PROPERTY Kg.{name} IF NOT EXISTS STRING"
    for label, frame in graph.items():
        yield (
            f"CREATE VERTEX TYPE {label} IF NOT EXISTS EXTENDS Kg"
            if label in NODES
            else f"CREATE EDGE TYPE {label} IF NOT EXISTS"
        )
        for name, dtype in frame.drop(ENDS, strict=False).schema.items():
            yield f"CREATE PROPERTY {label}.`{name}` IF NOT EXISTS {_TYPES[dtype.base_type()]}"
