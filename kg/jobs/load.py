"""Bringing sources in, and taking them out."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

import polars as pl

from kg.errors import InputError, NotFoundError, require_choice, without_login
from kg.jobs.server_sources import is_address
from kg.jobs.thesaurus import load_wordnet
from kg.model import STATUSES, TABLES, Schema
from kg.settings import GraphQueries
from kg.state import Change, State

if TYPE_CHECKING:
    from kg.jobs.catalogue import Catalogue, Source
    from kg.jobs.intake import Outcome
    from kg.jobs.sheets import Sheets
    from kg.jobs.text_intake import TextIntake

_REPORT: Schema = {
    **dict.fromkeys(("source", "kind", "format", "result"), pl.String()),
    **dict.fromkeys(("items", "words"), pl.Int64()),
    **dict.fromkeys(("notes", "warnings"), pl.List(pl.String)),
}
_MAX_WARNINGS = 20


def load(
    state: State,
    *paths: str | os.PathLike[str],
    kind: str | None = None,
    lang: str | None = None,
    relations: bool = False,
    edges: str | None = None,
    text: str | None = None,
    rater: str | None = None,
) -> pl.DataFrame:
    """Load files, folders and Neo4j graphs in one commit, and return a row for each source.

    A file's `kind` is told from its content unless given. `lang` is by default that of the first documents.
    `result` is `loaded`, `unchanged`, `skipped` or `removed`, and `items` counts concepts, rows, seeds
    or documents. For the kind `wordnet` the path is optional, and `relations` also brings its triples.
    `edges` and `text` are Cypher queries, for a Neo4j graph whose layout is not evident. `rater` is who
    gave the answers in a sheet whose rows name nobody.
    """
    from kg.jobs.catalogue import Source
    from kg.jobs.intake import Outcome
    from kg.jobs.register import Register
    from kg.loaders.inputs import Input, storable
    from kg.loaders.judgments import is_sheet
    from kg.loaders.kinds import KINDS, kind_of
    from kg.locations import real

    kind = kind and require_choice("kind", kind.lower(), KINDS)
    found = [_existing(path) for path in paths if not is_address(path)]
    queries = cast(GraphQueries, {k: q for k, q in (("edges", edges), ("text", text)) if q is not None})
    servers = {str(path): queries for path in paths if is_address(path)}
    if queries and len(servers) != 1:
        raise InputError("--edges and --text go with one Neo4j address, such as bolt://localhost:7687.")
    if servers and kind == "wordnet":
        raise InputError("--as wordnet takes one folder, or none.")
    if kind == "wordnet":
        return _report([Outcome(_wordnet_source(state, found, lang, relations))])
    if relations:
        raise InputError("--relations goes with --as wordnet.")
    if not paths:
        raise InputError("Name a file or folder to load.")
    register = Register(state)

    def only_answers(path: Path) -> bool:
        if not path.is_file() or kind:
            return path.is_file() and kind == "judgments"
        return is_sheet(Input(path)) if register.sheet_at(real(path)) else kind_of(Input(path)) == "judgments"

    if not servers and lang is None and all(map(only_answers, found)):
        # The log of judgments has its own lock, so sheets need not wait for a running job.
        files = {real(path): path for path in found}.values()
        outcomes = [Outcome(Source(storable(path.name), storable(path), "judgments")) for path in files]
        sheets = _read_sheets(state, None, outcomes, rater)
        _warn_of(state, outcomes)
    else:
        outcomes, sheets = _load_sources(state, found, servers, kind, lang, rater)
    if sheets:
        sheets.record()
    return _report(outcomes)


def unload(state: State, *sources: str | os.PathLike[str]) -> pl.DataFrame:
    """Remove what sources brought, and return their rows. Give a source's name, its file or its folder.

    An edge stays while another source asserts it, and judgments always stay.
    """
    from kg.jobs.catalogue import Catalogue, named_sources
    from kg.jobs.intake import Outcome

    with state.writing() as change:
        catalogue = Catalogue(state, change)
        found = {
            source.source: source
            for name in sources
            for source in named_sources(catalogue.sources, os.fspath(name))
        }
        for name in found:
            catalogue.remove(name)
        outcomes = [Outcome(source, "removed") for source in found.values()] + _orphans(catalogue)
        catalogue.save()
        with _indexing(state, change, catalogue) as texts:
            texts.finish()
    return _report(outcomes)


def status(state: State) -> pl.DataFrame:
    """A row for each source: its `kind`, `format`, `items`, `words` and `path`, and whether it is `gone`."""
    from kg.jobs.catalogue import stored_sources

    sources = sorted(stored_sources(state), key=lambda source: (source.kind == "corpus", source.source))
    columns = {
        name: TABLES["sources"][name] for name in ("source", "kind", "format", "items", "words", "path")
    }
    rows = [vars(source) | {"gone": source.gone} for source in sources]
    return pl.DataFrame(rows, schema={**columns, "gone": pl.Boolean()})


def counts(state: State) -> pl.DataFrame:
    """One row: the language, what the graph and the corpus hold, the verdicts, and the stale scores."""
    view, corpus = state.view(), state.local.snapshot().read("corpus_sources")
    graph = view.graph
    return view.judged.select(
        lang=pl.lit(state.view().lang),
        concepts=graph.read("concepts", ["uri"]).height,
        seeds=graph.read("seeds").height,
        triples=pl.len(),
        **{status: (pl.col("status") == status).sum() for status in STATUSES},
        unchecked=pl.col("status").null_count(),
        stale=pl.col("stale").sum(),
        related=graph.read("related", ["rank"]).height,
        documents=pl.lit(corpus["items"].sum()),
        words=pl.lit(corpus["words"].sum()),
    )


def _load_sources(
    state: State,
    paths: list[Path],
    servers: dict[str, GraphQueries],
    kind: str | None,
    lang: str | None,
    rater: str | None,
) -> "tuple[list[Outcome], Sheets | None]":
    from kg.jobs.catalogue import Catalogue
    from kg.jobs.intake import Intake
    from kg.jobs.language_choice import follow_documents, follow_labels, set_language
    from kg.jobs.register import Register
    from kg.jobs.server_intake import take_server

    with state.writing() as change:
        set_language(state, change, lang)
        catalogue = Catalogue(state, change)
        intake = Intake(catalogue, state.path, Register(state))
        for address, queries in servers.items():
            take_server(state, change, catalogue, intake, address, queries)
        with state.reporter.task("Reading", None):
            intake.take(paths, kind)
            intake.drop_missing()
            documents = [file for file, outcome in intake.waiting("corpus") if outcome.result == "loaded"]
            switched = lang is None and follow_documents(state, change, documents, [])
            intake.read_records(change.graph.meta["lang"])
            if lang is None and not documents:
                chunks = [rows["text"] for rows in intake.chunks.values()]
                follow_labels(state, change, catalogue.added("statements"))
                switched = follow_documents(state, change, [], chunks) or switched
            intake.outcomes += _orphans(catalogue)
            unnamed, waiting = catalogue.save(anew=switched)
            sheets = _read_sheets(state, change, intake.outcomes, rater)
            intake.warn_of_missing_imports(
                lambda: change.graph.read("statements").filter(predicate="kind", object="metadata")["subject"]
            )
        size = sum(file.size for file, _ in intake.waiting("corpus"))
        with state.reporter.task("Indexing", size) as advance, _indexing(state, change, catalogue) as texts:
            intake.index(texts, advance)
        _note_what_is_lacking(change, intake.outcomes, waiting)
        _warn_of(state, intake.outcomes)
        if all(outcome.result == "skipped" for outcome in intake.outcomes):
            why = "".join([f" {o.source.source}: {note}" for o in intake.outcomes for note in o.notes][:1])
            raise InputError(f"Nothing in {', '.join(map(str, paths))} can be loaded.{why}")
    if unnamed:
        state.reporter.warn(
            f"Concepts with no name in the language {state.view().lang!r} give no triples and are never "
            f"searched for: {', '.join(unnamed[:3])}{f' and {len(unnamed) - 3:,} more' * (len(unnamed) > 3)}."
        )
    return intake.outcomes, sheets


def _wordnet_source(state: State, folders: list[Path], lang: str | None, relations: bool) -> "Source":
    from kg.jobs.catalogue import Catalogue
    from kg.jobs.language_choice import set_language

    if len(folders) > 1:
        raise InputError("--as wordnet takes one folder, or none.")
    with state.writing() as change:
        set_language(state, change, lang)
        load_wordnet(state, change, folders[0] if folders else None, relations)
        return Catalogue(state, change).sources["wordnet"]


@contextmanager
def _indexing(state: State, change: Change, catalogue: "Catalogue") -> "Iterator[TextIntake]":
    from kg.jobs.text_intake import TextIntake

    before, digests = state.corpus(change), set(state.local.snapshot().read("corpus_sources")["digest"])
    with state.indexing(change) as indexer:
        yield (texts := TextIntake(catalogue, before, indexer))
    for source in (*catalogue.sources.values(), *catalogue.chunks.values()):
        if source.kind == "corpus" or source.source in catalogue.chunks:
            source.words = indexer.words[source.source]
    catalogue.save_entries()
    lost, graph = digests - set(change.local.read("corpus_sources")["digest"]), change.graph
    if lost and (
        "extracted" in catalogue.sources or graph.read("suggestions").height + graph.read("related").height
    ):
        from kg.jobs.lost_findings import drop_lost_findings

        drop_lost_findings(state, change, before, texts.damaged)


def _orphans(catalogue: "Catalogue") -> "list[Outcome]":
    from kg.jobs.intake import Outcome

    return [
        Outcome(source, "removed", ["nothing imports it any more"]) for source in catalogue.drop_orphans()
    ]


def _note_what_is_lacking(change: Change, outcomes: "list[Outcome]", waiting: dict[str, int]) -> None:
    """`waiting` counts each source's rows whose ids have no name."""
    wordless = change.local.read("corpus_sources").is_empty()
    for outcome in outcomes:
        source = outcome.source
        if count := waiting.get(source.source):
            outcome.warnings.append(
                f"rows that give no triple yet, because nothing names their ids: {count:,}. "
                "Load the node table or the ontology that has them."
            )
        if wordless and source.format == "neo4j" and outcome.result != "removed":
            outcome.warnings.append(
                "the graph has no text to check its edges against. Load the documents that it was built "
                "from (for LightRAG, kv_store_text_chunks.json), or give --text a query for them."
            )


def _warn_of(state: State, outcomes: "list[Outcome]") -> None:
    warnings = [
        f"{outcome.source.source}{' was skipped' * (outcome.result == 'skipped')}: {warning}"
        for outcome in outcomes
        for warning in outcome.warnings
    ]
    for warning in warnings[:_MAX_WARNINGS]:
        state.reporter.warn(warning)
    if len(warnings) > _MAX_WARNINGS:
        state.reporter.warn(f"and {len(warnings) - _MAX_WARNINGS:,} more; `--format csv` lists them all.")


def _existing(path: str | os.PathLike[str]) -> Path:
    found = Path(path).expanduser()
    shown = without_login(os.fspath(path))
    if re.match(r"(?i)[a-z][\w+]*://", shown):
        raise InputError(f"{shown} is an address, and kg fetches nothing. Download it, then load the file.")
    if not os.fspath(path) or not found.exists():
        raise NotFoundError(f"There is no file or folder {shown!r}.")
    return found


def _read_sheets(
    state: State, change: Change | None, outcomes: "list[Outcome]", rater: str | None
) -> "Sheets | None":
    """Judgments are recorded after the commit, which a bad sheet must prevent."""
    from kg.jobs.sheets import Sheets
    from kg.locations import on_disk

    found = [each for each in outcomes if each.source.kind == "judgments" and each.result != "skipped"]
    if not found and rater is not None:
        raise InputError("--rater goes with a sheet of judgments, and none of these files has answers.")
    if not found:
        return None
    sheets = Sheets(state, state.view(change), rater)
    for outcome in found:
        sheet = sheets.read(on_disk(str(outcome.source.path)))
        outcome.source.items, outcome.notes, outcome.warnings = sheet.answers, sheet.notes, sheet.warnings
    return sheets


def _report(outcomes: "list[Outcome]") -> pl.DataFrame:
    return pl.DataFrame([vars(outcome) | vars(outcome.source) for outcome in outcomes], schema=_REPORT)
