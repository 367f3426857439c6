"""Writing to Neo4j: `kg load` beside rdflib-neo4j, and scores beside a plain batched UNWIND.

It starts a server of its own. Both sides use the same driver, and the first round only warms the server up.
"""

import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import data_folder, kg, print_table, timed
from kg import Workspace
from tests.servers.fixtures import Neo4j, Tool

ROUNDS = 3
EDGES, TERMS = 100_000, 30_000

# Without ARRAY, each label would overwrite the one before. The constraint is made beforehand.
RDFLIB_NEO4J = """
import sys
import neo4j, rdflib
from rdflib_neo4j import HANDLE_MULTIVAL_STRATEGY, HANDLE_VOCAB_URI_STRATEGY, Neo4jStore, Neo4jStoreConfig
config = Neo4jStoreConfig(
    batching=True,
    batch_size=10_000,
    handle_vocab_uri_strategy=HANDLE_VOCAB_URI_STRATEGY.IGNORE,
    handle_multival_strategy=HANDLE_MULTIVAL_STRATEGY.ARRAY,
)
graph = rdflib.Graph(store=Neo4jStore(config, neo4j.GraphDatabase.driver(sys.argv[1])))
graph.parse(sys.argv[2])
graph.close(True)
"""

PLAIN = """
UNWIND $rows AS row
MATCH (:Kg {name: row.subject})-[t:TRIPLE {relation: row.relation}]->(:Kg {name: row.object})
SET t += row.scores
"""
SCORES = ["webp", "valid", "status", "reason", "measure", "theta"]


def loading(tool: Tool, folder: Path, file: Path) -> list[object]:
    def size() -> str:
        return "{:,} / {:,}".format(*tool("RETURN count { () }, count { ()-->() }")[0])

    ours, theirs = [], []
    for _ in range(ROUNDS):
        tool.empty()
        theirs.append(timed(sys.executable, "-c", RDFLIB_NEO4J, tool.uri, file).seconds)
        their_size = size()
        tool.empty()
        ours.append(kg(folder, "--neo4j", tool.uri, "load", file).seconds)
    best, peer = min(ours[1:]), min(theirs[1:])
    return [file.name, best, size(), peer, their_size, peer / best]


def scored(triples: pl.DataFrame) -> pl.DataFrame:
    """Scores as a corpus gives them: most are 0, and a fifth pass."""
    chance = np.random.default_rng(1)
    webp = chance.uniform(0, 60, triples.height) * (chance.random(triples.height) < 0.3)
    passes = pl.col("webp") > 16
    return triples.with_columns(webp=webp).with_columns(
        valid=pl.when(passes).then(True),
        status=pl.when(passes).then(pl.lit("valid")).otherwise(pl.lit("unknown")),
        reason=pl.when(passes).then(pl.lit("above theta")).otherwise(pl.lit("no pattern hits")),
        measure=pl.lit("webp"),
        theta=16.0,
    )


def scoring(tool: Tool, folder: Path) -> list[list[object]]:
    chance = np.random.default_rng(0)
    subjects, objects = chance.integers(0, TERMS, 2 * EDGES), TERMS * chance.random(2 * EDGES) ** 3
    pairs = pl.DataFrame({"subject": subjects, "object": objects.astype(int)}).unique(maintain_order=True)
    pairs.head(EDGES).select(
        subject=pl.format("term {}", "subject"),
        relation=pl.lit("is_a"),
        object=pl.format("term {}", "object"),
    ).write_csv(folder / "triples.csv")
    tool.empty()
    reads, writes, plain = [], [], []
    with Workspace(folder, neo4j=tool.uri) as workspace:
        workspace.load(folder / "triples.csv")
        for _ in range(ROUNDS):
            clear(tool)
            started = time.perf_counter()
            with workspace.store.writing() as change:
                triples = change.read("triples")
                reads.append(time.perf_counter() - started)
                triples = scored(triples)
                started = time.perf_counter()
                change.put("triples", triples)
            writes.append(time.perf_counter() - started)
            clear(tool, expected=EDGES)
            started = time.perf_counter()
            rows = triples.sort("subject").select("subject", "relation", "object", scores=pl.struct(SCORES))
            for batch in rows.iter_slices(10_000):
                tool(PLAIN, rows=batch.to_dicts())
            plain.append(time.perf_counter() - started)
    read, write, peer = (min(seconds[1:]) for seconds in (reads, writes, plain))
    return [[f"{EDGES:,} edges", write, peer, peer / write, read]]


def clear(tool: Tool, expected: int | None = None) -> None:
    written = tool("MATCH ()-[t:TRIPLE]->() RETURN count(t.webp)")[0][0]
    if expected not in (None, written):
        sys.exit(f"{written:,} edges have scores, not {expected:,}.")
    removal = ", ".join(f"t.{name}" for name in SCORES)
    tool(f"MATCH ()-[t:TRIPLE]->() CALL (t) {{ REMOVE {removal} }} IN TRANSACTIONS OF 10000 ROWS")


def main() -> None:
    files = [data_folder() / "ontologies" / name for name in ("unesco-thesaurus.ttl", "so.owl")]
    os.environ["NEO4J_JAVA"] = "-Xms2g -Xmx2g"
    with (
        closing(Neo4j()) as server,
        closing(Tool(server.uri)) as tool,
        tempfile.TemporaryDirectory() as folder,
    ):
        tool("CREATE CONSTRAINT n10s_unique_uri FOR (r:Resource) REQUIRE r.uri IS UNIQUE")
        print_table(
            ["Load, whole command", "kg, s", "Nodes / edges", "rdflib-neo4j, s", "Nodes / edges", "Ratio"],
            [loading(tool, Path(folder), file) for file in files],
        )
        print_table(
            ["Write scores", "kg, s", "UNWIND by names, s", "Ratio", "kg's read of the edges before, s"],
            scoring(tool, Path(folder)),
        )


if __name__ == "__main__":
    main()
