"""Telling that a new file is an old source, which was renamed or moved, and perhaps edited too."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from kg.errors import InputError
from kg.jobs.catalogue import Source
from kg.loaders.inputs import Input
from kg.locations import exists


@dataclass
class Moves:
    sources: dict[str, Source] = field(default_factory=dict)
    """By the path of the file that each has become."""
    deleted: dict[str, str] = field(default_factory=dict)
    """For a source that is missing from its renamed folder, where it would be."""


def moves(files: Mapping[str, Input], sources: Collection[Source]) -> Moves:
    """Find the `sources` among new `files`, which are given by their paths."""
    found, gone = Moves(), [source for source in sources if source.gone]
    waiting = defaultdict(list)
    for source in sources:
        if source.gone or (source.path and not source.ours):
            waiting[source.digest].append(source)
    for namesakes in (True, False):
        for path, file in files.items() if waiting else ():
            with suppress(InputError):  # the load itself says why a file cannot be read
                alike = () if path in found.sources else waiting.get(file.digest, [])
                if same := next((s for s in alike if (is_namesake(s, path) if namesakes else s.gone)), None):
                    waiting[file.digest].remove(same)
                    found.sources[path] = same

    matched = {source.source for source in found.sources.values()}
    held = Counter(folder for source in gone for folder in Path(str(source.path)).parents)
    came = Counter(pair for path, s in found.sources.items() for pair in _folders(str(s.path), path))
    # One licence that two folders share does not make them one.
    renamed = {old: new for (old, new), n in came.items() if 2 * n >= held[old] and not exists(str(old))}
    for source in gone:
        before = Path(str(source.path))
        folder = next((folder for folder in before.parents if folder in renamed), None)
        if folder and source.ours and source.source not in matched:
            path = str(renamed[folder] / before.relative_to(folder))
            if path in files:
                found.sources.setdefault(path, source)
            elif not exists(path):
                found.deleted[source.source] = path
    return found


def _folders(before: str, after: str) -> Iterator[tuple[Path, Path]]:
    """Each pair of folders under which the two paths are the same."""
    old, new = Path(before), Path(after)
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
        yield old, new


def is_namesake(source: Source, path: str | None) -> bool:
    return os.path.basename(source.path or "") == os.path.basename(path or "/")


def is_next_version(old: pl.Series, new: pl.Series, namesake: bool) -> bool:
    """Whether two files share most of their parts, given as hashes. A namesake may be cut or extended."""
    old, new = old.unique(), new.unique()
    shared = int(old.is_in(new.implode()).sum())
    if namesake:
        return shared > 0 and (2 * shared >= len(old) or shared >= 0.8 * len(new))
    return 2 * shared > max(len(old), len(new))


def record_parts(rows: pl.DataFrame) -> pl.Series:
    """A hash for each row of a record table. Its place in the file does not count."""
    said = ("subject", "relation", "predicate", "object", "text", "content")
    return rows.select(pl.col(name).cast(pl.String) for name in said if name in rows).hash_rows()


def text_parts(texts: pl.Series) -> pl.Series:
    """A hash for each sentence."""
    return texts.str.extract_all(r"\w[^.!?\n]*").explode().drop_nulls().hash()
