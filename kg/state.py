"""An open workspace: its stores, its corpus, its workers, and the way to commit."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, cast

from kg import invalidations
from kg.cache import Cache
from kg.corpus.index import Corpus, fingerprint, is_outdated
from kg.corpus.indexer import Indexer
from kg.errors import InputError
from kg.files import remove
from kg.progress import Reporter
from kg.scoring.measure import Resources
from kg.store.embedded import EmbeddedStore
from kg.store.protocol import GraphStore, Transaction
from kg.view import View


@dataclass(frozen=True)
class Change:
    """One commit. `local` holds the corpus's catalogue; on the embedded store it is `graph` itself."""

    graph: Transaction
    local: Transaction


class State:
    def __init__(
        self, path: Path, neo4j: str | None, jobs: int | None, scheduler: str | None, reporter: Reporter
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {jobs}.")
        self.path, self.neo4j, self.scheduler, self.reporter = path, neo4j, scheduler, reporter
        self.jobs = jobs or _cores()
        self.local = EmbeddedStore(path)
        self._latest: tuple[str, View] | None = None
        self._warned_at: str | None = None
        self._corpus: Corpus | None = None
        self._refreshing, self._upgrading, self._upgraded = Lock(), Lock(), False
        self._resources = ExitStack()

    def close(self) -> None:
        self._resources.close()
        self.local.close()
        self._latest = self._corpus = None
        for name in ("store", "executor"):
            vars(self).pop(name, None)

    @cached_property
    def store(self) -> GraphStore:
        """The back end that holds the graph."""
        if self.neo4j is None:
            return self.local
        from kg.store.neo4j import connect

        store: GraphStore = connect(self.neo4j, self.reporter, self.path)
        self._resources.callback(store.close)
        return store

    @cached_property
    def executor(self) -> Executor:
        """Runs the per-segment functions. They release the GIL, so threads use all cores."""
        if self.scheduler is not None:
            from kg.corpus.cluster import cluster_executor

            executor: Executor = self._resources.enter_context(cluster_executor(self.scheduler, self.path))
            return executor
        pool = ThreadPoolExecutor(self.jobs)
        self._resources.callback(pool.shutdown, cancel_futures=True)
        return pool

    def view(self, change: Change | None = None) -> View:
        """The latest commit, shared between calls and threads; or the graph as `change` has it by now."""
        if change is not None:
            return View(change.graph, self.store.judgments)
        # Read before the tables: if a commit comes in between, the next call only refreshes once more.
        revision = self.store.revision()
        with self._refreshing:
            if self._latest is None or self._latest[0] != revision:
                graph, last = self.store.snapshot(), self._latest and self._latest[1]
                view = last.rejudged() if last and last.graph is graph else View(graph, self.store.judgments)
                self._latest = revision, view
            return self._latest[1]

    def corpus(self, change: Change | None = None) -> Corpus:
        """The corpus of the latest commit, or as `change` has it. Its segments stay mapped between calls."""
        catalogue = (change.local if change else self.local.snapshot()).meta.get("segments", [])
        if change is None and self._reindexed(catalogue):
            return self.corpus()
        language, last = self.view(change).language, self._corpus
        if last is None or last.catalogue != catalogue or last.language is not language:
            workers = getattr(self.executor, "threads", self.jobs)  # a cluster's executor knows its size
            folder, cache = self.path / "segments", self.path / "cache"
            last = Corpus(folder, catalogue, language, self.executor, workers, self.reporter, cache)
        self._corpus = last
        return last

    def resources(self, change: Change | None = None) -> Resources:
        """What measures may use to run their models."""
        settings = (change.local if change else self.local.snapshot()).meta
        encoder, readers = settings.get("thesaurus", {}).get("encoder"), tuple(settings.get("readers", ()))
        cache = Cache(self.path / "cache", self.reporter)
        return Resources(cache, self.jobs, self.reporter, None if encoder == "none" else encoder, readers)

    @contextmanager
    def indexing(self, change: Change) -> Iterator[Indexer]:
        """Add documents to the corpus and drop sources from it, as part of `change`."""
        indexer = Indexer(self.corpus(change))
        try:
            yield indexer
            indexer.finish()
        finally:
            indexer.abandon()
        if indexer.catalogue != change.local.meta.get("segments", []):
            change.local.meta["segments"] = indexer.catalogue

    @contextmanager
    def writing(self) -> Iterator[Change]:
        """Hold the writer's locks, and commit when the block ends without an error."""
        self._reindexed(self.local.snapshot().meta.get("segments", []))
        with ExitStack() as stack:
            stack.enter_context(self.local.locked())
            stack.callback(self._sweep_segments)
            local = stack.enter_context(self.local.transaction())
            graph = local if self.neo4j is None else stack.enter_context(self.store.writing())
            before, change = self.local.snapshot(), Change(graph, local)
            if graph.meta.pop("rederive", False):
                from kg.derivation import rederive

                rederive(graph)
            yield change
            for invalidate in invalidations.IN_THE_COMMIT:
                invalidate(graph, local, before)
        if fingerprint(before.meta.get("segments", [])) != fingerprint(local.meta.get("segments", [])):
            invalidations.forget_dropped_text(self.corpus())

    def warn_if_stale(self) -> None:
        """Once for each revision, since a program may send many queries."""
        view = self.view()
        if self._latest is None or self._warned_at == self._latest[0]:
            return
        self._warned_at, meta = self._latest[0], view.graph.meta
        if view.stale:
            self.reporter.warn(
                f"The scores of {view.stale:,} triples are stale: the corpus, ontologies, patterns or "
                "settings have changed. Run `kg validate`."
            )
        if (made_from := meta.get("related_corpus")) and made_from != meta.get("corpus", made_from):
            self.reporter.warn("The related terms are stale: the corpus has changed. Run `kg thesaurus`.")

    def _reindexed(self, catalogue: list[Any]) -> bool:
        """Index again the text that an earlier kg cut into other tokens. Only the folder is written."""
        if self._upgraded or not any(map(is_outdated, catalogue)):
            return False
        with self._upgrading:
            if not self._upgraded:
                with self.reporter.task("Indexing the documents again, once", None), self.local.locked():
                    graph = cast(Transaction, self.store.snapshot())  # only its language is read
                    with self.local.transaction() as local, self.indexing(Change(graph, local)):
                        pass
                    self._sweep_segments()
                self._upgraded = True  # even if a damaged segment is left
        return True

    def _sweep_segments(self) -> None:
        live = {entry["name"] for entry in self.local.snapshot().meta.get("segments", [])}
        for path in self.path.glob("segments/*"):
            if path.name not in live:
                remove(path)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
