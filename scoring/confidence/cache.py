"""Keeping a corpus's spaces in the workspace, as one file that is mapped and not read."""

import io
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib import format as npy
from xxhash import xxh3_64, xxh3_64_digest

from kg.corpus.index import Corpus
from kg.files import write_atomically

if TYPE_CHECKING:
    from kg.scoring.confidence.spaces import Spaces

_VERSION = 1  # of how the spaces are made
_DIGEST = 8  # bytes at the end of the file
_building = threading.Lock()


def spaces_of(corpus: Corpus) -> "Spaces":
    from kg.scoring.confidence.spaces import Spaces, build_spaces

    path = _path(corpus)
    with _building:
        if path is not None:
            with suppress(OSError, ValueError):
                return _read(path, path.stat().st_mtime_ns)
        record = build_spaces(corpus).record()
        if path is not None:
            forget_outdated(corpus)
            try:
                _write(path, record)
            except OSError as error:
                corpus.reporter.warn(f"The corpus's statistics could not be kept in {path.parent}: {error}.")
        return Spaces.from_record(record)


def forget_outdated(corpus: Corpus) -> None:
    """Remove the statistics of every text but this corpus's."""
    if (current := _path(corpus)) is not None:
        for path in current.parent.glob("*"):
            # A draft of the current file belongs to another process that is still writing it.
            if current.name not in path.name:
                with suppress(OSError):
                    path.unlink()


def _path(corpus: Corpus) -> Path | None:
    name = f"{_VERSION}-{corpus.fingerprint}-{corpus.language.lexicon_fingerprint}.npy"
    return corpus.cache / "confidence" / name if corpus.cache else None


def _write(path: Path, record: np.ndarray) -> None:
    header = io.BytesIO()
    npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(record))
    digest, content = xxh3_64(header.getvalue()), record.view(np.uint8).data
    digest.update(content)
    write_atomically(path, [header.getvalue(), content, digest.digest()])


@lru_cache(maxsize=1)
def _read(path: Path, modified: int) -> "Spaces":
    from kg.scoring.confidence.spaces import Spaces

    # Kernels trust what they index with, so the file is checked before use.
    content = np.memmap(path, mode="r")
    if xxh3_64_digest(content[:-_DIGEST].data) != content[-_DIGEST:].tobytes():
        raise ValueError(f"{path} is damaged")
    return Spaces.from_record(np.load(path, mmap_mode="r"))
