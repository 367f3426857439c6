"""Weighing the places of a short list of terms, with the audit of axioms and the reader."""

import polars as pl

from kg.corpus.extraction import sentences_of
from kg.corpus.index import Corpus
from kg.corpus.term_usage import usage_of
from kg.jobs.export_plan import individuals_of
from kg.known_terms import hierarchy_of
from kg.scoring.entailment.readers import BuiltInReader, Question, Readings
from kg.scoring.fit.hierarchies import Hierarchies
from kg.scoring.fit.likeness import Encode
from kg.scoring.placement.audited import audited_parents
from kg.scoring.placement.findings import PAIR, Hierarchy, Offered
from kg.scoring.placement.proposals import TRIPLE
from kg.scoring.placement.signals import parent_signals, stated_places
from kg.state import State
from kg.view import View

QUOTE = ("evidence", "document", "place")

_GENERA = 4  # of the labels in a term's definition, those that are read as its parent


def classes_of(view: View) -> Hierarchy:
    return hierarchy_of(view, individuals_of(view.read("statements")).to_list())


def described(corpus: Corpus, terms: pl.DataFrame) -> pl.DataFrame:
    """`key`, `name` and `text`, with the singular `label`, and a `definition` with its whereabouts."""
    terms = terms.select("key", "name", "text")
    unplaced = terms.select("text").with_columns(
        parent=pl.lit(None, pl.String), document=pl.lit(None, pl.String)
    )
    return terms.hstack(usage_of(corpus, unplaced).rename({"singular": "label"}))


def quotes(corpus: Corpus, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with the `QUOTE` in place of their `segment` and `sentence`."""
    parts = [
        corpus.segments[number].whereabouts(part["sentence"].to_numpy()).with_columns(part["index"])
        for (number,), part in rows.with_row_index().group_by("segment")
    ]
    empty = pl.DataFrame(schema={"index": pl.UInt32, "source": pl.String, "place": pl.String})
    found = pl.concat([empty, *parts], how="diagonal").sort("index")
    return rows.drop("segment", "sentence").with_columns(
        evidence=sentences_of(corpus, rows), document=found["source"], place=found["place"]
    )


def passages_of(state: State, hierarchy: Hierarchy, offered: Offered, terms: pl.DataFrame) -> pl.DataFrame:
    """For the `described` terms, each `TRIPLE` that a pattern or the definition may state, with its `QUOTE`.

    `read` is the chance that it does. The reader knows only English; elsewhere a pattern is trusted.
    """
    corpus, labels = state.corpus(), hierarchy.labels
    stated = stated_places(hierarchy, offered).filter(pl.col("relation").is_in(["is_a", "part_of"]))
    rows = quotes(corpus, stated.join(terms, on="key", how="semi"))
    if corpus.language.code != "en" or terms.is_empty():
        return rows.with_columns(read=1.0)
    named = pl.col("definition").str.to_lowercase().str.replace_all(r"\W+", " ")
    genera = (
        terms.drop_nulls("definition")
        .with_columns(named=named.str.extract_many((" " + labels["name"]).implode(), overlapping=True))
        .explode("named")
        .join(labels.select("uri", named=" " + pl.col("name")), on="named", maintain_order="left_right")
        .unique(PAIR, keep="first", maintain_order=True)
        .group_by("key")
        .head(_GENERA)
        .select(*PAIR, "document", "place", evidence="definition", relation=pl.lit("is_a"), support=1)
    )
    rows = pl.concat([rows, genera], how="diagonal_relaxed").join(terms.select("key", "label"), on="key")
    rows = rows.join(labels.select("uri", object="label").unique(), on="uri")
    reader = BuiltInReader(state.executor, state.jobs)
    questions = [
        Question(row[-1], reader.claim(*row))
        for row in rows["label", "relation", "object", "evidence"].rows()
    ]
    answers = Readings(reader, state.resources().cache, state.reporter).of(questions, "Reading the evidence")
    read = pl.Series([answers[question].stated for question in questions], dtype=pl.Float64)
    rows = rows.with_columns(read=read).drop("label", "object")
    return rows.sort("read", "support", "evidence", descending=True).unique(TRIPLE, keep="first")


def parents_weighed(
    view: View,
    hierarchy: Hierarchy,
    offered: Offered,
    terms: pl.DataFrame,
    passages: pl.DataFrame,
    encode: Encode | None,
) -> pl.DataFrame:
    """The `parent_signals` of the `described` terms."""
    others = [passages.filter(relation="is_a").select(*PAIR, "read")]
    if encode is not None:
        others.append(audited_parents(Hierarchies.loaded(view), terms, view.language, encode))
    return parent_signals(hierarchy, offered, terms["key"], others)
