"""The default back end: immutable Parquet tables, committed by swapping one manifest."""

import json
import os
import sqlite3
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from copy import deepcopy
from functools import cache, partial
from io import BytesIO
from mmap import ACCESS_READ, mmap
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.errors import BusyError, StoreError
from kg.files import write_atomically
from kg.model import FORMAT_VERSION, JUDGMENTS, TABLES, conformed, empty
from kg.settings import Settings, upgraded
from kg.store.protocol import Where, narrowed

if TYPE_CHECKING:
    from kg.store.arcade.engine import Engine


class FolderTables:
    """One manifest's tables. Their files are mapped at once, so a later commit cannot take them away."""

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.meta: Settings = deepcopy(manifest["meta"])
        self.changed: dict[str, pl.DataFrame] = {}
        self.manifest = manifest
        self._folder = folder
        self._frames: dict[str, pl.DataFrame] = {}
        self._files: dict[str, mmap | bytes] = {}
        for table, name in manifest["tables"].items():
            with suppress(FileNotFoundError), (folder / name).open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                self._files[table] = mmap(file.fileno(), 0, access=ACCESS_READ) if size else b""

    @property
    def whole(self) -> bool:
        return len(self._files) == len(self.manifest["tables"])

    def read(
        self, table: str, columns: Sequence[str] | None = None, where: Where | None = None
    ) -> pl.DataFrame:
        if table not in self._frames:
            if columns is not None and not where:
                return self._load(table, columns)
            self._frames[table] = self._load(table)
        return narrowed(self._frames[table], columns, where)

    def put(self, table: str, frame: pl.DataFrame) -> None:
        self._frames[table] = self.changed[table] = frame

    def size(self, table: str) -> int:
        return len(self._files.get(table, b""))

    def loses_a_source(self) -> bool:
        return any(
            not set(self._load(table)["source"]) <= set(self.changed[table]["source"])
            for table in self.changed.keys() & {"sources", "corpus_sources"}
        )

    def _load(self, table: str, columns: Sequence[str] | None = None) -> pl.DataFrame:
        name = self.manifest["tables"].get(table)
        if name is None:
            return narrowed(empty(table), columns, None)
        content = self._files.get(table, b"")[:]
        if _file_name(table, content) != name:
            raise StoreError(
                f"{self._folder / name} is damaged or missing. Restore it from a backup, or delete "
                f"{self._folder.parent / 'manifest.json'} and load your files again; judgments are kept."
            )
        stored = [name for name in pl.read_parquet_schema(content) if columns is None or name in columns]
        return narrowed(conformed(table, pl.read_parquet(content, columns=stored or None)), columns, None)


class EmbeddedStore:
    """A `GraphStore` in a folder. Readers never wait, and a kill leaves the old commit or the new."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.projection_folder = folder / "cache" / "cypher"
        self._latest: FolderTables | None = None
        self._shown: tuple[str, Callable[[str], pl.DataFrame]] | None = None  # a revision, as Cypher sees it
        self._engine: Engine | None = None
        self._engine_lock = Lock()

    def snapshot(self) -> FolderTables:
        while True:
            manifest = self._manifest()
            if self._latest is not None and self._latest.manifest == manifest and self._latest.whole:
                return self._latest
            tables = self._latest = FolderTables(self.folder / "tables", manifest)
            # A file can vanish between reading the manifest and opening it, if a writer just committed.
            if tables.whole or self._manifest() == manifest:
                return tables

    @contextmanager
    def writing(self) -> Iterator[FolderTables]:
        with self.locked(), self.transaction() as tables:
            yield tables

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the writer's lock. The system frees it when its process dies."""
        from filelock import FileLock, Timeout

        try:
            self.create()
            with FileLock(self.folder / "writer.lock", timeout=0):
                yield
        except Timeout:
            raise BusyError(
                f"Another kg command is writing to {self.folder}. Try again when it has finished."
            ) from None
        except OSError as error:
            where = error.filename or self.folder
            raise StoreError(f"{where}: {error.strerror or error}. The workspace is as it was.") from error

    @contextmanager
    def transaction(self) -> Iterator[FolderTables]:
        """`writing`, for a caller that already holds the lock."""
        tables = FolderTables(self.folder / "tables", self._manifest())
        try:
            yield tables
            outdated = self.projection_folder.exists() and tables.loses_a_source()
            self._commit(tables)
            if outdated:
                # The next query may never come, and an unloaded source's words must not wait for it.
                from kg.store.arcade.projection import discard

                discard(self.projection_folder)
        finally:
            self._sweep()

    def judgments(self) -> pl.DataFrame:
        rows = []
        if self._log.exists():
            with self._open_log() as log:
                rows = log.execute(f"SELECT {', '.join(JUDGMENTS)} FROM judgments ORDER BY rowid").fetchall()
        frame = pl.DataFrame(rows, schema={**JUDGMENTS, "time": pl.Int64}, orient="row")
        return frame.cast({"time": JUDGMENTS["time"]}).sort("time", maintain_order=True)

    def append_judgments(self, entries: pl.DataFrame) -> None:
        self.create()
        rows = entries.select(list(JUDGMENTS)).cast({"time": pl.Int64}).iter_rows()
        with self._open_log() as log:
            log.executemany(
                f"INSERT OR IGNORE INTO judgments VALUES ({', '.join('?' * len(JUDGMENTS))})", rows
            )

    def revision(self) -> str:
        judged = 0
        if self._log.exists():
            with self._open_log() as log:
                judged = log.execute("SELECT coalesce(max(rowid), 0) FROM judgments").fetchone()[0]
        return f"{self._manifest()['commit']}-{judged}"

    def table_bytes(self, table: str) -> int:
        return self.snapshot().size(table)

    def cypher(self, query: str, parameters: Mapping[str, Any], timeout: float) -> pl.DataFrame:
        from kg.graph import properties_of
        from kg.store.table_scan import scanned

        revision, shown = self.revision(), self._shown
        if shown is None or shown[0] != revision:
            shown = self._shown = (
                revision,
                cache(partial(properties_of, self.snapshot().read, self.judgments())),
            )
        rows = scanned(query, parameters, shown[1])
        return self.engine().query(query, parameters, timeout) if rows is None else rows

    def engine(self) -> "Engine":
        """The Cypher engine. Its processes start with the first query, and last until `close`."""
        from kg.store.arcade.engine import Engine
        from kg.store.arcade.projection import Projection

        with self._engine_lock:
            if self._engine is None:
                self._engine = Engine(Projection(self))
            return self._engine

    def close(self) -> None:
        self._latest = self._shown = None
        with self._engine_lock:
            if self._engine is not None:
                self._engine.close()
            self._engine = None

    def create(self) -> None:
        # The sweep deletes files that no manifest names, so it must never run among someone else's.
        marker = self.folder / "writer.lock"
        if marker.exists() or (self.folder / "manifest.json").exists():
            return
        taken = [name for name in ("tables", "segments", "cache") if (self.folder / name).exists()]
        if taken:
            raise StoreError(
                f"{self.folder} is not a kg workspace, and already holds {taken[0]!r}. "
                "Give --workspace a new or empty folder."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        marker.touch()

    def _manifest(self) -> dict[str, Any]:
        path = self.folder / "manifest.json"
        try:
            manifest: dict[str, Any] = json.loads(path.read_bytes())
            version = manifest["format"]
        except FileNotFoundError:
            return {"format": FORMAT_VERSION, "commit": "empty", "tables": {}, "meta": {}}
        except OSError as error:
            raise StoreError(f"Cannot read the workspace {self.folder}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError):
            raise StoreError(
                f"{path} is damaged, or is not kg's. Restore it from a backup, or delete it and load "
                "your files again; judgments are kept."
            ) from None
        if version not in range(1, FORMAT_VERSION + 1):
            raise StoreError(
                f"{self.folder} has format version {version}, and this kg reads version {FORMAT_VERSION}. "
                "Upgrade kg to open it."
            )
        return manifest | {"meta": upgraded(manifest["meta"], version)}

    def _commit(self, tables: FolderTables) -> None:
        names = dict(tables.manifest["tables"])
        for table, frame in tables.changed.items():
            buffer = BytesIO()
            # A column with no value is left out. Read back as a constant, it takes no memory.
            blank = [name for name in list(TABLES[table])[1:] if name in frame and not frame[name].count()]
            frame.drop(blank).write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
            names[table] = _file_name(table, buffer.getvalue())
            write_atomically(self.folder / "tables" / names[table], [buffer.getvalue()])
        if (names, tables.meta) != (tables.manifest["tables"], tables.manifest["meta"]):
            manifest = {
                "format": FORMAT_VERSION,
                "commit": uuid.uuid4().hex,
                "tables": names,
                "meta": tables.meta,
            }
            write_atomically(self.folder / "manifest.json", [json.dumps(manifest, indent=1).encode()])

    def _sweep(self) -> None:
        live = set(self._manifest()["tables"].values())
        for path in [*self.folder.glob("tables/*"), *self.folder.glob(".manifest.json.*")]:
            if path.name not in live:
                with suppress(OSError):
                    path.unlink()

    @property
    def _log(self) -> Path:
        return self.folder / "judgments.sqlite"

    @contextmanager
    def _open_log(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._log, timeout=30)) as log, log:
                log.execute(f"CREATE TABLE IF NOT EXISTS judgments ({', '.join(JUDGMENTS)}, UNIQUE (id))")
                yield log
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use the judgments in {self._log}: {error}.") from error


def _file_name(table: str, content: bytes) -> str:
    return f"{table}-{xxh3_64_hexdigest(content)}.parquet"
