"""One `kg load`: from paths to sources, with a report on each file."""

import os
import tomllib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import polars as pl

from kg.corpus.indexer import Indexer
from kg.corpus.language import check_language_file
from kg.errors import InputError
from kg.jobs.catalogue import Catalogue, Source
from kg.loaders.documents import read_documents
from kg.loaders.documents.reading import cleaned_column
from kg.loaders.graphs.contents import GraphContents, frame_digest, listed
from kg.loaders.graphs.files import read_graph
from kg.loaders.graphs.output_folders import by_product_of
from kg.loaders.identifiers import with_ids_marked
from kg.loaders.inputs import MB, EmptyError, Input, files_in, storable
from kg.loaders.kinds import OtherKindError, chosen_kind, document_format, is_expendable
from kg.loaders.ontology import SUFFIXES, LocalCopies, missing_imports, read_ontology, sniff
from kg.loaders.reach import Reach
from kg.loaders.seeds import read_seeds
from kg.loaders.tables import Table
from kg.loaders.triples import read_triples

MAX_ONTOLOGY = 2048 * MB
_LINK_OUT = "it is a link that leads out of the folders that you named. To load it, name it too."


@dataclass
class Outcome:
    """What became of one file: `loaded`, `unchanged`, `skipped` or `removed`."""

    source: Source
    result: str = "loaded"
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Intake:
    def __init__(self, catalogue: Catalogue, workspace: Path, lang: str) -> None:
        self.outcomes: list[Outcome] = []
        self._catalogue, self._workspace, self._lang = catalogue, workspace, lang
        self._queues: dict[str, deque[tuple[Input, Outcome]]] = {}
        self._seen: set[str] = set()
        self._folders: list[Path] = []
        self._chunks: dict[str, pl.DataFrame] = {}
        self._resolved = cache(Path.resolve)
        self._copies = LocalCopies([])
        self._addresses: list[str] = []
        self._not_found: list[tuple[Outcome, list[str]]] = []

    def take(self, paths: Sequence[Path], kind: str | None) -> None:
        """Find the files and tell their kinds. Those named outright come first, as they are never skipped."""
        reach, self._copies = Reach(paths), LocalCopies(paths)
        for path in sorted(paths, key=Path.is_dir):
            if path.is_dir():
                self._folders.append(path)
                by_products: dict[str, list[Path]] = {}
                for found in files_in(path, self._workspace, reach):
                    if reach.is_link_out(found):
                        source = Source(storable(path.resolve().name / found.relative_to(path)), None, None)
                        self.outcomes.append(Outcome(source, "skipped", warnings=[_LINK_OUT]))
                    elif tool := by_product_of(found, path):
                        by_products.setdefault(tool, []).append(found)
                    else:
                        self._take(Input(found, in_folder=True), path, kind)
                for tool, files in by_products.items():
                    names = listed(dict.fromkeys(storable(file.relative_to(path)) for file in files))
                    source = Source(f"{storable(path.resolve().name)}/ ({len(files):,} more)", None, None)
                    note = f"{tool}'s entity lists, reports, caches and vectors are not needed: {names}"
                    self.outcomes.append(Outcome(source, "skipped", [note]))
            else:
                self._take(Input(path), path.parent, kind)

    def waiting(self, kind: str) -> list[tuple[Input, Outcome]]:
        return list(self._queues.get(kind, ()))

    def read_records(self) -> None:
        """Read the patterns, ontologies, triples and seeds. An ontology's imports join the queue."""
        readers: dict[str, Callable[[Input, Outcome], dict[str, pl.DataFrame]]] = {
            "patterns": self._patterns,
            "ontology": self._ontology,
            "triples": partial(_table, _triples, "assertions"),
            "seeds": partial(_table, read_seeds, "seeds"),
        }
        for kind, read in readers.items():
            while self._queues.get(kind):
                file, outcome = self._queues[kind].popleft()
                # An ontology is read even so, because the files that it imports may have changed.
                if outcome.result == "loaded" or kind == "ontology":
                    with self._skipping(file, outcome, EmptyError):
                        records = read(file, outcome)
                        if outcome.result == "loaded":
                            self._catalogue.add(outcome.source, **records)
        for file, outcome in self.waiting("graph"):
            if outcome.result == "loaded":
                with self._skipping(file, outcome, EmptyError):
                    self.add_graph(outcome, read_graph(file))

    def warn_of_missing_imports(self, stored: Callable[[], Iterable[str]]) -> None:
        """One warning for the whole load. `stored` gives the addresses of the workspace's ontologies."""
        if self._not_found:
            loaded = [*self._addresses, *stored()]
            first = next((o for o, wanted in self._not_found if missing_imports(wanted, loaded)), None)
            summary = missing_imports([a for _, wanted in self._not_found for a in wanted], loaded)
            if first and summary:
                first.warnings.append(summary)

    def add_graph(self, outcome: Outcome, contents: GraphContents) -> None:
        source = outcome.source
        self._chunks[source.source] = contents.chunks
        outcome.notes += contents.notes
        outcome.warnings += contents.warnings
        if outcome.result == "loaded":
            source.format, source.items = contents.format, contents.edges.height
            records = {"assertions": contents.edges, "nodes": contents.nodes}
            self._catalogue.add(source, **{table: rows for table, rows in records.items() if rows.height})

    def index(self, indexer: Indexer, advance: Callable[[float], None]) -> None:
        """Give the documents to the indexer, and take from it what is outdated."""
        damaged = indexer.damaged_sources()
        for file, outcome in self.waiting("corpus"):
            source = outcome.source
            if outcome.result == "unchanged" and source.source not in damaged:
                advance(file.size)
                continue
            outcome.result, file.on_progress, source.items = "loaded", advance, 0
            indexer.drop(source.source)
            with self._skipping(file, outcome, InputError):
                source.format = document_format(file)
                for frame in read_documents(file, source.format, outcome.warnings, self._lang):
                    indexer.add(source.source, frame)
                    source.items += frame.height
                self._catalogue.add(source)
        for file, outcome in self.waiting("graph"):
            name = outcome.source.source
            lacking = name in damaged or name not in self._catalogue.chunks
            if outcome.result == "unchanged" and outcome.source.words and lacking:
                self._chunks[name] = read_graph(file).chunks
        while self._chunks:
            self._index_chunks(indexer, *self._chunks.popitem(), damaged)
        for outcome in self.outcomes:
            kept = self._catalogue.sources.get(outcome.source.source)
            if kept is None or (kept.kind != "corpus" and kept.source not in self._catalogue.chunks):
                indexer.drop(outcome.source.source)

    def _index_chunks(self, indexer: Indexer, name: str, chunks: pl.DataFrame, damaged: set[str]) -> None:
        """Text that is as it was stays in its segments, so that new edges leave the other verdicts fresh."""
        earlier, digest = self._catalogue.chunks.pop(name, None), frame_digest(chunks)
        if chunks.height:
            self._catalogue.chunks[name] = Source(name, None, "graph", None, digest, chunks.height)
            if earlier is None or earlier.digest != digest or name in damaged:
                indexer.drop(name)
                indexer.add(name, chunks.with_columns(cleaned_column(chunks["text"], self._lang)))

    def drop_missing(self) -> None:
        """Remove the sources whose files are gone from the folders that were loaded."""
        taken = {outcome.source.source for outcome in self.outcomes}
        for folder in self._folders:
            for source in self._catalogue.under(folder):
                if source.gone and source.source not in taken:
                    self._catalogue.remove(source.source)
                    self.outcomes.append(Outcome(source, "removed", ["its file is gone"]))

    def _take(self, file: Input, folder: Path, wanted: str | None) -> None:
        if (real := os.path.realpath(file.path)) in self._seen:
            return
        self._seen.add(real)
        inner = file.path.relative_to(folder)
        if known := self._catalogue.at(file.path):
            name, path = known.source, known.path
        else:
            # Links inside the folder stay in the path, so that the source goes when its link does.
            path = storable(self._resolved(folder) / inner)
            name = self._catalogue.name_for(file, len(inner.parts) + file.in_folder)
        outcome = Outcome(Source(name, path, None))
        self.outcomes.append(outcome)
        earlier = self._catalogue.sources.get(name)
        expendable = earlier.kind == "corpus" if earlier else is_expendable(file)
        with self._skipping(file, outcome, InputError if expendable else EmptyError):
            digest = file.digest
            if earlier and earlier.digest == digest and wanted in (None, earlier.kind):
                earlier.path = path
                outcome.source, outcome.result = earlier, "unchanged"
            else:
                outcome.source.digest = digest
                outcome.source.kind = chosen_kind(file, wanted, earlier.kind if earlier else None)
            self._queues.setdefault(str(outcome.source.kind), deque()).append((file, outcome))

    @contextmanager
    def _skipping(self, file: Input, outcome: Outcome, forgiven: type[InputError]) -> Iterator[None]:
        """Let a file in a folder fail alone, with a `forgiven` error. What it brought before goes with it."""
        try:
            yield
        except (forgiven, OtherKindError) as error:
            if not file.in_folder:
                raise
            outcome.result, outcome.source.items = "skipped", None
            outcome.warnings = [str(error).removeprefix(str(file.path)).lstrip(":, ")]
            if not isinstance(error, OtherKindError):
                self._catalogue.remove(outcome.source.source)
        file.forget()

    def _patterns(self, file: Input, outcome: Outcome) -> dict[str, pl.DataFrame]:
        content = file.text()
        outcome.source.format, outcome.source.items = "toml", check_language_file(content, str(file.path))
        meant = tomllib.loads(content).get("language", self._lang)
        if meant.lower().partition("-")[0] != self._lang:
            outcome.warnings.append(
                f"it is for {meant!r}, so it has no effect in this {self._lang!r} workspace"
            )
        return {"patterns": pl.DataFrame({"content": [content]})}

    def _ontology(self, file: Input, outcome: Outcome) -> dict[str, pl.DataFrame]:
        syntax = sniff(file.head) or SUFFIXES.get(file.suffix, "turtle")
        ontology = read_ontology(file.path, file.content(MAX_ONTOLOGY), syntax, self._copies)
        outcome.source.format, outcome.source.items = ontology.format, ontology.concepts
        outcome.warnings += ontology.warnings
        self._addresses += ontology.addresses
        if ontology.not_found:
            self._not_found.append((outcome, ontology.not_found))
        for path in ontology.imports:
            self._take(Input(path), path.parent, "ontology")
        original = {"format": [ontology.format], "base": [ontology.base], "content": [ontology.original]}
        return {"statements": ontology.statements, "originals": pl.DataFrame(original)}


def _triples(file: Input) -> Table:
    table = read_triples(file)
    return replace(table, rows=with_ids_marked(table.rows))


def _table(
    read: Callable[[Input], Table], into: str, file: Input, outcome: Outcome
) -> dict[str, pl.DataFrame]:
    table = read(file)
    outcome.source.format, outcome.source.items = table.format, table.rows.height
    outcome.notes += table.notes
    return {into: table.rows}
