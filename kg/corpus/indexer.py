"""Turning a stream of documents into segments, on all workers and in bounded memory."""

from collections import Counter, deque
from concurrent.futures import Future, wait
from itertools import groupby
from typing import TYPE_CHECKING

import polars as pl

from kg.corpus.index import Corpus, is_outdated
from kg.errors import StoreError

if TYPE_CHECKING:
    from kg.corpus.segment import Entry

DOCUMENTS = {
    "id": pl.String(),  # of a record or a chunk
    "title": pl.String(),
    "text": pl.String(),  # each line is a paragraph
    "annotation": pl.String(),  # CoNLL-U
    # Pages or headings in order, each with the character of `text` at which it starts.
    "places": pl.List(pl.Struct({"start": pl.Int64(), "label": pl.String()})),
}
SEGMENT_BYTES = 32 << 20
_MAX_SMALL_SEGMENTS = 8
_SMALL_FRAME, _MAX_GATHERED = 64 << 10, 256


class Indexer:
    """Changes a corpus's catalogue. Existing files are never touched, so nothing shows until a commit."""

    def __init__(self, corpus: Corpus, segment_bytes: int = SEGMENT_BYTES) -> None:
        self.catalogue = list(corpus.catalogue)
        self.words: Counter[str] = Counter()
        """The words of each source, once `finish` has run."""
        self._corpus, self._segment_bytes = corpus, segment_bytes
        self._waiting: list[pl.DataFrame] = []
        self._waiting_bytes = 0
        self._gathered: list[tuple[str, pl.DataFrame]] = []
        self._running: deque[Future[Entry]] = deque()
        self._added: set[str] = set()
        self._dropped: dict[int, set[str]] = {}  # by place in the catalogue

    def add(self, source: str, documents: pl.DataFrame) -> None:
        """Index rows with `text`, and any of the other columns of `DOCUMENTS`."""
        self._added.add(source)
        is_small = documents.estimated_size() < _SMALL_FRAME
        if not is_small or len(self._gathered) >= _MAX_GATHERED:
            self._queue_gathered()
        self._gathered.append((source, documents))
        if not is_small:
            self._queue_gathered()

    def drop(self, source: str) -> None:
        """Remove all that `source` has brought so far."""
        if source in self._added:
            self._added.remove(source)
            self._queue_gathered()
            self._waiting = [frame.filter(pl.col("source") != source) for frame in self._waiting]
            self._collect(leaving=0)
        for place, entry in enumerate(self.catalogue):
            if source in entry["words"]:
                self._dropped.setdefault(place, set()).add(source)

    def damaged_sources(self) -> set[str]:
        """The sources that have text in a segment that cannot be opened, and so must be read again."""
        damaged: set[str] = set()
        for entry in self.catalogue:
            path = self._corpus.folder / entry["name"]
            if not (path.exists() and path.stat().st_mtime_ns == entry["modified"]) and not self._opens(
                entry
            ):
                damaged.update(entry["words"])
        return damaged

    def finish(self) -> None:
        """Rewrite segments that lost documents or are outdated, merge small ones, and wait for all."""
        self._queue_gathered()
        small = [n for n, entry in enumerate(self.catalogue) if entry["bytes"] < self._segment_bytes // 8]
        again = [n for n, entry in enumerate(self.catalogue) if is_outdated(entry)]
        again += small if self._waiting and len(small) >= _MAX_SMALL_SEGMENTS else []
        self._dropped = {n: set() for n in again if self._opens(self.catalogue[n])} | self._dropped
        for place, sources in sorted(self._dropped.items()):
            entry = self.catalogue[place]
            if entry["words"].keys() - sources:
                self._queue(self._documents(entry).filter(~pl.col("source").is_in(list(sources))))
        self._submit()
        self._collect(leaving=0)
        self.catalogue = [entry for place, entry in enumerate(self.catalogue) if place not in self._dropped]
        for entry in self.catalogue:
            self.words.update(entry["words"])

    def abandon(self) -> None:
        """Wait for the workers, so that none writes a file after the clean-up."""
        wait([future for future in self._running if not future.cancel()])

    def _opens(self, entry: "Entry") -> bool:
        from kg.corpus.segment import Segment

        try:
            Segment(self._corpus.folder, entry, self._corpus.language)
        except StoreError:
            return False
        return True

    def _documents(self, entry: "Entry") -> pl.DataFrame:
        from kg.corpus.segment import Segment

        return Segment(self._corpus.folder, entry, self._corpus.language).whole_documents()

    def _queue_gathered(self) -> None:
        """Small files go together, since a step on a frame costs more than reading such a file."""
        gathered, self._gathered = self._gathered, []
        for _, alike in groupby(gathered, key=lambda added: added[1].columns):
            sources, frames = zip(*alike, strict=True)
            names = pl.Series("source", sources, pl.String).repeat_by(pl.Series([f.height for f in frames]))
            rows = pl.concat(frames, how="vertical_relaxed").rechunk()
            self._queue(rows.with_columns(names.explode().drop_nulls()))

    def _queue(self, documents: pl.DataFrame) -> None:
        columns = (
            (pl.col(name) if name in documents else pl.lit(None)).cast(dtype).alias(name)
            for name, dtype in DOCUMENTS.items()
        )
        documents = documents.select("source", *columns).with_columns(pl.col("text").fill_null(""))
        while documents.height:
            sizes = (documents["text"].str.len_bytes().cast(pl.Int64) + 1).cum_sum()
            fitting = min(sizes.search_sorted(self._segment_bytes - self._waiting_bytes) + 1, len(sizes))
            self._waiting.append(documents.head(fitting))
            self._waiting_bytes += sizes[fitting - 1]
            documents = documents.slice(fitting)
            if self._waiting_bytes >= self._segment_bytes:
                self._submit()

    def _submit(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        if any(frame.height for frame in waiting):
            from kg.corpus.segment import build_segment

            corpus = self._corpus
            self._collect(leaving=corpus.workers)
            future = corpus.executor.submit(build_segment, pl.concat(waiting), corpus.folder, corpus.language)
            self._running.append(future)

    def _collect(self, leaving: int) -> None:
        while len(self._running) > leaving:
            self.catalogue.append(self._running.popleft().result())
