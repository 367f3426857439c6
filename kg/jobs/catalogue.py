"""The catalogue of sources during one commit: their names, and the records that each one owns."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import polars as pl

from kg.derivation import Unnamed, rebuild, replace_rows
from kg.errors import NotFoundError, without_login
from kg.loaders.inputs import Input, storable
from kg.model import TABLES
from kg.state import Change

# The record tables in which each kind of source has rows. Any other kind has assertions.
_RECORDS = {
    "ontology": ("statements", "originals"),
    "seeds": ("seeds",),
    "patterns": ("patterns",),
    "wordnet": ("senses", "assertions"),
    "graph": ("assertions", "nodes"),
    "corpus": (),
}
_RESERVED = ("wordnet", "extracted")  # the names of sources that have no file


@dataclass
class Source:
    """A row of the `sources` or `corpus_sources` table."""

    source: str
    path: str | None
    kind: str | None
    format: str | None = None
    digest: str | None = None
    items: int | None = None
    words: int | None = None

    @property
    def gone(self) -> bool:
        return self.path is not None and not Path(self.path).exists()


class Catalogue:
    """Gathers additions and removals, so that each table is written, and the graph derived, only once."""

    def __init__(self, change: Change) -> None:
        self._change = change
        texts = [Source(**row) for row in change.local.read("corpus_sources").to_dicts()]
        self.sources = {row["source"]: Source(**row) for row in change.graph.read("sources").to_dicts()}
        self.sources |= {text.source: text for text in texts if text.kind == "corpus"}
        self.chunks = {text.source: text for text in texts if text.kind == "graph"}
        """A graph that brings its text is in both tables. These are its rows in the corpus's."""
        self._by_path = {_real(source.path): source for source in self.sources.values() if source.path}
        self._names = {*self.sources, *_RESERVED}
        self._touched: dict[str, set[str]] = defaultdict(set)
        self._records: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def at(self, path: Path) -> Source | None:
        return self._by_path.get(_real(path))

    def under(self, folder: Path) -> list[Source]:
        return _under(self.sources, folder)

    def name_for(self, file: Input, depth: int) -> str:
        """The last `depth` parts of a new file's path, or as many more as make a name that is not taken.

        A file that has only moved keeps its name, and so is not loaded twice.
        """
        parts = Path(storable(os.path.abspath(file.path))).parts
        tails = [Path(*parts[-length:]).as_posix() for length in range(depth, len(parts) + 1)]
        for name in [*tails, f"{tails[-1]} ({len(self._names)})"]:
            holder = self.sources.get(name)
            if name not in self._names or (holder and holder.gone and holder.digest == file.digest):
                break
        self._names.add(name)
        return name

    def add(self, source: Source, **records: pl.DataFrame) -> None:
        """Add a source with its rows of the record tables, in place of any of that name."""
        chunks = self.chunks.get(source.source)
        self.remove(source.source)
        self.sources[source.source] = source
        if chunks and source.kind == "graph":
            self.chunks[source.source] = chunks
        for table, rows in records.items():
            self._touched[table].add(source.source)
            self._records[table].append(rows.with_columns(source=pl.lit(source.source)))

    def remove(self, name: str) -> None:
        self.chunks.pop(name, None)
        if source := self.sources.pop(name, None):
            for table in _RECORDS.get(str(source.kind), ("assertions",)):
                self._touched[table].add(name)

    def save(self) -> Unnamed:
        """Put the record tables that changed, derive the graph, and return what has no name."""
        self.save_entries()
        for table, names in self._touched.items():
            replace_rows(self._change.graph, table, list(names), self._records.pop(table, []))
        if not self._touched.keys() - {"patterns"}:
            return Unnamed([], {})
        renamed = "statements" in self._touched or "nodes" in self._change.graph.changed
        return rebuild(self._change.graph, None if renamed else self._touched["assertions"])

    def save_entries(self) -> None:
        """Put the two tables of sources."""
        for tables, table in ((self._change.graph, "sources"), (self._change.local, "corpus_sources")):
            mine = [s for s in self.sources.values() if (s.kind == "corpus") == (table != "sources")]
            mine += self.chunks.values() if table != "sources" else []
            frame = pl.DataFrame([vars(source) for source in mine], schema=TABLES[table]).sort("source")
            if not frame.equals(tables.read(table).sort("source")):
                tables.put(table, frame)


def named_sources(sources: Mapping[str, Source], name: str) -> list[Source]:
    """The source with this name or path, or else all those from the folder with this name or path."""
    path = Path(name).expanduser()
    if source := sources.get(name):
        return [source]
    real = _real(path)
    same = [s for s in sources.values() if s.path and _real(s.path) == real]
    inside = [s for s in sources.values() if s.source.startswith(name.rstrip("/") + "/")]
    ending = [s for s in sources.values() if s.source.endswith(f"/{name}")]
    if name and (found := same or _under(sources, path) or inside or (ending if len(ending) == 1 else [])):
        return found
    near = [s.source for s in ending] or get_close_matches(name, sources)
    hint = f"Did you mean {' or '.join(map(repr, near[:3]))}?" if near else "`kg status` lists them."
    raise NotFoundError(f"No source is named {without_login(name)!r}. {hint}")


def _under(sources: Mapping[str, Source], folder: Path) -> list[Source]:
    real = _real(folder)
    return [s for s in sources.values() if s.path and Path(s.path).is_relative_to(real)]


def _real(path: str | Path) -> str:
    return storable(os.path.realpath(path))
