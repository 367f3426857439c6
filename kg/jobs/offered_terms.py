"""Gathering the corpus's terms, and all that is known of them, for `suggest` and `synonyms`."""

from collections.abc import Sequence

import polars as pl

from kg.corpus.abbreviations import abbreviations
from kg.corpus.extraction import ENDS, compounds, statements
from kg.corpus.terms import term_keys
from kg.jobs.parse import chosen_models, is_parsed, vocabulary_of
from kg.known_terms import catalogue_forms, keyed
from kg.model import term_name
from kg.scoring.algebra import unit_rows
from kg.scoring.fit.likeness import Encode
from kg.scoring.placement.belonging import coverage
from kg.scoring.placement.findings import Embedded, Hierarchy, Offered
from kg.scoring.placement.scope import surroundings
from kg.state import State
from kg.view import View

_MOST_COMPOUNDS = 10_000
_MOST_TERMS = 40_000
_FEW_WORDS, _HABITUAL = 20_000, 3
_FEW_TERMS = 5000  # up to so many, every term is weighed, even if it occurs once


def offered_terms(
    state: State, view: View, hierarchy: Hierarchy, encode: Encode | None, asked: Sequence[str] = ()
) -> Offered:
    """The `asked` terms, or else the corpus's own."""
    corpus, parsed, labels = state.corpus(), is_parsed(state), hierarchy.labels
    stated = _stated(state, view, labels)
    if asked:
        terms = pl.DataFrame({"text": asked, "mentions": 1, "alone": 1.0})
        terms = keyed(terms.with_columns(name=term_name(pl.col("text"))), "name", view)
    else:
        terms = _candidates(state, view, hierarchy, stated)
    terms = terms.unique("key", keep="first", maintain_order=True)
    remainders = labels.select(key="name").select(hierarchy.remainder)["key"]
    ours, theirs, listed = surroundings(corpus, pl.concat([terms["name"], remainders]), labels["name"])
    theirs = theirs.with_columns(remainder_sentences=ours["sentences"][terms.height :])
    ours, listed = ours.head(terms.height), listed.filter(pl.col("term") < terms.height)
    known = view.keys(view.labels.filter(lang=view.lang)["name"])
    terms = terms.hstack(ours).with_columns(
        term=pl.int_range(pl.len()), known=pl.col("key").is_in(known.implode())
    )
    spaces, names = {}, pl.concat([terms["name"], labels["name"]])
    if encode is not None:
        spaces["meaning"] = unit_rows(encode(names.to_list()).astype("float32"))
    if parsed:
        from kg.scoring.thesaurus.fused import usage_vectors

        vocabulary = vocabulary_of(state, chosen_models(state))
        spaces["usage"] = usage_vectors(vocabulary, vocabulary.find(names))
    return Offered(
        terms,
        labels.hstack(theirs).with_columns(row=pl.int_range(pl.len())),
        stated,
        listed,
        {
            name: Embedded(vectors[: terms.height], vectors[terms.height :])
            for name, vectors in spaces.items()
        },
    )


def _stated(state: State, view: View, labels: pl.DataFrame) -> pl.DataFrame:
    corpus = state.corpus()
    short = abbreviations(corpus).rename({"short": "subject", "long": "object"})
    keys = {f"{end}_key": view.keys(short.select(term_name(pl.col(end)))[end]) for end in ENDS}
    short = short.with_columns(**keys, relation=pl.lit("abbreviates"))
    # A concept that has a long name and this abbreviation need not be what the text means by it.
    spelt_out = labels.filter(pl.col("name") != pl.col("label"))
    short = short.join(spelt_out, left_on="subject_key", right_on="key", how="anti")
    return pl.concat([statements(corpus), short], how="diagonal_relaxed")


def _candidates(state: State, view: View, hierarchy: Hierarchy, stated: pl.DataFrame) -> pl.DataFrame:
    """The parser's noun phrases, then those that a pattern states something of or that narrow a label."""
    corpus, labels = state.corpus(), hierarchy.labels
    # A class is often made up on the spot ("a greedy herb"), so being one does not make a term.
    ends = [(stated, "subject"), (stated.filter(pl.col("relation") != "is_a"), "object")]
    said = pl.concat(rows.select(key=f"{end}_key", text=end, mentions="support") for rows, end in ends)
    forms = catalogue_forms(view).select("key", text="name", mentions=pl.lit(1, pl.Int64))
    said = pl.concat([said, forms])
    terms = (
        said.vstack(compounds(corpus, labels["name"], _MOST_COMPOUNDS))
        .group_by("key")
        .agg(pl.first("text"), pl.sum("mentions"))
        .with_columns(name=term_name(pl.col("text")), alone=pl.lit(None, pl.Float64))
    )
    if is_parsed(state):
        phrases = vocabulary_of(state, chosen_models(state)).phrases()
        terms = keyed(phrases.drop("phrase"), "name", view).select(terms.columns).vstack(terms)
    generic = [*corpus.language.extraction["generic"], *corpus.language.extraction["quantities"]]
    terms = terms.filter(~pl.col("key").is_in(term_keys(generic, corpus.language).implode()))
    terms = terms.unique("key", keep="first", maintain_order=True)
    if corpus.words < _FEW_WORDS and is_parsed(state):
        # The parser takes "sow parsnips" for a noun phrase, and a short text has no counts to outvote it.
        passing = pl.col("key").str.contains(" ") & (pl.col("mentions") < _HABITUAL)
        terms = terms.filter(~passing | pl.col("key").is_in(said["key"].implode()))
    promising = (
        (pl.col("mentions") > 1)
        | pl.col("key").is_in(said["key"].implode())
        | (coverage(terms["key"], labels["key"]) == 1)
    )
    return (
        terms.filter(promising | (pl.len() <= _FEW_TERMS)).sort(-pl.col("mentions"), "key").head(_MOST_TERMS)
    )
