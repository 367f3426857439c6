"""Bringing sources in, and taking them out."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, cast

import polars as pl

from kg.corpus.language import shipped_languages
from kg.errors import InputError, NotFoundError, require_choice, without_login
from kg.jobs.judge import load_judgments
from kg.jobs.server_sources import is_address
from kg.jobs.thesaurus import load_wordnet
from kg.model import STATUSES, Schema
from kg.settings import GraphQueries
from kg.state import Change, State

if TYPE_CHECKING:
    from kg.jobs.catalogue import Catalogue, Source
    from kg.jobs.intake import Intake, Outcome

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
) -> pl.DataFrame:
    """Load files, folders and Neo4j graphs in one commit, and return a row for each source.

    A file's `kind` is told from its content unless given. The first load sets the workspace's `lang`.
    `result` is `loaded`, `unchanged`, `skipped` or `removed`, and `items` counts concepts, rows, seeds
    or documents. For the kind `wordnet` the path is optional, and `relations` also brings its triples.
    `edges` and `text` are Cypher queries, for a Neo4j graph whose layout is not evident.
    """
    from kg.jobs.catalogue import Source
    from kg.jobs.intake import Outcome
    from kg.loaders.inputs import Input
    from kg.loaders.kinds import KINDS, kind_of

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
    sheets = not servers and lang is None
    if sheets and all(p.is_file() and (kind or kind_of(Input(p))) == "judgments" for p in found):
        # The log of judgments has its own lock, so sheets need not wait for a running job.
        outcomes = [Outcome(Source(path.name, str(path), "judgments")) for path in found]
        for path in found:
            _check_sheet(path)
    else:
        outcomes = _load_sources(state, found, servers, kind, lang)
    for path, sheet in _sheets(outcomes).items():
        sheet.items = load_judgments(state, path)
    return _report(outcomes)


def unload(state: State, *sources: str | os.PathLike[str]) -> pl.DataFrame:
    """Remove what sources brought, and return their rows. Give a source's name, its file or its folder.

    An edge stays while another source asserts it, and judgments always stay.
    """
    from kg.jobs.catalogue import Catalogue, named_sources
    from kg.jobs.intake import Outcome

    with state.writing() as change:
        catalogue = Catalogue(change)
        found = {
            source.source: source
            for name in sources
            for source in named_sources(catalogue.sources, os.fspath(name))
        }
        with state.indexing(change) as indexer:
            for name in found:
                catalogue.remove(name)
                indexer.drop(name)
        catalogue.save()
    return _report([Outcome(source, "removed") for source in found.values()])


def status(state: State) -> pl.DataFrame:
    """A row for each source, with its `kind`, `format`, `items`, `words` and `path`."""
    tables = [state.store.snapshot().read("sources"), state.local.snapshot().read("corpus_sources")]
    tables[1] = tables[1].filter(kind="corpus")  # a graph with text is in both
    columns = ["source", "kind", "format", "items", "words", "path"]
    return pl.concat(table.select(columns).sort("source") for table in tables)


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
    state: State, paths: list[Path], servers: dict[str, GraphQueries], kind: str | None, lang: str | None
) -> "list[Outcome]":
    from kg.jobs.catalogue import Catalogue
    from kg.jobs.intake import Intake
    from kg.jobs.server_intake import take_server

    with state.writing() as change:
        _set_language(state, change, lang)
        catalogue = Catalogue(change)
        intake = Intake(catalogue, state.path, change.graph.meta["lang"])
        for address, queries in servers.items():
            take_server(state, change, catalogue, intake, address, queries)
        with state.reporter.task("Reading", None):
            intake.take(paths, kind)
            intake.drop_missing()
            intake.read_records()
            for path in _sheets(intake.outcomes):
                _check_sheet(path)
            unnamed, waiting = catalogue.save()
            intake.warn_of_missing_imports(
                lambda: change.graph.read("statements").filter(predicate="kind", object="metadata")["subject"]
            )
        _index(state, change, catalogue, intake)
        _note_what_is_lacking(change, intake.outcomes, waiting)
        _warn_of(state, intake.outcomes)
        if all(outcome.result == "skipped" for outcome in intake.outcomes):
            raise InputError(f"Nothing in {', '.join(map(str, paths))} can be loaded.")
    if unnamed:
        state.reporter.warn(
            f"Concepts with no name in the language {state.view().lang!r} give no triples and are never "
            f"searched for: {', '.join(unnamed[:3])}{f' and {len(unnamed) - 3:,} more' * (len(unnamed) > 3)}."
        )
    return intake.outcomes


def _wordnet_source(state: State, folders: list[Path], lang: str | None, relations: bool) -> "Source":
    from kg.jobs.catalogue import Catalogue

    if len(folders) > 1:
        raise InputError("--as wordnet takes one folder, or none.")
    with state.writing() as change:
        _set_language(state, change, lang)
        load_wordnet(state, change, folders[0] if folders else None, relations)
        return Catalogue(change).sources["wordnet"]


def _set_language(state: State, change: Change, lang: str | None) -> None:
    current = change.graph.meta.setdefault("lang", "en")
    if lang is None:
        return
    if not (tag := re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z\d]+)*", lang.strip().lower())):
        raise InputError(f"{lang!r} is no language code. Give one such as en or pt.")
    settled = change.graph.read("sources").height + change.local.read("corpus_sources").height
    if settled and tag[1] != current:
        raise InputError(
            f"This workspace's language is {current!r}, and it can have only one. "
            f"Use another --workspace for {tag[1]!r}, or unload every source first."
        )
    change.graph.meta["lang"] = tag[1]
    if not settled and tag[1] not in shipped_languages():
        state.reporter.warn(f"kg ships no patterns for {tag[1]!r}. Load a pattern file before you validate.")


def _index(state: State, change: Change, catalogue: "Catalogue", intake: "Intake") -> None:
    size = sum(file.size for file, _ in intake.waiting("corpus"))
    with state.reporter.task("Indexing", size) as advance, state.indexing(change) as indexer:
        intake.index(indexer, advance)
    for source in (*catalogue.sources.values(), *catalogue.chunks.values()):
        if source.kind == "corpus" or source.source in catalogue.chunks:
            source.words = indexer.words[source.source]
    catalogue.save_entries()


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


def _sheets(outcomes: "list[Outcome]") -> "dict[Path, Source]":
    return {Path(str(o.source.path)): o.source for o in outcomes if o.source.kind == "judgments"}


def _check_sheet(path: Path) -> None:
    """Judgments are recorded after the commit, which a bad sheet must prevent."""
    from kg.loaders.inputs import Input
    from kg.loaders.judgments import read_judgments

    read_judgments(Input(path))


def _report(outcomes: "list[Outcome]") -> pl.DataFrame:
    return pl.DataFrame([vars(outcome) | vars(outcome.source) for outcome in outcomes], schema=_REPORT)
