"""A user's graph on Neo4j: reading it beside a bare driver, and annotating it beside a plain UNWIND.

    python -m benchmarks.your_graph [EDGES [ROUNDS]]

It starts a server of its own, with a graph as LangChain lays one out. The verdicts are made up, since
writing them costs the same as writing real ones. CPU seconds are those of client and server together.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from benchmarks.harness import Timing, kg, print_table, timed
from kg import Workspace
from kg.annotations import PROPERTIES
from tests.servers.fixtures import Neo4j, Tool

EDGES_IN_A_CHUNK, ENTITIES_IN_A_CHUNK, TYPES = 20, 10, 12
BATCH = 10_000

BARE_FETCH = """
import sys, neo4j
queries = (
    "MATCH (a:__Entity__)-[r]->(b:__Entity__) RETURN elementId(r), a.id, type(r), b.id",
    "MATCH (d:Document)-[:MENTIONS]->(e) RETURN d.id, e.id",
    "MATCH (d:Document) RETURN d.id, d.text",
)
with neo4j.GraphDatabase.driver(sys.argv[1]) as driver, driver.session(fetch_size=10_000) as session:
    rows = [list(session.run(query)) for query in queries]
"""
READING_ALONE = """
import sys
from kg.loaders.graphs.neo4j_graph import read_server
from kg.store.neo4j.server import Server
read_server(Server(sys.argv[1]).pages, None, None, lambda done: None)
"""
PLAIN_WRITE = f"""
import sys, neo4j, polars
query = '''UNWIND $rows AS row
MATCH (:__Entity__ {{id: row.subject}})-[r]->(:__Entity__ {{id: row.object}}) WHERE type(r) = row.relation
SET {", ".join(f"r.{name} = row.{name}" for name in PROPERTIES)}'''
with neo4j.GraphDatabase.driver(sys.argv[1]) as driver, driver.session() as session:
    for batch in polars.read_parquet(sys.argv[2]).iter_slices({BATCH}):
        session.run(query, rows=batch.to_dicts()).consume()
"""


def build(tool: Tool, size: int) -> None:
    """Each chunk mentions ten entities, of which a few are in very many chunks, and links twenty pairs."""
    chance, chunks, entities = np.random.default_rng(0), size // EDGES_IN_A_CHUNK, size // 4
    cast = (entities * chance.random((chunks, ENTITIES_IN_A_CHUNK)) ** 2).astype(int)
    chunk = np.tile(np.arange(chunks), 2 * EDGES_IN_A_CHUNK)
    a, b = (cast[chunk, chance.integers(0, ENTITIES_IN_A_CHUNK, len(chunk))] for _ in "ab")
    edges = pl.DataFrame({"chunk": chunk, "a": a, "b": b, "type": chance.integers(0, TYPES, len(chunk))})
    edges = edges.filter(a != b).unique(["a", "b", "type"], keep="first", maintain_order=True).head(size)
    edges = edges.sort("chunk").with_columns(pl.format("entity {}", end).alias(end) for end in "ab")
    texts = edges.group_by("chunk", maintain_order=True).agg(
        text=pl.format("{} is linked to {}.", "a", "b").str.join(" "),
        names=pl.col("a").append(pl.col("b")).unique(),
    )
    tool("CREATE CONSTRAINT FOR (e:__Entity__) REQUIRE e.id IS UNIQUE")
    for names in (
        pl.concat([edges["a"], edges["b"]]).unique(maintain_order=True).to_frame().iter_slices(BATCH)
    ):
        tool("UNWIND $names AS name CREATE (:__Entity__:Thing {id: name})", names=names["a"].to_list())
    for batch in texts.iter_slices(BATCH // ENTITIES_IN_A_CHUNK):
        tool(
            "UNWIND $rows AS row CREATE (d:Document {id: 'chunk-' + row[0], text: row[1]}) WITH d, row "
            "UNWIND row[2] AS name MATCH (e:__Entity__ {id: name}) CREATE (d)-[:MENTIONS]->(e)",
            rows=batch.rows(),
        )
    for batch in edges.iter_slices(5 * BATCH):
        for (kind,), rows in batch.group_by("type"):
            tool(
                "UNWIND $rows AS row MATCH (a:__Entity__ {id: row[0]}), (b:__Entity__ {id: row[1]}) "
                f"CREATE (a)-[:LINK_{kind}]->(b)",
                rows=rows.select("a", "b").rows(),
            )


def invent_verdicts(folder: Path) -> Path:
    """Call half of the edges valid, with a quotation. Returns a file of the same values for the peer."""
    valid = pl.col("id").hash() % 2 == 0
    with Workspace(folder) as workspace, workspace.state.writing() as change:
        triples = change.graph.read("triples").with_columns(
            confidence=pl.col("id").hash() % 1000 / 1000,
            measure=pl.lit("confidence"),
            status=pl.when(valid).then(pl.lit("valid")).otherwise(pl.lit("unknown")),
            reason=pl.when(valid).then(pl.lit("a passage states it")).otherwise(pl.lit("not stated")),
            evidence=pl.when(valid).then(
                pl.format(
                    "As the report of that year says, {} has long been linked to {}.", "subject", "object"
                )
            ),
        )
        change.graph.put("triples", triples)
    values = {name: name.removeprefix("kg_") for name in PROPERTIES}
    triples.select("subject", "relation", "object", **values).write_parquet(folder / "verdicts.parquet")
    return folder / "verdicts.parquet"


def main(size: int = 1_000_000, rounds: int = 1) -> None:
    def measured(name: str, run: Callable[[], Timing]) -> None:
        before = sum(process.cpu_times()[:2])
        timing = run()
        cpu = timing.cpu_seconds + sum(process.cpu_times()[:2]) - before
        results.setdefault(name, []).append((timing.seconds, cpu, timing.megabytes))

    def take_off() -> None:
        written = tool("MATCH ()-[r]->() WHERE r.kg_status IS NOT NULL RETURN count(*)")[0][0]
        if written != size:
            sys.exit(f"{written:,} edges have verdicts, not {size:,}.")
        measured("`kg annotate --remove`", lambda: kg(folder, "annotate", tool.uri, "--remove"))

    os.environ["NEO4J_JAVA"] = "-Xms2g -Xmx2g -XX:+UseParallelGC"
    results: dict[str, list[tuple[float, float, float]]] = {}
    with (
        closing(Neo4j(setting="server.memory.pagecache.size=2g")) as server,
        closing(Tool(server.uri)) as tool,
        tempfile.TemporaryDirectory() as scratch,
    ):
        process, started = psutil.Process(server.process.pid), time.perf_counter()
        build(tool, size)
        print(f"{size:,} edges, built in {time.perf_counter() - started:.0f} s", flush=True)
        for number in range(rounds):
            folder = Path(scratch, str(number))
            # kg goes first, so a server that is still warming up counts against it.
            measured("kg's reading alone", lambda: timed(sys.executable, "-c", READING_ALONE, tool.uri))
            measured("`kg load`", lambda folder=folder: kg(folder, "load", tool.uri))
            measured("Bare fetch", lambda: timed(sys.executable, "-c", BARE_FETCH, tool.uri))
            file = invent_verdicts(folder)
            measured("`kg annotate`", lambda folder=folder: kg(folder, "annotate", tool.uri))
            take_off()
            measured(
                "Plain UNWIND", lambda file=file: timed(sys.executable, "-c", PLAIN_WRITE, tool.uri, file)
            )
            if number + 1 < rounds:
                take_off()
    best = {name: [min(values) for values in zip(*runs, strict=True)] for name, runs in results.items()}
    print_table(["Whole process", "Seconds", "CPU seconds", "Peak MB"], [[n, *v] for n, v in best.items()])
    pairs = (
        ("kg's reading alone", "Bare fetch"),
        ("`kg load`", "Bare fetch"),
        ("Plain UNWIND", "`kg annotate`"),
    )
    ratios = [[f"{a} / {b}", best[a][0] / best[b][0], best[a][1] / best[b][1]] for a, b in pairs]
    print_table(["Ratio", "Seconds", "CPU seconds"], ratios)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
