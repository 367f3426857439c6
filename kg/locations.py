"""Where a file is now, after its project was moved, copied or cloned.

A path is stored with the `root` that it was seen from: the folder that held the workspace.
"""

import os
import re
import socket
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from kg.errors import InputError
from kg.loaders.inputs import Input, storable

_PROBES = 20


def real(path: str | Path) -> str:
    """The path without its links, as it is stored."""
    return storable(os.path.realpath(path))


def on_disk(stored: str) -> Path:
    """The file that a stored path means, also if its name is not UTF-8."""
    raw = re.sub(r"\\x([89a-f][\da-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), stored)
    return Path(raw if raw != stored and os.path.lexists(raw) else stored)


def exists(stored: str) -> bool:
    """A file that may not be looked at is not gone."""
    try:
        on_disk(stored).stat()
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


@cache
def this_host() -> str:
    return xxh3_64_hexdigest(socket.gethostname().encode())


def carried(path: str, old_root: str, new_root: str) -> str:
    """Where `path` would be if it had come along from one root to the other."""
    try:
        return os.path.normpath(os.path.join(new_root, os.path.relpath(path, old_root)))
    except ValueError:  # another drive
        return path


def located(files: Mapping[str, tuple[str | None, str | None]], root: str) -> dict[str, str]:
    """The place now of each stored path, given its root and its digest. Format 1 stored no root."""
    guess = _earlier_root({path: digest for path, (old, digest) in files.items() if old is None}, root)
    roots = {path: old or guess for path, (old, _) in files.items()}
    moved = {path: carried(path, old, root) for path, old in roots.items() if old != root}
    found = {path for path, new in moved.items() if new != path and exists(new)}
    whole = {os.path.dirname(path) for path in found if files[path][0]}

    def follows(path: str) -> bool:
        if path in found:
            return True
        # In a copy, a file that is missing from among its neighbours was deleted. A missing folder may just
        # not have been copied, so its files are still those of the original.
        inside = Path(path).is_relative_to(roots[path])
        return inside and (os.path.dirname(path) in whole or not exists(path))

    return {path: moved[path] if path in moved and follows(path) else path for path in files}


def _earlier_root(digests: Mapping[str, str | None], root: str) -> str:
    """The folder whose files, with the same bytes, now lie under `root`."""
    if any(Path(path).is_relative_to(root) for path in digests):
        return root
    votes: Counter[str] = Counter()
    pairs = [(path, str(old)) for path in digests for old in Path(path).parents]
    present = [(path, old, new) for path, old in pairs if os.path.isfile(new := carried(path, old, root))]
    for path, old, new in sorted(present, key=lambda each: os.path.getsize(each[2]))[:_PROBES]:
        try:
            votes[old] += Input(Path(new)).digest == digests[path]
        except InputError:
            continue
    return next((old for old, count in votes.most_common(1) if count), root)


def original_stem(path: str | Path) -> str:
    """A file's name without its suffix, and without what browsers and file managers add to a copy's."""
    stem = storable(Path(path).stem)
    return re.sub(r"(?i)^copy of |(?: ?\(\d+\)|[ _-]+\(?(?:copy|cópia)(?: \d+)?\)?)+$", "", stem) or stem
