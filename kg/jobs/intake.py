"""One `kg load`: from paths to sources, with a report on each file."""

import tomllib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import polars as pl

from kg.corpus.language import check_language_file
from kg.errors import InputError
from kg.jobs.catalogue import Catalogue, Source
from kg.jobs.register import Register
from kg.jobs.successors import Moves, is_namesake, is_next_version, moves, record_parts
from kg.jobs.text_intake import TextIntake
from kg.loaders.graphs.contents import GraphContents, listed
from kg.loaders.graphs.files import read_graph
from kg.loaders.graphs.output_folders import by_product_of
from kg.loaders.identifiers import with_ids_marked
from kg.loaders.inputs import MB, EmptyError, Input, files_in, storable
from kg.loaders.judgments import is_listing, is_sheet
from kg.loaders.kinds import OtherKindError, chosen_kind, is_expendable
from kg.loaders.ontology import SUFFIXES, LocalCopies, missing_imports, read_ontology, sniff
from kg.loaders.reach import Reach
from kg.loaders.seeds import read_seeds
from kg.loaders.tables import Table
from kg.loaders.triples import read_triples
from kg.locations import real

MAX_ONTOLOGY = 2048 * MB
_MOST_COMPARED = 20  # sources whose files are gone, for each new table or ontology
_LINK_OUT = "it is a link that leads out of the folders that you named. To load it, name it too."
_OWN_EXPORT = "kg wrote it. To load it all the same, name it alone."


@dataclass
class Outcome:
    """What became of one file: `loaded`, `unchanged`, `skipped` or `removed`."""

    source: Source
    result: str = "loaded"
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    former: Source | None = None
    """The source that the file was, under another name."""


class Intake:
    def __init__(self, catalogue: Catalogue, workspace: Path, register: Register) -> None:
        self.outcomes: list[Outcome] = []
        self.chunks: dict[str, pl.DataFrame] = {}
        """The text that graphs bring, by source."""
        self._catalogue, self._workspace, self._register = catalogue, workspace, register
        self._moves, self._alone, self._lang = Moves(), False, ""
        self._absent = [
            s for s in catalogue.sources.values() if s.kind != "corpus" and s.path and (s.gone or not s.ours)
        ]
        self._queues: dict[str, deque[tuple[Input, Outcome]]] = {}
        self._seen: dict[str, Outcome] = {}
        self._folders: list[Path] = []
        self._resolved = cache(Path.resolve)
        self._copies = LocalCopies([])
        self._addresses: list[str] = []
        self._not_found: list[tuple[Outcome, list[str]]] = []

    def take(self, paths: Sequence[Path], kind: str | None) -> None:
        """Find the files and tell their kinds. Those named outright come first, as they are never skipped."""
        reach, self._copies = Reach(paths), LocalCopies(paths)
        found_in: list[tuple[Input, Path]] = []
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
                        found_in.append((Input(found, in_folder=True), path))
                for tool, files in by_products.items():
                    names = listed(dict.fromkeys(storable(file.relative_to(path)) for file in files))
                    source = Source(f"{storable(path.resolve().name)}/ ({len(files):,} more)", None, None)
                    note = f"{tool}'s entity lists, reports, caches and vectors are not needed: {names}"
                    self.outcomes.append(Outcome(source, "skipped", [note]))
            else:
                found_in.append((Input(path), path.parent))
        self._alone = len(paths) == 1 or kind is not None
        places = [(file, folder, real(file.path)) for file, folder in found_in]
        if self._catalogue.sources:
            new = {place: file for file, _, place in places if not self._catalogue.at(place)}
            self._moves = moves(new, self._catalogue.sources.values())
        for file, folder, place in places:
            self._take(file, folder, place, kind).source.importers = None

    def waiting(self, kind: str) -> list[tuple[Input, Outcome]]:
        return list(self._queues.get(kind, ()))

    def read_records(self, lang: str) -> None:
        """Read the patterns, ontologies, triples and seeds. An ontology's imports join the queue."""
        self._lang = lang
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
                            self._add(outcome, records)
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
        self.chunks[source.source] = contents.chunks
        outcome.notes += contents.notes
        outcome.warnings += contents.warnings
        if outcome.result == "loaded":
            source.format, source.items = contents.format, contents.edges.height
            records = {"assertions": contents.assertions_of(source.source), "nodes": contents.nodes}
            self._add(outcome, {table: rows for table, rows in records.items() if rows.height})

    def index(self, texts: TextIntake, advance: Callable[[float], None]) -> None:
        """Give the documents to the indexer, and take from it what is outdated."""
        for file, outcome in self.waiting("corpus"):
            if outcome.result == "unchanged" and outcome.source.source not in texts.damaged:
                advance(file.size)
                continue
            outcome.result = "loaded"
            with self._skipping(file, outcome, InputError):
                texts.read(file, outcome.source, outcome.warnings, advance)
                self._succeed(outcome.former, outcome)
        for file, outcome in self.waiting("graph"):
            name = outcome.source.source
            lacking = name in texts.damaged or name not in self._catalogue.chunks
            if outcome.result == "unchanged" and outcome.source.words and lacking:
                self.chunks[name] = read_graph(file).chunks
        while self.chunks:
            texts.add_chunks(*self.chunks.popitem())
        outcomes = {outcome.source.source: outcome for outcome in self.outcomes}
        for old, new in texts.next_versions():
            self._succeed(old, outcomes[new.source])
        texts.finish()
        for outcome in self.outcomes:
            if outcome.result == "loaded" and outcome.source.copy_of:
                outcome.notes.append(f"it is a copy of {outcome.source.copy_of}, so its text counts once")

    def drop_missing(self) -> None:
        """Remove the sources whose files are gone from the folders that were loaded."""
        taken = {each.source for o in self.outcomes for each in (o.source, o.former) if each}
        for folder in self._folders:
            moved = [
                name for name, path in self._moves.deleted.items() if Path(path).is_relative_to(real(folder))
            ]
            for source in (
                *self._catalogue.under(folder),
                *filter(None, map(self._catalogue.sources.get, moved)),
            ):
                if source.source not in taken and source.gone:
                    taken.add(source.source)
                    self._catalogue.remove(source.source)
                    self.outcomes.append(Outcome(source, "removed", ["its file is gone"]))

    def _take(self, file: Input, folder: Path, place: str, wanted: str | None) -> Outcome:
        if place in self._seen:
            return self._seen[place]
        catalogue, inner = self._catalogue, file.path.relative_to(folder)
        earlier = catalogue.at(place)
        # Links inside the folder stay in the path, so that the source goes when its link does.
        path = str(earlier.path) if earlier else storable(self._resolved(folder) / inner)
        if earlier or ((earlier := self._moves.sources.get(place)) and not earlier.ours):
            name = earlier.source
        else:
            name = catalogue.name_for(file, len(inner.parts) + file.in_folder, earlier)
        stays = earlier is not None and earlier.source == name
        source = Source(name, None, None, importers=earlier.importers if earlier else [])
        outcome = self._seen[place] = Outcome(source, former=None if stays else earlier)
        self.outcomes.append(outcome)
        catalogue.claim(source, path)
        expendable = earlier.kind == "corpus" if earlier else is_expendable(file)
        with self._skipping(file, outcome, InputError if expendable else EmptyError):
            source.digest = file.digest
            if earlier and stays and earlier.digest == source.digest and wanted in (None, earlier.kind):
                catalogue.claim(earlier, path)
                outcome.source, outcome.result = earlier, "unchanged"
            elif not (kind := self._kind(file, place, wanted, earlier)):
                outcome.result, outcome.notes = "skipped", [_OWN_EXPORT]
                return outcome
            else:
                source.kind = kind
            self._queues.setdefault(str(outcome.source.kind), deque()).append((file, outcome))
        return outcome

    def _kind(self, file: Input, place: str, wanted: str | None, earlier: Source | None) -> str | None:
        """None for kg's own export, which would bring back what was rejected since, unless it has answers."""
        register, swept = self._register, file.in_folder and not earlier
        if swept and register.untouched(place, file.digest):
            return None
        if not (earlier or self._alone) and register.exported(file.digest):  # as by `kg load *`
            return None
        if wanted is None and register.sheet_at(place) and is_sheet(file):
            return "judgments"
        kind = chosen_kind(file, wanted, earlier.kind if earlier else None)
        if not swept or kind == "judgments":
            return kind
        return (
            None
            if register.exported_to(place) or (kind in ("triples", "graph") and is_listing(file))
            else kind
        )

    def _add(self, outcome: Outcome, records: dict[str, pl.DataFrame]) -> None:
        source, stored = outcome.source, self._catalogue.sources
        if records and source.path and not outcome.former and source.source not in stored:
            outcome.former = self._earlier_version(source, next(iter(records.values())))
        self._catalogue.add(source, **records)
        self._succeed(outcome.former, outcome)

    def _earlier_version(self, source: Source, rows: pl.DataFrame) -> Source | None:
        """The source whose file is gone, and that said much the same."""
        namesakes = [old for old in self._absent if is_namesake(old, source.path)]
        others = [old for old in self._absent[:_MOST_COMPARED] if old.ours and old not in namesakes]
        for old in (*namesakes[:_MOST_COMPARED], *others):
            namesake, here = is_namesake(old, source.path), self._catalogue.sources.get(old.source) is old
            if not here or old.kind != source.kind or (old.ours and not old.gone):  # it may be in this load
                continue
            if is_next_version(record_parts(self._catalogue.records(old)), record_parts(rows), namesake):
                if old.ours:
                    return old
                raise InputError(
                    f"{source.path} looks like another version of {old.source}, which a different workspace "
                    f"loaded to this server. To replace that, first run `kg unload {old.source}`. "
                    "To keep both, rename your file."
                )
        return None

    def _succeed(self, old: Source | None, outcome: Outcome) -> None:
        if old:
            self._catalogue.succeed(old, outcome.source)
            outcome.notes.append(f"it takes the place of {old.source}, whose file is gone")

    @contextmanager
    def _skipping(self, file: Input, outcome: Outcome, forgiven: type[InputError]) -> Iterator[None]:
        """Let a file in a folder fail alone, with a `forgiven` error. A document keeps its earlier text."""
        try:
            yield
        except (forgiven, OtherKindError) as error:
            if not file.in_folder:
                raise
            name = outcome.source.source
            earlier, warning = self._catalogue.sources.get(name), str(error).removeprefix(str(file.path))
            outcome.result, outcome.warnings = "skipped", [warning.lstrip(":, ")]
            outcome.source = replace(outcome.source, items=None)
            if earlier and earlier.kind != "corpus" and isinstance(error, EmptyError):
                self._catalogue.remove(name)
                outcome.result = "removed"
            elif earlier and not isinstance(error, OtherKindError):
                outcome.warnings[0] += f" Its earlier text stays, until `kg unload {name}`."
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
        name = outcome.source.source
        for source in self._catalogue.sources.values():
            if source.importers and name in source.importers:
                source.importers.remove(name)
        for path in ontology.imports:
            imported = self._take(Input(path), path.parent, real(path), "ontology").source
            if imported.importers is not None:
                imported.importers.append(name)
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
