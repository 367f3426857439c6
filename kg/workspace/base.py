"""What every job needs: the stores, the corpus, the workers and a way to commit."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from kg.errors import InputError
from kg.progress import Reporter
from kg.store.embedded import EmbeddedStore
from kg.store.protocol import GraphStore, Transaction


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
        self._resources = ExitStack()
        self._resources.callback(self._local.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers and close the connections."""
        self._resources.close()
        for name in ("store", "_executor"):
            self.__dict__.pop(name, None)

    @cached_property
    def store(self) -> GraphStore:
        """The back end that holds the graph."""
        if self.neo4j is None:
            return self._local
        from kg.store.neo4j import connect

        store: GraphStore = connect(self.neo4j)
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

    @contextmanager
    def _writing(self) -> Iterator[Change]:
        """Hold the writer's locks, and commit when the block ends without an error."""
        with ExitStack() as stack:
            local = stack.enter_context(self._local.writing())
            graph = local if self.neo4j is None else stack.enter_context(self.store.writing())
            yield Change(graph, local)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
