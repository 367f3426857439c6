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
from kg.judged_concepts import anchor, follow, note_former_labels
from kg.loaders.inputs import Input, storable
from kg.locations import exists, located, real, this_host
from kg.model import TABLES
from kg.state import Change, State
from kg.store.protocol import Snapshot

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
    root: str | None = None
    host: str | None = None
    copy_of: str | None = None
    importers: list[str] | None = None
    ours: bool = True
    """False for what a colleague has loaded to a shared server. It is not stored."""

    @property
    def near(self) -> bool:
        """Whether `path` is one of this machine."""
        return self.path is not None and (self.ours or self.host in (None, this_host()))

    @property
    def gone(self) -> bool:
        return self.near and not exists(str(self.path))

    @property
    def mark(self) -> str:
        return f"{self.source} {self.digest}"


def stored_sources(state: State, change: Change | None = None) -> list[Source]:
    """The graph's sources and then the corpus's, each with the `path` at which its file is now."""
    graph: Snapshot = change.graph if change else state.store.snapshot()
    local: Snapshot = change.local if change else state.local.snapshot()
    shared, texts = (
        [Source(**row) for row in rows.to_dicts()]
        for rows in (graph.read("sources"), local.read("corpus_sources"))
    )
    root, host = real(state.path.parent), this_host()
    if state.neo4j is not None:
        pushed = (Source(**row).mark for row in local.read("sources").to_dicts())
        marks = {*local.meta.get("loaded", ()), *pushed}
        for source in shared:
            source.ours = (
                source.mark in marks or (source.root, source.host) == (root, host) or not source.path
            )
    # Format 1 did not say who loaded a source. It is ours if its file is in this project.
    files = [s for s in (*shared, *texts) if s.path and (s.ours or s.root is None)]
    places = located({str(source.path): (source.root, source.digest) for source in files}, root)
    for source in files:
        place = places[str(source.path)]
        if source.ours or (Path(place).is_relative_to(root) and exists(place)):
            source.path, source.root, source.host, source.ours = place, root, host, True
    return [*shared, *(text for text in texts if change or text.kind == "corpus")]


class Catalogue:
    """Gathers additions and removals, so that each table is written, and the graph derived, only once."""

    def __init__(self, state: State, change: Change) -> None:
        self._change, self._root, self._shared = change, real(state.path.parent), state.neo4j is not None
        stored, count = stored_sources(state, change), change.graph.read("sources").height
        self.sources = {s.source: s for n, s in enumerate(stored) if n < count or s.kind == "corpus"}
        self.chunks = {text.source: text for text in stored[count:] if text.kind == "graph"}
        """A graph that brings its text is in both tables. These are its rows in the corpus's."""
        self._view, self._lang = state.view(change), change.graph.meta.get("lang", "en")
        self.renamed: dict[str, str] = {}
        """The sources whose text has gone to another."""
        self._by_path = {real(str(source.path)): source for source in self.sources.values() if source.near}
        self._names = {*self.sources, *_RESERVED}
        self._touched: dict[str, set[str]] = defaultdict(set)
        self._records: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def at(self, real_path: str) -> Source | None:
        return self._by_path.get(real_path)

    def under(self, folder: Path) -> list[Source]:
        return _under(self.sources, folder)

    def name_for(self, file: Input, depth: int, former: Source | None) -> str:
        """The last `depth` parts of a new file's path, or as many more as make a name that is not taken.

        A file that has moved may keep the name of its `former` self.
        """
        parts = storable(os.path.abspath(file.path)).split(os.sep)
        for length in range(depth, len(parts) + 2):
            name = "/".join(parts[-length:]) + f" ({len(self._names)})" * (length > len(parts))
            if name not in self._names or (former and former.source == name):
                break
        self._names.add(name)
        return name

    def claim(self, source: Source, path: str) -> None:
        """Note where this workspace has a source's file."""
        source.path, source.root, source.host, source.ours = path, self._root, this_host(), True

    def records(self, source: Source) -> pl.DataFrame:
        """What a stored source said, in the first of its record tables."""
        table = _RECORDS.get(str(source.kind), ("assertions",))[0]
        return self._change.graph.read(table, where={"source": [source.source]})

    def added(self, table: str) -> list[pl.DataFrame]:
        return self._records.get(table, [])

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

    def succeed(self, old: Source, new: Source) -> None:
        """Remove a source whose file has become another's."""
        if old.source != new.source:
            self.remove(old.source)
            self.renamed[old.source] = new.source

    def drop_orphans(self) -> list[Source]:
        """Remove the imports that no ontology of the user's leads to any more, and return them."""
        imports = [source for source in self.sources.values() if source.importers is not None]
        reached = self.sources.keys() - {source.source for source in imports}
        for source in imports:
            source.importers = sorted({self.renamed.get(name, name) for name in source.importers or ()})
        while more := {s.source for s in imports if reached.intersection(s.importers or ())} - reached:
            reached |= more
        orphans = [source for source in imports if source.source not in reached]
        for source in orphans:
            self.remove(source.source)
        return orphans

    def save(self, anew: bool = False) -> Unnamed:
        """Put the record tables that changed, derive the graph, and return what has no name."""
        self.save_entries()
        for table, names in self._touched.items():
            replace_rows(self._change.graph, table, list(names), self._records.pop(table, []))
        if not (anew or self._touched.keys() - {"patterns"}):
            return Unnamed([], {})
        anew = anew or "statements" in self._touched or "nodes" in self._change.graph.changed
        anchor(self._change.graph, self._view, self._lang if anew else None)
        labels = self._change.graph.read("labels")
        unnamed = rebuild(self._change.graph, None if anew else self._touched["assertions"])
        if anew:
            note_former_labels(self._change.graph, labels)
        follow(self._change.graph)  # the sheets of this load need it before the commit
        return unnamed

    def save_entries(self) -> None:
        """Put the two tables of sources."""
        graph, local = self._change.graph, self._change.local
        for tables, table in ((graph, "sources"), (local, "corpus_sources")):
            mine = [s for s in self.sources.values() if (s.kind == "corpus") == (table != "sources")]
            mine += self.chunks.values() if table != "sources" else []
            frame = pl.DataFrame([vars(source) for source in mine], schema=TABLES[table]).sort("source")
            if not frame.equals(tables.read(table).sort("source")):
                tables.put(table, frame)
        if self._shared:
            files = (s for s in self.sources.values() if s.ours and s.path and s.kind != "corpus")
            local.meta["loaded"] = sorted(source.mark for source in files)
        if self.renamed and graph.read("triples")["document"].is_in(list(self.renamed)).any():
            graph.put("triples", graph.read("triples").with_columns(pl.col("document").replace(self.renamed)))


def named_sources(sources: Mapping[str, Source], name: str) -> list[Source]:
    """The source with this name or path, or else all those from the folder with this name or path."""
    path = Path(name).expanduser()
    if source := sources.get(name):
        return [source]
    place = real(path)
    same = [s for s in sources.values() if s.path and real(s.path) == place]
    inside = [s for s in sources.values() if s.source.startswith(name.rstrip("/") + "/")]
    ending = [s for s in sources.values() if s.source.endswith(f"/{name}")]
    if name and (found := same or _under(sources, path) or inside or (ending if len(ending) == 1 else [])):
        return found
    near = [s.source for s in ending] or get_close_matches(name, sources)
    hint = f"Did you mean {' or '.join(map(repr, near[:3]))}?" if near else "`kg status` lists them."
    raise NotFoundError(f"No source is named {without_login(name)!r}. {hint}")


def _under(sources: Mapping[str, Source], folder: Path) -> list[Source]:
    start = os.path.join(real(folder), "")
    return [s for s in sources.values() if s.path and s.path.startswith(start)]
