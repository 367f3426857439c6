"""The projection's folders: one for each revision, never changed once it has its name."""

import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xxhash import xxh3_64

from kg.cache import folder_name
from kg.errors import StoreError
from kg.files import drafted, remove
from kg.graph import property_graph
from kg.store.arcade.bundle import bundle_digest
from kg.store.arcade.changes import update
from kg.store.arcade.child import Child
from kg.store.protocol import LocalStore

_SMALL_BYTES = 20_000_000  # of the table of triples


class Projection:
    """Shared by all the processes that read a workspace. Whichever finds it stale brings it up to date."""

    def __init__(self, store: LocalStore) -> None:
        self._store = store
        self._prefix = f"graph-{folder_name(bundle_digest())}-"
        self._spare = Path(tempfile.gettempdir()) / f"kg-{uuid.uuid4().hex}"
        self.close = weakref.finalize(self, shutil.rmtree, self._spare, ignore_errors=True)

    @property
    def folder(self) -> Path:
        """The workspace's cache, or a temporary folder while the workspace is absent or read-only."""
        workspace = self._store.folder
        if (workspace / "manifest.json").exists() and os.access(workspace, os.W_OK):
            return self._store.projection_folder
        return self._spare

    @property
    def is_small(self) -> bool:
        """Whether a scan of all triples takes only a few seconds."""
        return self._store.table_bytes("triples") < _SMALL_BYTES

    def wanted(self) -> Path:
        """Where the projection of the latest revision is, or will be."""
        return self.folder / f"{self._prefix}{self._store.revision()}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other readers from building or sweeping. Writers never take this lock."""
        from filelock import FileLock

        try:
            self.folder.mkdir(
                mode=0o700 if self.folder == self._spare else 0o777, parents=True, exist_ok=True
            )
            with FileLock(self.folder / "build.lock"):
                yield
        except OSError as error:
            raise StoreError(f"Cannot prepare Cypher in {self.folder}: {error.strerror or error}.") from error

    def current(self, child: Child) -> Path:
        """The projection of the latest revision or a later one, built by `child` if need be."""
        if is_whole(path := self.wanted()):
            return path
        with self.locked():
            if not is_whole(path := self.wanted()):
                self._build(path, child)
        return path

    def _build(self, path: Path, child: Child) -> None:
        graph = property_graph(self._store.snapshot().read, self._store.judgments())
        try:
            with drafted(path) as draft:
                for earlier in list(path.parent.glob(f"{self._prefix}*"))[:1]:
                    with suppress(OSError):
                        shutil.copytree(earlier, draft)
                    if not is_whole(draft):
                        remove(draft)
                update(draft, graph, child)
                (draft / "digest").write_text(_digest(draft))
                discard(path.parent)
        except BaseException:
            child.close()
            raise
        finally:
            for leftover in path.parent.glob(".*"):  # of killed builds
                remove(leftover)


def is_whole(path: Path) -> bool:
    """Whether `path` is a finished projection. ArcadeDB itself would answer from a damaged one."""
    try:
        return (path / "digest").read_bytes().decode("latin-1") == _digest(path)
    except OSError:
        return False


def discard(folder: Path) -> None:
    """Delete the finished projections. A process that has one open can go on reading it."""
    for path in list(folder.glob("graph-*")):
        # Rename before deleting: a reader who opens it and still finds its name then knows that it was whole.
        with suppress(OSError):
            shutil.rmtree(path.rename(path.with_name(f".{uuid.uuid4().hex}")))
    sweep_servers(folder)


def sweep_servers(folder: Path) -> None:
    """Delete the copies that killed Bolt servers left. A live one holds its lock."""
    from filelock import FileLock

    for lock in list(folder.glob("server-*/lock")):
        with suppress(OSError), FileLock(lock, timeout=0):
            shutil.rmtree(lock.parent)


def _digest(path: Path) -> str:
    digest = xxh3_64()
    for part in sorted([*path.glob("*.parquet"), *path.glob("database/*")]):
        with part.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()
