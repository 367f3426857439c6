"""Writing files so that a kill or a full disk never leaves half of one."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Yield a free name beside `path`. The file or folder made there becomes `path` if the block succeeds.

    A file replaces an earlier one. A folder gives way to one that another process has made meanwhile.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        yield draft
        try:
            draft.replace(path)
        except OSError:
            if not (draft.is_dir() and path.is_dir()):
                raise
    finally:
        remove(draft)


def remove(path: Path) -> None:
    """Delete a file or a folder, as far as the system allows."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def write_atomically(path: Path, parts: Iterable[bytes | memoryview]) -> None:
    """Write `parts` beside `path`, flush them to the disk, and only then take its name."""
    with drafted(path) as draft, draft.open("wb") as file:
        with suppress(FileNotFoundError, PermissionError):  # some file systems have no modes
            shutil.copymode(path, draft)
        file.writelines(parts)
        file.flush()
        os.fsync(file.fileno())
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def user_cache() -> Path:
    """The folder for what all workspaces share, such as models. `KG_CACHE` overrides it."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("KG_CACHE") or user_cache_path("kg"))
