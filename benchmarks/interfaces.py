"""Every feature through every interface, on both back ends, at three sizes; and the first run.

The command line builds each workspace, a new process for each step. Then the steps that can be repeated
are timed in Python, over Bolt and over HTTP, in a process that is running. At the small size Python also
builds a workspace of its own, which shows what the command line's start costs.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx
from neo4j import Driver, GraphDatabase

from benchmarks.features import FEATURES, Feature
from benchmarks.gold import gold
from benchmarks.harness import data_folder, kg, print_table
from benchmarks.inputs import write_slice, write_triples
from benchmarks.ontologies import generate
from benchmarks.web import serving
from kg import Workspace
from tests.servers.fixtures import Neo4j


@dataclass(frozen=True)
class Size:
    words: int
    triples: int
    concepts: int


SIZES = {
    "small": Size(300_000, 1000, 500),
    "usual": Size(8_500_000, 100_000, 50_000),
    "large": Size(85_000_000, 1_000_000, 500_000),
}
STORES = ("embedded", "neo4j")


def write_inputs(size: Size) -> None:
    """Wikipedia from its last file back, BLESS's terms in random pairs, and a random tree of real words."""
    files = sorted((data_folder() / "wikipedia").iterdir(), reverse=True)
    write_slice(files, size.words, Path("corpus.jsonl"))
    write_triples(Path("triples.tsv"), size.triples, "bless", seed=1)
    gold("bless").head(1000).write_csv("gold.tsv", separator="\t")
    generate(Path("ontology.ttl"), "turtle", size.concepts, gold("bless")["object"].unique().sort().to_list())


@contextmanager
def back_end(store: str) -> Iterator[str | None]:
    """The address of a new, empty Neo4j, or nothing for the embedded store."""
    if store == "embedded":
        yield None
        return
    with patch.dict(os.environ, NEO4J_JAVA="-Xms4g -Xmx4g"), closing(Neo4j()) as server:
        yield server.uri


def seconds(action: Callable[[], object], repeat: bool) -> float:
    """One call; or the median of the calls after the first, of which there are as many as fit 2 seconds."""
    spans: list[float] = []
    while len(spans) < 1 + repeat or (repeat and len(spans) < 10 and sum(spans[1:]) < 2):
        started = time.perf_counter()
        action()
        spans.append(time.perf_counter() - started)
    return statistics.median(spans[repeat:])


@contextmanager
def clients(uri: str | None) -> Iterator[tuple[httpx.Client, Driver]]:
    with ExitStack() as stack:
        server = stack.enter_context(serving(Path(".kg"), ["--bolt-port", "0"], uri))
        headers = {"authorization": f"Bearer {server.password}"}
        api = httpx.Client(base_url=f"{server.origin}/api", headers=headers, timeout=600)
        driver = GraphDatabase.driver(uri or server.bolt, auth=None if uri else ("kg", server.password))
        yield stack.enter_context(api), stack.enter_context(driver)


def measure(features: list[Feature], store: str, build_in_python: bool) -> list[list[object]]:
    cells: dict[str, dict[str, float]] = {feature.name: {} for feature in features}

    def note(feature: Feature, **figures: float) -> None:
        cells[feature.name] |= figures
        print(feature.name, figures, file=sys.stderr, flush=True)

    def as_command(feature: Feature, uri: str | None) -> None:
        run = kg(Path(".kg"), *(["--neo4j", uri] if uri else []), *feature.command)
        note(feature, cli=run.seconds, memory=run.megabytes)

    def in_python(workspace: Workspace, chosen: list[Feature]) -> None:
        for feature in chosen:
            note(feature, python=seconds(partial(feature.python, workspace), feature.repeats))

    with back_end(store) as uri:
        *building, unloading = (feature for feature in features if feature.command)
        for feature in building:
            as_command(feature, uri)
        if not build_in_python:
            with Workspace(".kg", neo4j=uri) as workspace:
                in_python(workspace, [feature for feature in features if feature.repeats])
        with clients(uri) as (api, driver):
            for feature in features:
                if feature.cypher:
                    note(feature, bolt=seconds(partial(driver.execute_query, feature.cypher), True))
                if feature.http:
                    note(feature, http=seconds(lambda ask=feature.http: ask(api).raise_for_status(), True))
        as_command(unloading, uri)
    if build_in_python:
        with back_end(store) as uri, Workspace("python.kg", neo4j=uri) as workspace:
            in_python(workspace, features)
    columns = ("cli", "memory", "python", "bolt", "http")
    return [[name, *(figures.get(column, "") for column in columns)] for name, figures in cells.items()]


def first_run() -> None:
    """The owner's examples with no compiled kernel and no start-up cache, and then with both."""
    owl, text = data_folder() / "ontologies" / "dpv-owl.rdf", data_folder() / "privacy"
    steps = {
        "`kg load`, DPV and 2.9M words": ["load", owl, text],
        "`kg validate --measure webp --theta 16`": ["validate", "--measure", "webp", "--theta", 16],
        "`kg validate`": ["validate"],
        "`kg explain`": ["explain", "email address", "is_a", "personal information"],
        "`kg query`": ["query", "verdict-counts"],
    }
    with patch.dict(
        os.environ, NUMBA_CACHE_DIR=os.path.abspath("kernels"), KG_CACHE=os.path.abspath("cache")
    ):
        runs = [[kg(Path(name), *step).seconds for step in steps.values()] for name in ("first", "later")]
    print_table(
        ["Command", "First run, s", "Later, s"], [list(row) for row in zip(steps, *runs, strict=True)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs="+", choices=["first", *SIZES], default=["first", *SIZES])
    parser.add_argument("--store", nargs="+", choices=STORES, default=STORES)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, chdir(folder):
        kg(Path(".kg"), "demo")  # compiles the kernels and fetches the models
        if "first" in options.size:
            first_run()
    for name in (name for name in options.size if name in SIZES):
        size, small = SIZES[name], name == "small"
        for store in options.store:
            with TemporaryDirectory() as folder, chdir(folder):
                write_inputs(size)
                rows = measure([f for f in FEATURES if small or not f.parses], store, small)
            print(f"{store}: {size.words:,} words, {size.triples:,} triples, {size.concepts:,} concepts\n")
            print_table(["Feature", "CLI, s", "Peak MB", "Python, s", "Bolt, s", "HTTP, s"], rows)


if __name__ == "__main__":
    main()
