"""Proposing the concepts and the synonyms that the ontology lacks."""

from typing import TYPE_CHECKING

import polars as pl

from kg.errors import InputError
from kg.jobs.enrich import require_corpus
from kg.jobs.thesaurus import concepts_named, text_encoder
from kg.model import MAX_TERM_LENGTH, TABLES, identified
from kg.state import State
from kg.view import View

if TYPE_CHECKING:
    from kg.scoring.placement.findings import Hierarchy, Offered

TOP = 200
MIN_SCORE = 0.001
MIN_SYNONYM_SCORE = 0.1

_SHOWN = ("subject", "relation", "object", "score", "rank", "evidence", "text", "uri", "id")
_STATED = 0.5  # the reader's least chance for a passage that is quoted
_LIKELY = 0.3  # the least chance of a synonym among a term's places


def suggest(state: State, *terms: str, top: int = TOP, min_score: float = MIN_SCORE) -> pl.DataFrame:
    """Propose up to three places for each term that the ontology lacks, and store the proposals.

    Without `terms`, the `top` terms of the corpus that best fit the ontology's subject are placed. Rows come
    best first: the term's name as `subject`, `relation`, a concept's label as `object`, `score` (a
    probability), `rank` among the term's places, `evidence`, the term's `text`, the concept's `uri`, `id`,
    the evidence's `document` and `place`, and the term's singular `label` and `definition`. What people have
    judged is left out.
    """
    from kg.jobs.offered_terms import offered_terms
    from kg.jobs.placing import QUOTE, classes_of, described, parents_weighed, passages_of
    from kg.known_terms import decided, known_keys
    from kg.scoring.placement import proposals
    from kg.scoring.placement.belonging import belonging_signals

    _check(state, top, min_score)
    if not all(0 < len(term.strip()) <= MAX_TERM_LENGTH for term in terms):
        raise InputError(f"A term must have from 1 to {MAX_TERM_LENGTH} characters.")
    with state.writing() as change:
        view, encode = state.view(change), text_encoder(state)
        hierarchy = classes_of(view)
        judged, known = decided(view, hierarchy), pl.col("key").is_in(known_keys(view).implode())
        offered = offered_terms(state, view, hierarchy, encode, terms)
        if terms or offered.terms.is_empty():
            for text in offered.terms.filter(known)["text"]:
                state.reporter.warn(f"{text!r} is in the ontology already.")
            chosen = offered.terms.filter(~known, pl.col("name").str.contains(r"\w")).select(
                "key", belongs=1.0
            )
        else:
            # A term that has an accepted place, or as many rejected ones as are shown, is done with.
            settled = judged.filter(pl.col("accepted") | (pl.len().over("key") >= proposals.PLACES))
            chosen = proposals.belonging(belonging_signals(hierarchy, offered), offered.mode)
            chosen = (
                chosen.filter(~known).join(settled, on="key", how="anti", maintain_order="left").head(top)
            )
        short = described(state.corpus(), offered.terms.join(chosen, on="key", how="semi").sort("key"))
        passages = passages_of(state, hierarchy, offered, short)
        signs = parents_weighed(view, hierarchy, offered, short, passages, encode)
        concepts = pl.concat([proposals.parents(signs, offered.mode), proposals.said(passages)])
        names, stated = _names(state, view, hierarchy, offered)
        names = names.filter(pl.col("chance") >= _LIKELY).join(judged, on=proposals.TRIPLE, how="anti")
        quoted = pl.concat([passages.filter(pl.col("read") >= _STATED).select(stated.columns), stated])
        rows = proposals.places(chosen, concepts, names).filter(pl.col("score") >= min_score)
        rows = _finished(rows, short.drop(QUOTE[1:]), quoted, hierarchy, judged, "key", view)
        stored = change.graph.read("suggestions")
        if terms:
            stays = ~pl.col("subject").is_in(short["name"].implode())
        else:
            stays = (pl.col("relation") == "synonym") & (pl.col("score") >= min_score)
        change.graph.put("suggestions", _replaced(stored, stays, rows, judged))
    _advise(state, offered)
    return rows.select(*_SHOWN, *QUOTE[1:], "label", "definition")


def synonyms(
    state: State, *concepts: str, top: int = TOP, min_score: float = MIN_SYNONYM_SCORE
) -> pl.DataFrame:
    """Propose the text's other names for the `concepts` (labels or IRIs) or for all, and store them.

    Rows are as those of `suggest` up to `place`, at most `top` in all and three for a concept, with `rank`
    among that concept's. What people have judged is left out.
    """
    from kg.jobs.offered_terms import offered_terms
    from kg.jobs.placing import QUOTE
    from kg.known_terms import decided, hierarchy_of

    _check(state, top, min_score)
    with state.writing() as change:
        view = state.view(change)
        hierarchy = hierarchy_of(view)
        uris = {name: concepts_named(name, view) for name in concepts}
        if unknown := [name for name, found in uris.items() if not found]:
            raise InputError(f"{unknown[0]!r} is no concept's label or IRI.")
        wanted = pl.col("uri").is_in([uri for found in uris.values() for uri in found]) | (not concepts)
        judged, offered = decided(view, hierarchy), offered_terms(state, view, hierarchy, text_encoder(state))
        names, stated = _names(state, view, hierarchy, offered)
        rows = names.rename({"chance": "score"}).filter(wanted, pl.col("score") >= min_score)
        terms = offered.terms.select("key", "name", "text")
        rows = _finished(rows, terms, stated, hierarchy, judged, "uri", view).head(top)
        stays = (pl.col("relation") != "synonym") | ~wanted
        change.graph.put("suggestions", _replaced(change.graph.read("suggestions"), stays, rows, judged))
    _advise(state, offered)
    return rows.select(*_SHOWN, *QUOTE[1:])


def _check(state: State, top: int, min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise InputError(f"min_score must be from 0 to 1, not {min_score}.")
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")
    require_corpus(state)


def _advise(state: State, offered: "Offered") -> None:
    if "usage" not in offered.spaces:
        state.reporter.notice(
            "The corpus is not parsed, so most of its terms are missed. Run `kg thesaurus`."
        )


def _names(
    state: State, view: View, hierarchy: "Hierarchy", offered: "Offered"
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `proposals.synonyms`, and the quotations for those that the text states."""
    from kg.jobs.placing import quotes
    from kg.known_terms import catalogue_forms
    from kg.scoring.placement import proposals
    from kg.scoring.placement.signals import stated_places
    from kg.scoring.placement.synonyms import synonym_signals

    used = offered.terms.filter(pl.col("sentences") > 0, ~pl.col("known"))
    plain = catalogue_forms(view).join(used, on="key", how="semi")
    names = proposals.synonyms(synonym_signals(hierarchy, offered, view.language), plain, offered.mode)
    stated = (
        stated_places(hierarchy, offered)
        .filter(pl.col("relation").is_in(["abbreviates", "synonym"]))
        .sort("relation")
        .unique(["key", "uri"], keep="first")
        .select("key", "uri", "segment", "sentence", relation=pl.lit("synonym"))
    )
    return names, quotes(state.corpus(), stated)


def _finished(
    rows: pl.DataFrame,
    terms: pl.DataFrame,
    quoted: pl.DataFrame,
    hierarchy: "Hierarchy",
    judged: pl.DataFrame,
    among: str,
    view: View,
) -> pl.DataFrame:
    """The best open proposals for each term or concept, with their names, evidence and `id`."""
    from kg.scoring.placement.proposals import TRIPLE, ranked

    rows = (
        rows.join(judged, on=TRIPLE, how="anti")
        .join(terms.rename({"name": "subject"}), on="key")
        .join(hierarchy.labels.select("uri", object="label").unique(), on="uri")
        .join(quoted, on=TRIPLE, how="left")
        .with_columns(pl.coalesce("evidence", "reason"))
    )
    return identified(ranked(rows, among), view.lang)


def _replaced(stored: pl.DataFrame, stays: pl.Expr, rows: pl.DataFrame, judged: pl.DataFrame) -> pl.DataFrame:
    # An accepted suggestion stays stored, since an export needs its concept and its written form.
    accepted = pl.col("id").is_in(judged.filter("accepted")["edge"].implode())
    kept = stored.filter(accepted | stays).join(rows, on="id", how="anti", maintain_order="left")
    return pl.concat([kept, rows.select(list(TABLES["suggestions"]))])
