"""Cypher and SPARQL on the embedded store: `python -m benchmarks.cypher [TRIPLES]`.

The graph is random, with half as many terms as triples and a few objects that many triples share.
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl
from neo4j import GraphDatabase

from benchmarks.harness import kg, print_table
from kg import Workspace
from kg.model import JUDGMENTS, RELATIONS, identified, term_id

THRESHOLD = "MATCH (s)-[t:TRIPLE]->(o) WHERE t.webp > 16 RETURN s.name, t.relation, o.name, t.webp"
LOOK_UP = "MATCH (s:Term {name: 'term 7'})-[t:TRIPLE]->(o) RETURN t.relation, o.name, t.webp"
JUDGED = "MATCH (:Term {name: $name})-[t:TRIPLE {id: $id}]->() RETURN t.judgment"
SPARQL = """SELECT ?s ?relation ?o ?webp {
    ?t kg:status "valid"; kg:subject/kg:name ?s; kg:relation ?relation;
       kg:object/kg:name ?o; kg:webp ?webp }"""


def random_triples(count: int) -> pl.DataFrame:
    random, terms = np.random.default_rng(0), count // 2
    drawn = pl.DataFrame(
        {
            "subject": [f"term {n}" for n in random.integers(terms, size=2 * count)],
            "relation": random.choice(RELATIONS, 2 * count),
            "object": [f"term {n:.0f}" for n in terms * random.random(2 * count) ** 3],
        }
    )
    valid = pl.col("webp") > 16
    return (
        identified(drawn.unique(maintain_order=True).head(count), "en")
        .with_columns(webp=pl.Series(random.exponential(4, count)))
        .with_columns(
            sources=pl.lit(["triples.tsv"]),
            axioms=pl.lit([], pl.List(pl.String)),
            valid=pl.when(valid).then(True),
            status=pl.when(valid).then(pl.lit("valid")).otherwise(pl.lit("unknown")),
            reason=pl.when(valid).then(pl.lit("over the threshold")).otherwise(pl.lit("too little evidence")),
            measure=pl.lit("webp"),
            theta=16.0,
            stale=False,
        )
    )


def put(workspace: Workspace, triples: pl.DataFrame) -> None:
    names = pl.concat([triples["subject"], triples["object"]]).unique().sort().to_frame("name")
    with workspace.store.writing() as graph:
        graph.put(
            "terms", names.with_columns(id=term_id(pl.col("name"), "en"), text="name", lang=pl.lit("en"))
        )
        graph.put("triples", triples)


def judge(workspace: Workspace, triple: pl.DataFrame) -> dict[str, str]:
    """Judge one triple, and return the parameters with which `JUDGED` finds it."""
    entry = triple.with_columns(edge="id", rater=pl.lit("a"), value=2, rank=None, time=datetime.now(UTC))
    workspace.store.append_judgments(entry.select(*JUDGMENTS).cast(dict(JUDGMENTS)))
    return {"name": triple["subject"].item(), "id": triple["id"].item()}


def milliseconds(action: Callable[[], object], times: int = 1) -> float:
    spans = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        spans.append(time.perf_counter() - started)
    return 1000 * statistics.median(spans)


def commands(workspace: Workspace, triples: pl.DataFrame) -> None:
    rows: list[list[object]] = []

    def run(case: str, *arguments: str, times: int = 1) -> None:
        timings = sorted((kg(workspace.path, *arguments) for _ in range(times)), key=lambda t: t.seconds)
        middle = timings[times // 2]
        rows.append([case, middle.seconds, middle.cpu_seconds, middle.megabytes])

    # The first query after installing also makes the JVM's start-up cache.
    kg(workspace.path, "query", "RETURN 1")
    put(workspace, triples[:-1])
    shutil.rmtree(workspace.path / "cache", ignore_errors=True)
    run("`kg query`, look-up, full rebuild", "query", LOOK_UP)
    run("`kg query`, look-up, current projection", "query", LOOK_UP, times=5)
    run("`kg query`, threshold, current projection", "query", THRESHOLD, times=5)
    judge(workspace, triples[0])
    run("`kg query`, look-up, after one judgment", "query", LOOK_UP)
    put(workspace, triples)
    run("`kg query`, look-up, after one new triple", "query", LOOK_UP)
    run("`kg sparql`, valid triples", "sparql", SPARQL)
    print_table([f"Cold command, {triples.height:,} triples", "Seconds", "CPU seconds", "Peak MB"], rows)


def running(workspace: Workspace, triples: pl.DataFrame) -> None:
    with workspace.serve_bolt(0) as bolt, GraphDatabase.driver(bolt.uri, auth=bolt.auth) as driver:
        clients = {
            "`Workspace.query`": lambda query, values=None: workspace.query(query, values).rows(),
            "Bolt": lambda query, values=None: driver.execute_query(query, values).records,
        }
        rows: list[list[object]] = []
        for place, (name, ask) in enumerate(clients.items(), 1):
            assert len(ask(THRESHOLD)) == triples["valid"].sum()
            look_up = milliseconds(lambda ask=ask: ask(LOOK_UP), 300)
            threshold = milliseconds(lambda ask=ask: ask(THRESHOLD), 5)
            judged, started = judge(workspace, triples[place]), time.perf_counter()
            while ask(JUDGED, judged)[0][0] is None:
                time.sleep(0.02)
            rows.append([name, look_up, threshold, 1000 * (time.perf_counter() - started)])
    print_table(["Running engine", "Look-up, ms", "Threshold, ms", "Until a judgment shows, ms"], rows)


if __name__ == "__main__":
    graph = random_triples(int(sys.argv[1]) if sys.argv[1:] else 100_000)
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder) / ".kg") as opened:
        commands(opened, graph)
        running(opened, graph)
