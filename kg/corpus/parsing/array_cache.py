"""Derived arrays and tables that are built once and then memory-mapped."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

Parts = dict[str, Any]
"""NumPy arrays, sparse matrices and Polars frames, by name."""

_SPARSE = ("data", "indices", "indptr", "shape")


class ArrayCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[str, Parts] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._open or (self.folder / name).exists()

    def remove_siblings(self) -> None:
        """Remove the caches that other settings, or another release, left beside this one."""
        for other in self.folder.parent.glob("*"):
            if other != self.folder:
                shutil.rmtree(other, ignore_errors=True)

    def get(self, name: str, build: Callable[[], Parts]) -> Parts:
        """What is kept under `name`. If nothing is, or it is damaged, `build` makes it."""
        place = self.folder / name
        if name not in self._open:
            with suppress(OSError, ValueError, EOFError, pl.exceptions.PolarsError):
                self._open[name] = _read(place)
        if name not in self._open:
            shutil.rmtree(place, ignore_errors=True)
            _write(build(), place)
            self._open[name] = _read(place)
        return self._open[name]


def _write(parts: Parts, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=place.parent) as scratch:
        draft = Path(scratch, place.name)
        draft.mkdir()
        for name, part in parts.items():
            if isinstance(part, pl.DataFrame):
                part.write_ipc(draft / f"{name}.frame")
            elif isinstance(part, sparse.csr_array):
                for piece in _SPARSE:
                    np.save(draft / f"{name}.{piece}.npy", getattr(part, piece))
            else:
                np.save(draft / f"{name}.array.npy", part)
        (draft / "contents").write_text(" ".join(sorted(path.name for path in draft.iterdir())))
        with suppress(OSError):  # another process built the same
            draft.rename(place)


def _read(place: Path) -> Parts:
    def mapped(name: str, piece: str) -> Any:
        return np.asarray(np.load(place / f"{name}.{piece}.npy", mmap_mode="r"))

    parts: Parts = {}
    for file in (place / "contents").read_text().split():
        name, kind, *_ = file.split(".")
        if kind == "frame":
            parts[name] = pl.read_ipc((place / file).read_bytes())
        elif kind == "array":
            parts[name] = mapped(name, kind)
        elif kind == "shape":
            *cells, shape = (mapped(name, piece) for piece in _SPARSE)
            parts[name] = sparse.csr_array(tuple(cells), tuple(shape))
    return parts
