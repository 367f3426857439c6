"""Parsing each distinct sentence once, on all cores, and keeping the result.

Each chunk of sentences has its own Parquet file, so an interrupted run loses only the chunks in hand.
"""

import json
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from uuid import uuid4

import polars as pl
from filelock import FileLock, Timeout

from kg.cache import Cache
from kg.corpus.index import Corpus
from kg.corpus.parsing.pipelines import pipeline_folder, pipeline_identity
from kg.corpus.parsing.tokens import TOKENS
from kg.corpus.parsing.workers import workers
from kg.errors import InputError
from kg.files import remove, write_atomically

_CHUNK_BYTES = 300_000
_BYTES_A_SECOND = 130_000  # on one core; only for the estimate


def forget_dropped(folder: Path, corpus: Corpus) -> None:
    """Remove what came from text that `corpus` has lost. While a parse runs, it waits for the next call."""
    if not folder.exists():
        return
    with suppress(Timeout), FileLock(folder / "lock", timeout=0):
        _forget(folder, corpus)


def parse_corpus(
    folder: Path, corpus: Corpus, pipeline: str | None, processes: bool
) -> tuple[pl.LazyFrame, pl.DataFrame]:
    """The cached tokens, and the distinct sentences (`key`, `document`, `copies`) in an order of their own.

    The caller holds `locked(folder)`. With `processes`, a long parse runs in a pool of them instead of
    on the corpus's executor.
    """
    from kg.corpus.parsing.sentences import sentences_of

    _forget(folder, corpus)
    identity = pipeline_identity(pipeline)
    cache = Cache(folder / "parses" / f"1-{identity}").moved_to(
        Cache(folder).keyed("parses", identity)
    )  # 0.1's
    parses = cache.folder
    assert parses is not None
    cached = pl.DataFrame(schema={"key": pl.UInt64})
    for path in parses.glob("*.parquet"):
        try:
            cached.vstack(pl.read_parquet(path, columns=["key"]).unique(), in_place=True)
        except pl.exceptions.PolarsError:  # damaged: its sentences are parsed again
            path.unlink()
    places, missing = [], []
    for sentences in corpus.map(sentences_of, description="Finding the sentences"):
        places.append(sentences.select("key", "document"))
        missing.append(sentences.join(cached, on="key", how="anti", maintain_order="left"))
    work = (
        pl.concat(missing)
        .sort("document", maintain_order=True)
        .unique("key", keep="first", maintain_order=True)
    )
    if work.height:
        _parse(work, parses, corpus, pipeline, processes)
    cache.evict_others()
    distinct = (
        pl.concat(places)
        .sort("document", maintain_order=True)
        .group_by("key", maintain_order=True)
        .agg(pl.col("document").first(), copies=pl.len())
    )
    files = sorted(parses.glob("*.parquet"))
    return pl.scan_parquet(files, glob=False) if files else pl.LazyFrame(schema=TOKENS), distinct


@contextmanager
def locked(folder: Path, corpus: Corpus) -> Iterator[None]:
    """Keep other processes from parsing the same text, or from removing what this one reads."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        corpus.reporter.notice("Waiting for another process that is parsing this corpus.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _forget(folder: Path, corpus: Corpus) -> None:
    remove(folder / "models")  # where 0.1 kept what it derived from the parses
    record, names = folder / "segments.json", [entry["name"] for entry in corpus.catalogue]
    with suppress(OSError, ValueError):
        if set(json.loads(record.read_bytes())) <= set(names):
            return _remember(record, names)
    if files := list(folder.glob("parses/*/*")):
        from kg.corpus.parsing.sentences import sentences_of

        keys = [sentences["key"] for sentences in corpus.map(sentences_of, description="Tidying the parses")]
        live = pl.concat([pl.Series("key", dtype=pl.UInt64), *keys]).unique().sort()
        for path in files:
            _keep_only(live, path)
    return _remember(record, names)


def _remember(record: Path, names: list[str]) -> None:
    write_atomically(record, [json.dumps(names).encode()])


def _keep_only(live: pl.Series, path: Path) -> None:
    with suppress(pl.exceptions.PolarsError):
        keys = pl.read_parquet(path, columns=["key"])["key"]
        distinct = keys.unique()
        alive = distinct.filter(live.search_sorted(distinct, "left") < live.search_sorted(distinct, "right"))
        if len(alive) == len(distinct):
            return
        if len(alive):
            return _write(pl.read_parquet(path).filter(keys.is_in(alive.implode())), path)
    return path.unlink()


def _write(tokens: pl.DataFrame, path: Path) -> None:
    content = BytesIO()
    tokens.write_parquet(content)
    write_atomically(path, [content.getbuffer()])


def _parse(work: pl.DataFrame, parses: Path, corpus: Corpus, pipeline: str | None, processes: bool) -> None:
    from kg.corpus.parsing.conllu import read_chunk
    from kg.corpus.parsing.parser import parse_chunk

    size = pl.col("text").str.len_bytes().cast(pl.Int64)
    plain = work.filter(~pl.col("annotated"))
    if plain.height:
        if pipeline is None:
            raise InputError(
                f"No spaCy pipeline is set for the language {corpus.language.code!r}. Name one, or its "
                "folder, with `kg thesaurus --pipeline`; or load text that is already parsed, as CoNLL-U."
            )
        pipeline_folder(pipeline, corpus.reporter)
        _announce(plain, corpus)
    chunks = work.with_columns(chunk=size.cum_sum() // _CHUNK_BYTES).partition_by("annotated", "chunk")
    running: deque[tuple[Future[pl.DataFrame], int]] = deque()
    with (
        workers(corpus, len(chunks) if processes else 1) as executor,
        corpus.reporter.task("Parsing", work.height) as advance,
    ):
        for number, chunk in enumerate(chunks, 1):
            job = read_chunk if chunk["annotated"][0] else partial(parse_chunk, str(pipeline))
            future = executor.submit(job, chunk["key"].to_list(), chunk["text"].to_list())
            running.append((future, chunk.height))
            while len(running) > (2 * corpus.workers if number < len(chunks) else 0):
                future, sentences = running.popleft()
                tokens = future.result()
                _write(tokens, parses / f"{uuid4().hex}.parquet")
                advance(sentences)


def _announce(sentences: pl.DataFrame, corpus: Corpus) -> None:
    seconds = sentences["text"].str.len_bytes().cast(pl.Int64).sum() / _BYTES_A_SECOND / corpus.workers
    if seconds >= 5:
        duration = f"{5 * round(seconds / 5)} seconds" if seconds < 100 else f"{seconds / 60:.0f} minutes"
        corpus.reporter.notice(
            f"Parsing {sentences.height:,} sentences will take about {duration}. "
            "It is done once, and goes on where it left off if you interrupt it."
        )
