"""What kg found in a text goes when the text does, unless the rest of the corpus has it too."""

from collections.abc import Callable

import polars as pl

from kg.corpus.counting import CorpusCounts
from kg.corpus.extraction import statements
from kg.corpus.index import Corpus
from kg.derivation import rebuild, replace_source
from kg.jobs.enrich import SOURCE
from kg.judgments import majorities
from kg.model import term_name
from kg.state import Change, State

_ENDS = ("subject", "object")
_KEYS = ["subject_key", "relation", "object_key"]


def drop_lost_findings(state: State, change: Change, before: Corpus, damaged: set[str]) -> None:
    """Remove the extracted triples, the suggestions and the related terms that rested on lost text alone."""
    graph, view, after = change.graph, state.view(change), state.corpus(change)
    extracted = graph.read("assertions", where={"source": [SOURCE]})
    suggestions, related = graph.read("suggestions"), graph.read("related")
    # Whatever was lost is in the segments that were replaced, which are usually few.
    entries = [
        entry
        for entry in before.catalogue
        if entry not in after.catalogue and not entry["words"].keys() & damaged
    ]
    replaced = Corpus(after.folder, entries, after.language, after.executor, after.workers, after.reporter)
    if not entries:
        return

    def lost(rows: pl.DataFrame, among: Callable[[pl.DataFrame, Corpus], pl.Series]) -> pl.DataFrame:
        rows = rows.filter(among(rows, replaced)) if rows.height else rows
        return rows.filter(~among(rows, after)) if rows.height and after.catalogue else rows

    def keyed(rows: pl.DataFrame, suffix: str = "") -> pl.DataFrame:
        return rows.with_columns(view.keys(rows[end + suffix]).alias(f"{end}_key") for end in _ENDS)

    extracted = keyed(
        extracted.with_columns(term_name(pl.col(end)).alias(f"{end}_name") for end in _ENDS), "_name"
    )
    suggestions = keyed(suggestions)
    names = [
        extracted["subject_name"],
        extracted["object_name"],
        suggestions["subject"],
        related["seed"],
        related["term"],
    ]
    terms = lost(pl.concat(names).unique().to_frame("name"), _mentioned)["name"].implode()
    triples = lost(pl.concat([extracted.select(_KEYS), suggestions.select(_KEYS)]), _stated)

    kept = extracted.join(triples, on=_KEYS, how="anti")
    kept = kept.filter(~pl.any_horizontal(pl.col("subject_name", "object_name").is_in(terms)))
    if kept.height < extracted.height:
        replace_source(graph, SOURCE, "triples", kept)
    unstated = suggestions.join(triples, on=_KEYS, how="semi")["id"].implode()
    accepted = majorities(view.log).filter(judgment=2)["edge"].implode()
    unfounded = (pl.col("id").is_in(unstated) | pl.col("subject").is_in(terms)) & ~pl.col("id").is_in(
        accepted
    )
    if suggestions.filter(unfounded).height:
        graph.put("suggestions", graph.read("suggestions").filter(~unfounded))
    unrelated = pl.any_horizontal(pl.col("seed", "term").is_in(terms))
    if related.filter(unrelated).height:
        graph.put("related", graph.read("related").filter(~unrelated))
        rebuild(graph, only=())


def _stated(triples: pl.DataFrame, corpus: Corpus) -> pl.Series:
    if not corpus.language.precise:
        return pl.repeat(False, triples.height, eager=True)
    stated = statements(corpus).select(*_KEYS, stated=True)
    return triples.join(stated, on=_KEYS, how="left", maintain_order="left")["stated"].fill_null(False)


def _mentioned(terms: pl.DataFrame, corpus: Corpus) -> pl.Series:
    return (
        CorpusCounts(corpus).pair_counts(terms.select(subject="name", object="name"), "document").table["a"]
        > 0
    )
