"""The disk cache: whatever can be built again, kept under the key of what it was built from."""

import json
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

import polars as pl
from xxhash import xxh3_64, xxh3_64_digest, xxh3_64_hexdigest

from kg.files import drafted, remove
from kg.progress import Reporter

VERSION = 3
"""Raise this when the same key would give other content. Every entry of every cache is then built again."""

Parts = dict[str, Any]
"""NumPy arrays, sparse matrices and Polars frames, by name."""

_SPARSE = ("data", "indices", "indptr", "shape")
_ALIGNMENT, _WORD = 64, 8


class Cache:
    """A folder of entries. With no folder, or one that cannot be written, they are built every time."""

    def __init__(self, folder: Path | None, reporter: Reporter | None = None) -> None:
        self.folder, self._reporter = folder, reporter
        self._keys: tuple[Path, ...] = ()  # the keyed folders that lead to this one
        self._open: dict[str, Parts] = {}

    def keyed(self, name: str, key: str) -> "Cache":
        """The cache `name` inside this one. Keeping an entry there evicts those of every other `key`."""
        inner = Cache(self.folder and self.folder / name / folder_name(key), self._reporter)
        inner._keys = (*self._keys, inner.folder) if inner.folder else ()
        return inner

    def evict_others(self) -> None:
        for kept in self._keys:
            with suppress(OSError):
                for other in set(kept.parent.iterdir()) - {kept}:
                    remove(other)

    def moved_to(self, other: "Cache") -> "Cache":
        """Hand the entries to another key, for which they are still right."""
        if self.folder and other.folder:
            with suppress(OSError):
                self.folder.rename(other.folder)
        return other

    def __contains__(self, name: str) -> bool:
        return name in self._open or (self.folder is not None and (self.folder / name).exists())

    def find(self, name: str) -> Parts | None:
        """An entry, unless it is missing or damaged. Its arrays are mapped, and read-only."""
        if name not in self._open and self.folder is not None:
            with suppress(OSError, ValueError), (self.folder / name).open("rb") as file:
                self._open[name] = _decoded(memoryview(mmap(file.fileno(), 0, access=ACCESS_READ)))
        return self._open.get(name)

    def keep(self, name: str, parts: Parts) -> Parts:
        """Store an entry, and return it as `find` would."""
        self._open.pop(name, None)
        if self.folder is not None:
            self.evict_others()
            try:
                with drafted(self.folder / name) as draft, draft.open("wb") as file:
                    file.writelines(_encoded(parts))
            except OSError as error:
                if self._reporter:
                    self._reporter.warn(f"Results could not be kept in {self.folder} for next time: {error}.")
        return self.find(name) or self._open.setdefault(name, _decoded(memoryview(b"".join(_encoded(parts)))))

    def get(self, name: str, build: Callable[[], Parts]) -> Parts:
        return self.find(name) or self.keep(name, build())

    def rows(self) -> pl.DataFrame | None:
        """All that `append` has kept, in no order."""
        names = [path.name for path in self.folder.glob("rows-*")] if self.folder else []
        found = (self.find(name) for name in {*names, *self._open} if name.startswith("rows-"))
        frames = [parts["rows"] for parts in found if parts]
        return pl.concat(frames) if frames else None

    def append(self, rows: pl.DataFrame) -> None:
        """Keep one step of a long job, so that an interrupt loses only the step in hand."""
        self.keep(f"rows-{uuid.uuid4().hex}", {"rows": rows})


def folder_name(key: str) -> str:
    return xxh3_64_hexdigest(f"{VERSION} {key}".encode())


def _pieces(parts: Parts) -> Iterable[tuple[str, str, Any]]:
    for name, part in parts.items():
        if isinstance(part, pl.DataFrame):
            buffer = BytesIO()
            part.write_ipc(buffer, compression="lz4")
            yield name, "frame", buffer.getbuffer()
        else:
            import numpy as np

            for piece in _SPARSE if hasattr(part, "indptr") else ("array",):
                yield name, piece, np.asarray(getattr(part, piece, part), order="C")


def _encoded(parts: Parts) -> Iterable[bytes | memoryview]:
    """The pieces, a table of contents, where that starts, and a checksum of all three."""
    contents, offset, digest = [], 0, xxh3_64()
    for name, kind, piece in _pieces(parts):
        content = piece if kind == "frame" else piece.reshape(-1).view("u1").data
        layout = None if kind == "frame" else (piece.dtype.str, piece.shape)
        contents.append((name, kind, offset, offset + len(content), layout))
        for block in (content, bytes(-len(content) % _ALIGNMENT)):
            offset += len(block)
            digest.update(block)
            yield block
    table = json.dumps(contents).encode() + offset.to_bytes(_WORD)
    digest.update(table)
    yield table + digest.digest()


def _decoded(content: memoryview) -> Parts:
    # Kernels trust the arrays that they index with, so an entry is checked before use.
    if xxh3_64_digest(content[:-_WORD]) != content[-_WORD:]:
        raise ValueError("damaged")
    table = content[int.from_bytes(content[-2 * _WORD : -_WORD]) : -2 * _WORD]
    parts: Parts = {}
    cells: list[Any] = []
    for name, kind, start, end, layout in json.loads(bytes(table)):
        if kind == "frame":
            parts[name] = pl.read_ipc(bytes(content[start:end]))
            continue
        import numpy as np

        parts[name] = np.frombuffer(content[start:end], layout[0]).reshape(layout[1])
        if kind == "shape":
            from scipy.sparse import csr_array

            parts[name], cells = csr_array(tuple(cells), tuple(parts[name])), []
        elif kind != "array":
            cells.append(parts[name])
    return parts
