"""kg's bookkeeping on the server: the `:KgMeta` node, the writer's lease, and tables kept as Parquet."""

import json
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.errors import BusyError, StoreError
from kg.model import FORMAT_VERSION, conformed
from kg.settings import Settings, upgraded
from kg.store.neo4j.server import Run, Server

# A writer renews its lease this often. A killed one holds up the next for LEASE_SECONDS at most.
RENEWAL_SECONDS = 1
LEASE_SECONDS = 6
CHUNK_BYTES = 1 << 20

_SCHEMA = (
    "CREATE CONSTRAINT kg_id IF NOT EXISTS FOR (n:Kg) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT kg_uri IF NOT EXISTS FOR (n:Kg) REQUIRE n.uri IS UNIQUE",
    "CREATE INDEX kg_name IF NOT EXISTS FOR (n:Kg) ON n.name",
)
# The server's clock, so that the writers' own need not agree.
_NOW = "datetime.realtime().epochMillis"
# Cypher has no lock statement, but a write locks its node until the transaction ends.
LOCK = "MATCH (m:KgMeta) SET m.locked = true REMOVE m.locked WITH m"


@dataclass(frozen=True)
class Manifest:
    """One commit. A table's version is the digest of its Parquet bytes."""

    meta: Settings = field(default_factory=Settings)
    versions: dict[str, str] = field(default_factory=dict)
    measures: list[str] = field(default_factory=list)
    # The graph tables that are committed as Parquet, and not yet wholly written as nodes and edges.
    pending: list[str] = field(default_factory=list)
    # As it was read: how far the log of judgments went, and whether a living writer held the lease.
    judged: int = field(default=0, compare=False)
    leased: bool = field(default=False, compare=False)


def to_parquet(table: str, frame: pl.DataFrame) -> tuple[str, bytes]:
    """A table's version and bytes."""
    buffer = BytesIO()
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return _version(table, buffer.getvalue()), buffer.getvalue()


def _version(table: str, content: bytes) -> str:
    return f"{table}-{xxh3_64_hexdigest(content)}"


class Bookkeeping:
    def __init__(self, server: Server) -> None:
        self._server = server

    def manifest(self) -> Manifest:
        return self._manifest() or Manifest()

    def prepare(self) -> None:
        """Make the constraints and the `:KgMeta` node, if this is the first write."""
        if self._manifest() is None:
            self._server.transact(lambda run: [run(statement) for statement in _SCHEMA])
            self._server.run(
                "MERGE (m:Kg {id: 'kg'}) ON CREATE SET m:KgMeta, m.format = $format, m.judged = 0, "
                "m.meta = '{}', m.versions = '{}', m.measures = [], m.pending = []",
                format=FORMAT_VERSION,
            )

    def load(self, table: str, version: str) -> pl.DataFrame | None:
        """A table kept as Parquet, or nothing if that version is no longer whole on the server."""
        chunks = self._server.run(
            "MATCH (c:KgChunk {version: $version}) RETURN c.parquet ORDER BY c.position", version=version
        )
        content = b"".join(chunk for (chunk,) in chunks)
        return conformed(table, pl.read_parquet(content)) if _version(table, content) == version else None

    @contextmanager
    def lease(self) -> Iterator["Lease"]:
        """Be the only writer, or raise `BusyError`."""
        self.prepare()
        lease = Lease(self._server)
        lease.acquire()
        done = threading.Event()

        def keep_alive() -> None:
            while not done.wait(RENEWAL_SECONDS):
                # If the lease is lost, the writer's next statement finds out and says so.
                with suppress(StoreError):
                    self._server.attempt(f"{LOCK} WHERE m.writer = $me {lease.renewal}", me=lease.id)

        threading.Thread(target=keep_alive, daemon=True).start()
        try:
            yield lease
        finally:
            done.set()
            with suppress(StoreError):
                self._server.attempt(f"{LOCK} WHERE m.writer = $me REMOVE m.writer, m.lease", me=lease.id)

    def _manifest(self) -> Manifest | None:
        rows = self._server.run(f"MATCH (m:KgMeta) RETURN properties(m), coalesce(m.lease > {_NOW}, false)")
        if not rows:
            return None
        node, leased = rows[0]
        if node.get("format") not in range(1, FORMAT_VERSION + 1):
            raise StoreError(
                f"The graph at {self._server.uri} has format version {node.get('format')}, and this kg "
                f"reads version {FORMAT_VERSION}. Upgrade kg to open it."
            )
        meta, versions = upgraded(json.loads(node["meta"]), node["format"]), json.loads(node["versions"])
        return Manifest(meta, versions, node["measures"], node["pending"], node["judged"], leased)


class Lease:
    """The right to write. Each transaction checks it, so a writer that wakes after losing it stops."""

    renewal = f"SET m.writer = $me, m.lease = {_NOW} + {LEASE_SECONDS * 1000}"

    def __init__(self, server: Server) -> None:
        self.id = uuid.uuid4().hex
        self._server = server

    def acquire(self) -> None:
        """Watch another writer's lease until it is renewed, which shows that it lives, or runs out."""
        expiries = set()
        while not self._server.run(
            f"{LOCK} WHERE m.writer IS NULL OR m.lease < {_NOW} {self.renewal} RETURN 1", me=self.id
        ):
            expiries.add(str(self._server.run("MATCH (m:KgMeta) RETURN m.writer, m.lease")))
            if len(expiries) > 2:
                raise BusyError(
                    f"Another kg command is writing to {self._server.uri}. Try again when it has finished."
                )
            time.sleep(0.2)

    def check(self, run: Run) -> None:
        self._require(run("MATCH (m:KgMeta {writer: $me}) RETURN 1", me=self.id))

    def store(self, version: str, content: bytes) -> None:
        """Upload a table's Parquet bytes, which count for nothing until a manifest names them."""
        for position in range(0, len(content), CHUNK_BYTES):
            self._server.run(
                "MERGE (c:Kg {id: $id}) ON CREATE SET c:KgChunk, c += $chunk",
                id=f"{version}-{position}",
                chunk={
                    "version": version,
                    "position": position,
                    "parquet": content[position : position + CHUNK_BYTES],
                },
            )

    def publish(self, run: Run, manifest: Manifest, kept: list[str]) -> None:
        """Make `manifest` the latest, and delete all Parquet but the versions in `kept`."""
        fields = {
            "format": FORMAT_VERSION,
            "meta": json.dumps(manifest.meta),
            "versions": json.dumps(manifest.versions),
            "measures": manifest.measures,
            "pending": manifest.pending,
        }
        self._require(
            run(f"{LOCK} WHERE m.writer = $me SET m += $fields RETURN 1", me=self.id, fields=fields)
        )
        run("MATCH (c:KgChunk) WHERE NOT c.version IN $kept DELETE c", kept=kept)
        run(f"MATCH (m:KgMeta) {self.renewal}", me=self.id)

    def _require(self, rows: list[list[Any]]) -> None:
        if not rows:
            raise BusyError(
                f"This command lost touch with {self._server.uri}, and another began to write. Run it again."
            )
