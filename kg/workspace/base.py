"""What every job needs: the stores, the corpus, the workers and a way to commit."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from kg.corpus.index import Corpus, fingerprint
from kg.corpus.indexer import Indexer
from kg.corpus.language import Language, load_language
from kg.errors import InputError
from kg.progress import Reporter
from kg.store.embedded import EmbeddedStore
from kg.store.protocol import GraphStore, Snapshot, Transaction
from kg.workspace.staleness import count_stale, mark_stale


@dataclass(frozen=True)
class Change:
    """One commit. `local` holds the corpus's catalogue; on the embedded store it is `graph` itself."""

    graph: Transaction
    local: Transaction


class WorkspaceBase:
    def __init__(
        self,
        path: str | os.PathLike[str] = ".kg",
        *,
        neo4j: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        reporter: Reporter | None = None,
    ) -> None:
        """Open the workspace in the folder `path`, which the first write creates.

        With `neo4j`, the graph lives on that server and only the corpus index stays in the folder.
        `jobs` limits the cores used, and `scheduler` is the address of a Dask cluster to use instead.
        """
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {jobs}.")
        self.path = Path(path).expanduser().absolute()
        self.neo4j = neo4j
        self.jobs = jobs or _cores()
        self.scheduler = scheduler
        self.reporter = reporter or Reporter()
        self._local = EmbeddedStore(self.path)
        self._last_corpus: Corpus | None = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers and close the connections."""
        self._resources.close()
        self._local.close()
        self._last_corpus = None
        for name in ("store", "_executor"):
            self.__dict__.pop(name, None)

    @cached_property
    def store(self) -> GraphStore:
        """The back end that holds the graph."""
        if self.neo4j is None:
            return self._local
        from kg.store.neo4j import connect

        store: GraphStore = connect(self.neo4j, self.reporter, self.path)
        self._resources.callback(store.close)
        return store

    @property
    def lang(self) -> str:
        """The workspace's language, set by the first load."""
        return str(self.store.snapshot().meta.get("lang", "en"))

    @cached_property
    def _executor(self) -> Executor:
        """Runs the per-segment functions. They release the GIL, so threads use all cores."""
        if self.scheduler is not None:
            from kg.corpus.cluster import cluster_executor

            executor: Executor = self._resources.enter_context(cluster_executor(self.scheduler, self.path))
            return executor
        pool = ThreadPoolExecutor(self.jobs)
        self._resources.callback(pool.shutdown, cancel_futures=True)
        return pool

    def _language(self, graph: Snapshot | None = None) -> Language:
        """The workspace's language, with the user's patterns."""
        graph = graph or self.store.snapshot()
        additions = graph.read("patterns").sort("source")["content"].to_list()
        return load_language(graph.meta.get("lang", "en"), additions)

    def _corpus(self, change: Change | None = None) -> Corpus:
        """The corpus of the latest commit, or as `change` has it. Its segments stay mapped between calls."""
        catalogue = (change.local if change else self._local.snapshot()).meta.get("segments", [])
        language = self._language(change.graph if change else None)
        last = self._last_corpus
        if last is None or last.catalogue != catalogue or last.language is not language:
            workers = getattr(self._executor, "threads", self.jobs)  # a cluster's executor knows its size
            last = self._last_corpus = Corpus(
                self.path / "segments",
                catalogue,
                language,
                self._executor,
                workers,
                self.reporter,
                self.path / "cache",
            )
        return last

    @contextmanager
    def _indexing(self, change: Change) -> Iterator[Indexer]:
        """Add documents to the corpus and drop sources from it, as part of `change`."""
        indexer = Indexer(self._corpus(change))
        try:
            yield indexer
            indexer.finish()
        finally:
            indexer.abandon()
        if indexer.catalogue != change.local.meta.get("segments", []):
            change.local.meta["segments"] = indexer.catalogue

    @contextmanager
    def _writing(self) -> Iterator[Change]:
        """Hold the writer's locks, and commit when the block ends without an error."""
        with ExitStack() as stack:
            stack.enter_context(self._local.locked())
            stack.callback(self._sweep_segments)
            local = stack.enter_context(self._local.transaction())
            graph = local if self.neo4j is None else stack.enter_context(self.store.writing())
            change, before = Change(graph, local), fingerprint(local.meta.get("segments", []))
            yield change
            after = fingerprint(local.meta.get("segments", []))
            # On a shared server, another person's corpus does not outdate the scores (see `--rescore`).
            if graph.meta.get("corpus", before) == before and before != after:
                graph.meta["corpus"] = after
            if graph.meta.get("scores"):
                mark_stale(graph, self._language(graph))
        if before != after:
            self._forget_dropped_text()

    def _warn_if_stale(self) -> None:
        graph = self.store.snapshot()
        if count := count_stale(graph, self._language(graph)):
            self.reporter.warn(
                f"The scores of {count:,} triples are stale: the corpus, patterns or settings have changed. "
                "Run `kg validate`."
            )
        made_from = graph.meta.get("related_corpus")
        if made_from and made_from != graph.meta.get("corpus", made_from):
            self.reporter.warn("The related terms are stale: the corpus has changed. Run `kg thesaurus`.")

    def _forget_dropped_text(self) -> None:
        """Clear the caches of whatever came from text that the corpus no longer has."""
        self._corpus().derived.evict_others()
        if (parses := self.path / "cache" / "thesaurus").exists():
            from kg.corpus.parsing.cache import forget_dropped

            forget_dropped(parses, self._corpus())

    def _sweep_segments(self) -> None:
        live = {entry["name"] for entry in self._local.snapshot().meta.get("segments", [])}
        for path in self.path.glob("segments/*"):
            if path.name not in live:
                with suppress(OSError):
                    path.unlink()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
