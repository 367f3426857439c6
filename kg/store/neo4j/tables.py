"""One commit's tables: reading them, and writing the next commit.

A large change does not fit one Neo4j transaction. So a commit first puts the changed tables on the server as
Parquet, and swaps the manifest; then it writes the nodes and edges in batches; then it drops the graph
tables' Parquet. Until then readers use the Parquet, and after a kill the next writer finishes from it.
"""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

import polars as pl

from kg.cache import Cache
from kg.errors import BusyError, StoreError
from kg.judgments import followed
from kg.model import empty, measure_columns
from kg.progress import Reporter
from kg.store.neo4j import log
from kg.store.neo4j.admission import require_admissible
from kg.store.neo4j.batches import write
from kg.store.neo4j.bookkeeping import Bookkeeping, Lease, Manifest, to_parquet
from kg.store.neo4j.changes import Phase, Step, changes
from kg.store.neo4j.layout import LAYOUTS, TRIPLES, as_shown, as_table, fetch
from kg.store.neo4j.server import Run, Server
from kg.store.protocol import Where, narrowed


class ServerTables:
    """A `Snapshot`. Each table is fetched when it is first read."""

    def __init__(self, server: Server, manifest: Manifest, cache: Cache | None = None) -> None:
        """`cache` keeps fetched nodes and edges for the next command. It is for this very `manifest`."""
        self._server, self._books, self.manifest, self.cache = server, Bookkeeping(server), manifest, cache
        self.meta = deepcopy(self.manifest.meta)
        self._frames: dict[str, pl.DataFrame] = {}
        self._fetched: dict[str, pl.DataFrame] = {}

    def read(
        self, table: str, columns: Sequence[str] | None = None, where: Where | None = None
    ) -> pl.DataFrame:
        if table not in self._frames:
            self._frames[table] = self._cached(table)
        return narrowed(self._frames[table], columns, where)

    def _cached(self, table: str) -> pl.DataFrame:
        kept = self.cache.find(table) if self.cache else None
        frame: pl.DataFrame = kept["rows"] if kept else self._whole(table)
        if self.cache and not kept and table in LAYOUTS:  # a commit that overtook the read has unset it
            self.cache.keep(table, {"rows": frame})
        return frame

    def _whole(self, table: str) -> pl.DataFrame:
        """Neo4j keeps no old versions, so a read that a commit overtakes moves on to that commit."""
        while True:
            frame = self._load(table)
            latest = self._books.manifest()
            moved = {name for name, v in latest.versions.items() if v != self.manifest.versions.get(name)}
            if frame is not None and table not in moved:
                return frame
            if latest == self.manifest:
                raise StoreError(
                    f"The :KgChunk nodes of {table!r} at {self._server.uri} are damaged or missing. "
                    "Restore the database, or run `MATCH (m:KgMeta) SET m.versions = '{}', m.pending = []` "
                    "and load your files again; judgments are kept."
                )
            if moved & self._frames.keys():
                raise BusyError(
                    f"The graph at {self._server.uri} changed while it was being read. Try again."
                )
            self.manifest, self.meta, self._fetched, self.cache = latest, deepcopy(latest.meta), {}, None

    def _load(self, table: str) -> pl.DataFrame | None:
        if table in LAYOUTS and table not in self.manifest.pending:
            return as_table(LAYOUTS[table], self._held(table), self.manifest.measures)
        version = self.manifest.versions.get(table)
        frame = empty(table) if version is None else self._books.load(table, version)
        if frame is None or table != TRIPLES.table:
            return frame
        theirs = self._held(table).filter(~pl.col("ours")).join(frame, "id", "anti")
        return pl.concat([frame, as_table(TRIPLES, theirs, measure_columns(frame))], how="diagonal_relaxed")

    def _held(self, table: str) -> pl.DataFrame:
        if (held := self._fetched.get(table)) is None:
            held = self._fetched[table] = fetch(self._server.run, LAYOUTS[table], self.manifest.measures)
        return held


class Draft(ServerTables):
    """A `Transaction`, for the holder of the lease."""

    def __init__(self, server: Server, lease: Lease, recent: ServerTables) -> None:
        """`recent` was up to date just before the lease was taken, so what it has fetched may still serve."""
        super().__init__(server, Bookkeeping(server).manifest())
        self._lease = lease
        self.changed: set[str] = set()
        now, then = self.manifest, recent.manifest
        if now == then and now.judged == then.judged and not now.pending:
            self._fetched = dict(recent._fetched)

    def put(self, table: str, frame: pl.DataFrame) -> None:
        self._frames[table] = frame
        self.changed.add(table)

    def commit(self, reporter: Reporter) -> None:
        # Another tool's copy of an edge shares its row, and gets its scores even if no row has changed.
        self.changed |= self._frames.keys() & {"triples"}
        tables = {table: self.read(table) for table in sorted({*self.changed, *self.manifest.pending})}
        measures = measure_columns(tables["triples"]) if "triples" in tables else self.manifest.measures
        # A measure that is dropped stays in the manifest until no edge has it.
        measures_written = list(dict.fromkeys([*self.manifest.measures, *measures]))
        steps = self._steps(tables, measures_written)
        for table, found in steps.items():
            for step in (step for step in found if step.phase is Phase.CREATE_NODES):
                require_admissible(self._server, LAYOUTS[table].label, step.rows)
        pending = sorted({*self.manifest.pending, *steps})
        versions = dict(self.manifest.versions)
        for table in self.changed - (LAYOUTS.keys() - set(pending)):
            versions[table], content = to_parquet(table, tables[table])
            if table in pending or versions[table] != self.manifest.versions.get(table):
                self._lease.store(versions[table], content)

        if pending:
            begun = Manifest(self.meta, versions, measures_written, pending)
            self._server.transact(partial(self._publish, begun))
            write(self._server, self._lease, [step for table in steps.values() for step in table], reporter)
        finished, judged = Manifest(self.meta, versions, measures), self.read("judged")

        def finish(run: Run) -> None:
            self._publish(finished, run)
            log.show(run, self.manifest.judged, tables | {"judged": judged})

        if finished != self.manifest or pending:
            self._server.transact(finish)

    def _steps(self, tables: dict[str, pl.DataFrame], measures: list[str]) -> dict[str, list[Step]]:
        """The statements for each graph table that differs from the server's."""
        judgments = followed(log.read(self._server.run), self.read("judged"))
        steps = {}
        for table, layout in LAYOUTS.items():
            if table in tables:
                held = self._held(table)
                held = held.with_columns(pl.lit(None, pl.Float64).alias(m) for m in measures if m not in held)
                steps[table] = changes(
                    layout, held, as_shown(layout, tables[table], measures, judgments), measures
                )
        return {table: found for table, found in steps.items() if found}

    def _publish(self, manifest: Manifest, run: Run) -> None:
        stored = (manifest.versions.keys() - LAYOUTS.keys()) | set(manifest.pending)
        self._lease.publish(run, manifest, [manifest.versions[table] for table in stored])
