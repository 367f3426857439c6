"""How fast `kg serve` answers on 100,000 triples and the Wikipedia corpus, to one client and to eight.

python -m benchmarks.web [--seconds 20] [--workspace DIR]
"""

import argparse
import os
import random
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np
import polars as pl
import psutil

from benchmarks.harness import data_folder, kg, print_table
from benchmarks.inputs import write_triples

Request = tuple[str, str, str, dict[str, object]]  # name, method, path, parameters or body
Samples = dict[str, list[tuple[float, float]]]  # milliseconds on the clock, and of the server's CPU
READ = "is a sort of"


def build(workspace: Path) -> None:
    triples = workspace.with_name("triples.tsv")
    rows = write_triples(triples, 100_000)
    # Reading all of them would take an hour, so a relation of their own marks the few that are read.
    read = (pl.col("relation") == "is_a") & (pl.col("relation") == "is_a").cum_sum().le(200)
    rows = rows.with_columns(relation=pl.when(read).then(pl.lit(READ)).otherwise("relation"))
    rows.write_csv(triples, separator="\t")
    kg(workspace, "load", data_folder() / "wikipedia", data_folder() / "ontologies" / "dpv-owl.rdf", triples)
    kg(workspace, "validate", "--measure", "entailment", "--relation", READ)
    kg(workspace, "validate", "--measure", "webp", "--relation", "is_a", "--relation", "part_of")


def copy(source: Path, workspace: Path) -> None:
    """The benchmark judges, so it works on a copy. The corpus and what derives from it are only linked."""
    shutil.copytree(source, workspace, ignore=shutil.ignore_patterns("segments", "cache"))
    (workspace / "cache").mkdir()
    for folder in ("segments", "cache/text", "cache/thesaurus"):
        if (source / folder).exists():
            (workspace / folder).symlink_to((source / folder).resolve())


class Server(NamedTuple):
    origin: str
    password: str
    bolt: str | None
    process: psutil.Process


@contextmanager
def serving(workspace: Path, options: list[str], neo4j: str | None = None) -> Iterator[Server]:
    command = [
        sys.executable,
        "-m",
        "kg",
        "-q",
        "--workspace",
        workspace,
        *(["--neo4j", neo4j] if neo4j else []),
    ]
    command += ["serve", "--port", "0", *options]
    password = secrets.token_hex()
    environment = {**os.environ, "KG_SERVE_PASSWORD": password}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            addresses = {}
            while "Page:" not in addresses:
                name, addresses[name], *_ = next(server.stdout).split()
            yield Server(
                addresses["Page:"].partition("/#")[0],
                password,
                addresses.get("Bolt:"),
                psutil.Process(server.pid),
            )
        finally:
            server.terminate()


def visits(triples: list[dict], concepts: list[dict], status: dict, seed: int) -> Iterator[Request]:
    """What the page asks for as someone goes through all of it, each time about another triple."""
    chance, rater = random.Random(seed), f"client {seed}"
    quoted = [triple for triple in triples if triple["evidence"]] or triples
    while True:
        triple, concept = chance.choice(triples), chance.choice(concepts)
        statement = {part: triple[part] for part in ("subject", "relation", "object")}
        filters = chance.choice(
            [{}, {"status": "valid"}, {"relation": triple["relation"]}, {"search": triple["object"]}]
        )
        listing = {**filters, "sort": "highest", "offset": 50 * chance.randrange(5), "limit": 50}
        yield "revision", "GET", "revision", {}
        yield "status", "GET", "status", {}
        yield "search", "GET", "concepts", {"search": concept["label"][:4], "limit": 50}
        yield "concept", "GET", "concept", {"term": chance.choice([concept["uri"], triple["object"]])}
        if status["related"]:
            yield "related terms", "GET", "related", {"term": concept["label"]}
        yield "triples", "GET", "triples", listing
        yield "histogram", "GET", "histogram", filters
        yield "review queue", "GET", "review/triples", {"rater": rater}
        yield "judgments", "GET", "judged", {"rater": rater, "limit": 50}
        yield "grounds", "GET", "grounds", {"id": chance.choice(quoted)["id"]}
        yield "evidence", "GET", "evidence", statement
        yield "all scores (explain)", "GET", "explain", {**statement, "measure": "confidence"}
        yield "concordance", "GET", "concordance", {"term": triple["subject"], "limit": 18}
        yield "judgment", "POST", "judgments", {**statement, "value": chance.choice([0, 2]), "rater": rater}


def cpu_seconds(server: psutil.Process) -> float:
    return sum(server.cpu_times()[:2])


def drive(
    api: httpx.Client, server: psutil.Process, requests: Iterator[Request], seconds: float
) -> tuple[Samples, int]:
    """Send one request after another with no pause. Returns milliseconds by name, and the errors."""
    samples, errors, end = defaultdict(list), 0, time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        (name, method, path, values), used = next(requests), cpu_seconds(server)
        try:
            api.request(method, path, **{"params" if method == "GET" else "json": values}).raise_for_status()
        except httpx.HTTPError as error:
            errors += 1
            print(error, file=sys.stderr)
        samples[name].append((1000 * (time.perf_counter() - started), 1000 * (cpu_seconds(server) - used)))
    return samples, errors


def measure(api: httpx.Client, server: psutil.Process, seconds: float) -> None:
    status, triples = api.get("status").json(), api.get("triples").json()
    concepts = [row for row in api.get("concepts", params={"search": "e"}).json() if row["uri"]]
    print(f"{status['triples']:,} triples, {status['words']:,} words, {os.cpu_count()} cores\n")
    warming = visits(triples, concepts, status, -1)
    for _ in range(45):
        drive(api, server, warming, 1e-4)
    for clients, duration in ((1, seconds), (8, seconds / 2)):
        before = cpu_seconds(server)
        with ThreadPoolExecutor(clients) as pool:
            plans = [visits(triples, concepts, status, 10 * clients + n) for n in range(clients)]
            runs = list(pool.map(partial(drive, api, server), plans, [duration] * clients))
        times = {name: [t for samples, _ in runs for t in samples[name]] for name in runs[0][0]}
        times["all"] = [t for each in times.values() for t in each]
        count, cpu = len(times["all"]), cpu_seconds(server) - before
        errors = sum(failed for _, failed in runs)
        print(
            f"Clients: {clients}, for {duration:g} s with no pause. Errors: {errors}. "
            f"{count / duration:.0f} requests a second, {1000 * cpu / count:.0f} ms of CPU each.\n"
        )
        header, table = ["Request", "Count", "Median ms", "95th percentile ms", "Its CPU ms"], []
        for name, each in times.items():
            clock, work = np.percentile(each, [50, 95], axis=0).T.tolist()
            table.append([name, len(each), *clock, work[1]])
        columns = None if clients == 1 else -1  # one request's CPU time is known only while it is alone
        print_table(header[:columns], [row[:columns] for row in table])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seconds", type=float, default=20, help="how long one client asks; eight ask for half"
    )
    parser.add_argument(
        "--workspace", type=Path, help="a validated workspace with an ontology, to use a copy of"
    )
    parser.add_argument("--no-bolt", action="store_true", help="pass this on to `kg serve`")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder, "workspace")
        if arguments.workspace:
            copy(arguments.workspace, workspace)
        else:
            build(workspace)
        with (
            serving(workspace, ["--no-bolt"] if arguments.no_bolt else ["--bolt-port", "0"]) as server,
            httpx.Client(
                base_url=f"{server.origin}/api",
                headers={"authorization": f"Bearer {server.password}"},
                timeout=120,
            ) as api,
        ):
            measure(api, server.process, arguments.seconds)


if __name__ == "__main__":
    main()
