"""Showing the evidence behind a verdict."""

from dataclasses import replace
from typing import Any

import polars as pl

from kg.errors import InputError, NotFoundError
from kg.jobs.count_sources import Service, count_source, local_text, offered_by
from kg.judgments import judged_triples
from kg.model import MAX_TERM_LENGTH, STATEMENT, name_of
from kg.scoring import formulas
from kg.scoring.measure import Batch, Options
from kg.scoring.measures import MEASURES
from kg.scoring.measures.cooccurrence import pairs_of
from kg.scoring.measures.entailment import ENTAILMENT
from kg.scoring.measures.patterns import PatternMeasure, hits_of, patterns_of
from kg.state import State

# The paper's thirteen measures, which are shown beside the one that decides.
_BESIDE = "cocitation lsa_o lsa_t lin pmi sigma webj webo webd webp nws nhits hashits".split()  # noqa: SIM905
_EXAMPLES = 3


def explain(
    state: State,
    subject: str,
    relation: str,
    object: str,
    *,
    measure: str | None = None,
    theta: float | None = None,
    sentences: int = 3,
    counts: str | Service | None = None,
    id: str | None = None,
) -> pl.DataFrame:
    """One row on any triple, stored or not: its verdict now, its scores, and the evidence.

    The verdict follows the last `validate` unless `measure` or `theta` is given. `passages` are the best
    that were read, each with how surely it has the triple `stated`, `denied` or `reversed`. `patterns` lists
    each pattern that joins the terms, with its counts, and `sentences` up to that many examples of each.
    With `confidence`, `readings` lists how the terms may be related, likeliest first. `id` picks one of
    several stored edges with the same three parts.
    """
    from kg.corpus.counting import CorpusCounts
    from kg.scoring.entailment.findings import ROW

    view = state.view()
    named = view.named(pl.DataFrame([(subject, relation, object)], STATEMENT, orient="row"))
    stored = view.graph.read("triples", where={"id": [id or named["id"].item()]})
    with count_source(state, counts) as source:
        usable = offered_by(source)
        # A stored verdict may be from an earlier `validate` than the last, if that was for other relations.
        own = [
            row for row in stored.select("measure", "theta").drop_nulls().rows() if usable(MEASURES[row[0]])
        ]
        rule = view.looking(usable, measure or (own[0][0] if own else None), theta)
        if theta is None and own and own[0][0] == rule.measure.name:
            rule = replace(rule, theta=own[0][1], thetas={})
        batch, chosen = (
            Batch(stored if stored.height else named, source, view, state.resources()),
            rule.measure,
        )
        # From a service, only the measures that cost no more requests.
        local, records = isinstance(source, CorpusCounts), view.graph.meta.get("scores", {})
        beside = [m for m in map(MEASURES.__getitem__, _BESIDE) if local or m.needs == chosen.needs]
        scores = {
            m.name: batch.scores(
                m, Options.among(records[m.name]["settings"]) if m.name in records else rule.options
            )
            for m in MEASURES.values()
            if m is chosen or m in beside
        }
        counted = _counts(batch, sentences)
        # Whatever the measure, the passages are shown.
        if "passages" not in (read := scores[chosen.name]):
            read = batch.scores(ENTAILMENT, Options()) if local else pl.DataFrame(schema=ROW).clear(1)
    verdict = batch.triples.select(*STATEMENT, "id").hstack(rule.verdicts(batch.triples, scores[chosen.name]))
    return (
        view.spelled(judged_triples(verdict, view.log))
        .with_columns(
            *(table["value"].alias(name) for name, table in scores.items()),
            passages=read["passages"].fill_null([]),
            readings=_readings(scores[chosen.name]),
            stored=not stored.is_empty(),
            sources=stored["sources"].explode().drop_nulls().implode(),
        )
        .hstack(counted)
    )


def evidence(state: State, subject: str, relation: str, object: str, id: str | None = None) -> dict[str, Any]:
    """The quick part of `explain`: the stored `triple`, if any, and `sentences` that a pattern matches.

    Where there are none, `sentences` are any that hold both terms, and have no `relation`.
    """
    from kg.corpus.concordance import examples
    from kg.corpus.shared_sentences import shared_sentences

    named = state.view().named(pl.DataFrame([(subject, relation, object)], STATEMENT, orient="row"))
    subject, relation, object, edge = named.select(*STATEMENT, "id").row(0)
    with local_text(state) as corpus:
        patterns = corpus.language.patterns_for([relation])
        readings = pl.DataFrame(
            [(p.relation, p.subject_first) for p in patterns], ["relation", "subject_first"], orient="row"
        )
        found = examples(corpus, subject, object, patterns, _EXAMPLES)
        if found.is_empty():
            found = shared_sentences(corpus, subject, object, _EXAMPLES)
        else:
            found = (
                found.hstack(readings[found["pattern"]])
                .with_columns(pl.col("subject_first") != pl.col("reversed"))
                .sort(pl.col("relation") != relation, "reversed", "pattern", maintain_order=True)
                .drop("pattern")
            )
    stored = state.view().judged.filter(id=id or edge).to_dicts()
    return {"triple": stored[0] if stored else None, "sentences": found}


def concord(state: State, term: str, limit: int | None = None) -> pl.DataFrame:
    """Where a term occurs, singular or plural: `left`, `match`, `right`, `source`, `title` and `place`.

    `place` is the page or the heading, where the document has one. A concept's label or IRI finds the
    concept under all its exact labels.
    """
    from kg.corpus.concordance import concordance

    if not 0 < len(term.strip()) <= MAX_TERM_LENGTH:
        raise InputError(f"A term must have from 1 to {MAX_TERM_LENGTH} characters.")
    with local_text(state) as corpus:
        if not corpus.catalogue:
            raise NotFoundError("There is no text to search. Add documents with `kg load FOLDER`.")
        if names := state.view().wordings.filter(uri=term.strip())["name"].to_list():
            return concordance(corpus.with_wordings({names[0]: names[1:]}), names[0], limit)
        return concordance(corpus, name_of(term), limit)


def _readings(scores: pl.DataFrame) -> pl.Series:
    known = scores["readings"][0] if "readings" in scores and scores["value"].count() else {}
    table = pl.DataFrame([*known.items()], {"reading": pl.String, "probability": pl.Float64}, orient="row")
    return table.drop_nulls().sort("probability", descending=True).to_struct().implode()


def _counts(batch: Batch, each: int) -> pl.DataFrame:
    from kg.corpus.concordance import EXAMPLES, WHEREABOUTS, examples
    from kg.corpus.counting import CorpusCounts

    source, (subject, _, object) = batch.source, batch.statements.row(0)
    texts = pl.Series([pattern.plain for pattern in patterns_of(batch)], dtype=pl.String)
    webp = MEASURES["webp"]
    assert isinstance(webp, PatternMeasure)
    hits = webp.by_pattern(batch).sort(
        ["own", "reversed", "value", "pattern"], descending=[True, False, True, False]
    )
    a, b, ab = formulas.arrays(hits, "a", "b", "ab")
    hits = hits.with_columns(
        pmi_bits=formulas.pmi_bits(a, b, ab, hits_of(batch).n),
        text=texts.gather(hits["pattern"]),
    )
    found = pl.DataFrame(schema=EXAMPLES)
    together = pl.DataFrame(
        schema=dict.fromkeys(("subject_units", "object_units", "shared_units"), pl.Int64)
    ).clear(1)
    if isinstance(source, CorpusCounts):
        if hits.height:
            found = examples(source.corpus, subject, object, patterns_of(batch), each)
        table = pairs_of(batch, "paragraph")[1].table
        together = table.select(subject_units="a", object_units="b", shared_units="ab")
    quoted = hits.join(found, on=["pattern", "reversed"], maintain_order="left_right")
    what = ("relation", pl.col("text").alias("pattern"), "reversed")
    parts = ("before", "first", "between", "second", "after")
    return together.with_columns(
        counts=pl.lit(source.name),
        n=hits_of(batch).n,
        patterns=hits.select(*what, "a", "b", "ab", "pmi_bits", webp="value").to_struct().implode(),
        sentences=quoted.select(*what, pl.concat_str(parts).alias("sentence"), *parts, *WHEREABOUTS)
        .to_struct()
        .implode(),
    )
