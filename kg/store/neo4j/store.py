"""The `GraphStore` on Neo4j."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from kg.cache import Cache
from kg.errors import BusyError, StoreError
from kg.progress import Reporter
from kg.store.neo4j import log
from kg.store.neo4j.batches import BATCH_ROWS
from kg.store.neo4j.bookkeeping import Bookkeeping, Manifest
from kg.store.neo4j.readonly import run_query
from kg.store.neo4j.server import Server
from kg.store.neo4j.tables import Draft, ServerTables


class Neo4jStore:
    """A `GraphStore` that shares its database with other tools, and changes only what is kg's."""

    def __init__(self, server: Server, reporter: Reporter, workspace: Path | None) -> None:
        self._server = server
        self._workspace = workspace
        self._books = Bookkeeping(server)
        self._reporter = reporter
        self._latest: tuple[str, ServerTables] | None = None
        self._warned_of: dict[str, str] | None = None

    def snapshot(self) -> ServerTables:
        tables = self._current()
        if tables.manifest.pending and self._warned_of != tables.manifest.versions:
            self._warned_of = tables.manifest.versions
            self._reporter.warn(self._unfinished())
        return tables

    @contextmanager
    def writing(self) -> Iterator[Draft]:
        recent = self._current()
        with self._books.lease() as lease:
            draft = Draft(self._server, lease, recent)
            yield draft
            draft.commit(self._reporter)
        self._cache("", Manifest()).evict_others()

    def judgments(self) -> pl.DataFrame:
        return log.read(self._server.run)

    def append_judgments(self, entries: pl.DataFrame) -> None:
        self._books.prepare()
        judged = self._current().read("judged")
        with self._keeping_tables() if entries.height == 1 else nullcontext():
            for batch in entries.iter_slices(BATCH_ROWS):
                self._server.transact(partial(log.append, entries=batch, judged=judged))

    def revision(self) -> str:
        return self._server.position()

    def cypher(self, query: str, parameters: Mapping[str, Any], timeout: float) -> pl.DataFrame:
        """Wait for a write that is under way, since half of one would give a wrong answer."""
        deadline = time.monotonic() + timeout
        while (manifest := self._books.manifest()).pending:
            if not manifest.leased:
                raise StoreError(self._unfinished())
            if time.monotonic() > deadline:
                raise BusyError(self._unfinished())
            time.sleep(0.2)
        return run_query(self._server, query, parameters, timeout)

    def close(self) -> None:
        self._latest = None
        self._server.close()

    def _current(self) -> ServerTables:
        revision, latest = self.revision(), self._latest
        if latest is None or latest[0] != revision:
            manifest = self._books.manifest()
            latest = self._latest = (
                revision,
                ServerTables(self._server, manifest, self._cache(revision, manifest)),
            )
        return latest[1]

    def _cache(self, revision: str, manifest: Manifest) -> Cache:
        """Nothing is kept outside a workspace that exists."""
        folder = self._workspace / "cache" if self._workspace and self._workspace.is_dir() else None
        # A restored backup can reach the same revision again, and another user may see less.
        return Cache(folder).keyed("neo4j", f"{self._server.account} {revision} {manifest.versions}")

    @contextmanager
    def _keeping_tables(self) -> Iterator[None]:
        """A judgment changes no table, so a reviewer need not wait for them all to be fetched again.

        The server does not tell what else was committed in that moment. The tables are kept only if no kg
        command wrote, and the number of triples is the same. A writer never relies on tables kept this way.
        """
        count = "MATCH ()-[e:TRIPLE]->() RETURN count(e)"
        triples, tables = self._server.run(count), self._current()
        yield
        revision = self.revision()
        if tables.cache and (triples, tables.manifest) == (self._server.run(count), self._books.manifest()):
            tables.cache = tables.cache.moved_to(self._cache(revision, tables.manifest))
            self._latest = revision, tables

    def _unfinished(self) -> str:
        return (
            f"A kg command has not finished writing to {self._server.uri}, so the graph there is incomplete. "
            "If that command was cut off, run it again."
        )
