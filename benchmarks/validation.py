"""`kg load` and `kg validate --measure webp` on Wikipedia, beside tantivy and SQLite FTS5."""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import data_folder, kg, print_table, timed
from benchmarks.inputs import write_triples
from benchmarks.search_engines import time_counts

TRIPLES = 100_000
SAMPLES = {"tantivy": 5000, "fts5": 200}


def main(folder: Path) -> None:
    wikipedia, workspace = data_folder() / "wikipedia", folder / "kg"
    triples = write_triples(folder / "triples.tsv", TRIPLES)
    kg(folder / "warm", "demo")  # so that the kernels are compiled, as after any first run
    load = kg(workspace, "load", wikipedia)
    kg(workspace, "load", folder / "triples.tsv")
    validate = kg(workspace, "validate", "--measure", "webp", "--theta", 16)
    rows: list[list[object]] = [["kg", load.seconds, load.megabytes, validate.seconds, f"all {TRIPLES:,}"]]
    for engine, size in SAMPLES.items():
        (folder / engine).mkdir()
        index = timed(sys.executable, "-m", "benchmarks.search_engines", engine, wikipedia, folder / engine)
        seconds, queries = time_counts(engine, folder / engine, triples.sample(size, seed=0).rows())
        sample = f"{size:,} ({queries:,} queries)"
        rows.append([engine, index.seconds, index.megabytes, seconds * TRIPLES / size, sample])
    print_table(["Engine", "Index, s", "Index, MB", "100,000 triples, s", "Triples timed"], rows)
    commands = [
        ["explain", "dog", "is_a", "animal"],
        ["explain", "Paris", "part_of", "France"],
        ["concord", "data", "--limit", "20"],
        ["triples", "--limit", "20"],
        ["status"],
        ["--help"],
    ]
    print_table(
        ["Command", "Median of 3, s"],
        [[f"`kg {' '.join(c)}`", median(kg(workspace, *c).seconds for _ in range(3))] for c in commands],
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
