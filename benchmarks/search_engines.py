"""tantivy and SQLite FTS5 as peers: indexing Wikipedia, and counting patterns by phrase queries.

Both get every advantage that keeps the job the same. They use both cores, store no text, index
paragraphs without splitting sentences, and do not stem. They count one wording of each pattern, and
skip those that are only punctuation. They ask for the joint count first, in both directions as a verdict
needs, and for the two others only where it is not zero. Repeated queries are cached.
"""

import json
import multiprocessing
import re
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import tantivy

from kg.files import zstd

CORES = 2


def paragraphs(files: list[Path]) -> Iterator[str]:
    for file in files:
        with zstd.open(file, "rt", encoding="utf-8") as lines:
            for line in lines:
                yield from filter(None, json.loads(line)["text"].split("\n"))


def index_tantivy(files: list[Path], folder: Path) -> None:
    schema = tantivy.SchemaBuilder().add_text_field("text", stored=False, index_option="position").build()
    writer = tantivy.Index(schema, path=str(folder)).writer(heap_size=1_000_000_000, num_threads=CORES)
    for paragraph in paragraphs(files):
        document = tantivy.Document()
        document.add_text("text", paragraph)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def index_fts5(files: list[Path], folder: Path) -> None:
    """SQLite writes on one core, so each core builds a shard."""
    by_size = sorted(files, key=lambda file: file.stat().st_size)
    with ProcessPoolExecutor(CORES) as pool:
        list(
            pool.map(
                _shard, [by_size[n::CORES] for n in range(CORES)], [folder / f"{n}.db" for n in range(CORES)]
            )
        )


def _shard(files: list[Path], path: Path) -> None:
    with sqlite3.connect(path) as db:
        db.executescript(
            "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-400000;"
            "CREATE VIRTUAL TABLE t USING fts5(text, content='', columnsize=0, tokenize='ascii');"
            "INSERT INTO t(t, rank) VALUES ('hashsize', 200000000), ('automerge', 0), ('crisismerge', 64);"
        )
        db.executemany("INSERT INTO t(rowid, text) VALUES (?, ?)", enumerate(paragraphs(files)))


def _tantivy_counter(folder: Path) -> Callable[[tuple[str, ...]], int]:
    index = tantivy.Index.open(str(folder))
    searcher, schema = index.searcher(), index.schema
    return lambda words: searcher.search(tantivy.Query.phrase_query(schema, "text", list(words)), 1).count


def _fts5_counter(folder: Path) -> Callable[[tuple[str, ...]], int]:
    shards = [sqlite3.connect(path) for path in folder.glob("*.db")]
    for db in shards:
        db.execute("PRAGMA mmap_size=2000000000")
    query = "SELECT count(*) FROM t WHERE t MATCH ?"
    return lambda words: sum(db.execute(query, [f'"{" ".join(words)}"']).fetchone()[0] for db in shards)


def _count(engine: str, folder: Path, triples: list[tuple[str, str, str]]) -> tuple[float, int]:
    from kg.corpus.language import load_language

    def words(text: str) -> tuple[str, ...]:
        return tuple(re.findall(r"[^\W_]+", text.lower()))

    middles = [(p.relation, words(p.wordings[0])) for p in load_language("en").patterns]
    count = cache((_tantivy_counter if engine == "tantivy" else _fts5_counter)(folder))
    started = time.perf_counter()
    for subject, relation, object in triples:
        x, y = words(subject), words(object)
        for middle in (middle for name, middle in middles if name == relation and middle):
            for left, right in ((x, y), (y, x)):
                if count(left + middle + right):
                    count(left + middle)
                    count(middle + right)
    return time.perf_counter() - started, count.cache_info().misses


def time_counts(engine: str, folder: Path, triples: list[tuple[str, str, str]]) -> tuple[float, int]:
    """The seconds that both cores need, start-up aside, and the number of queries."""
    with ProcessPoolExecutor(CORES, mp_context=multiprocessing.get_context("spawn")) as pool:
        parts = list(
            pool.map(_count, [engine] * CORES, [folder] * CORES, [triples[n::CORES] for n in range(CORES)])
        )
    return sum(seconds for seconds, _ in parts) / CORES, sum(queries for _, queries in parts)


if __name__ == "__main__":
    build = {"tantivy": index_tantivy, "fts5": index_fts5}[sys.argv[1]]
    build(sorted(Path(sys.argv[2]).iterdir()), Path(sys.argv[3]))
