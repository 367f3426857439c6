"""Scoring triples, and giving their verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace

import polars as pl

from kg.corpus.counts import DEFINITIONS
from kg.errors import InputError
from kg.jobs.count_sources import Service, count_source, offered_by
from kg.jobs.parse import Choice, chosen_models
from kg.jobs.rescoring import Rescoring
from kg.judgments import judged_triples
from kg.model import STATUSES
from kg.progress import Reporter
from kg.scoring.fit.hierarchies import RELATIONS as AUDITED
from kg.scoring.measure import Batch, Measure, Options
from kg.scoring.measures import MEASURES, default_measure, measures_named
from kg.scoring.measures.confidence import CONFIDENCE
from kg.scoring.measures.entailment import READER_FAILED, Entailment
from kg.scoring.measures.fit import FIT
from kg.scoring.verdicts import STRICT, Validation
from kg.state import State
from kg.view import Selection


def score(
    state: State,
    *measures: str,
    relations: Sequence[str] = (),
    unit: str = "paragraph",
    split_terms: bool = False,
    counts: str | Service | None = None,
    rescore: bool = False,
) -> pl.DataFrame:
    """Write the values of `measures` (`all` for every one) on the triples, and leave verdicts alone.

    Returns a row for each measure: how many triples have a value, and its mean and maximum.
    """
    with _rescoring(state, counts, rescore) as job:
        usable, selected = offered_by(job.source), job.view.matching(Selection(relation=relations))
        wanted = measures_named(measures, usable) or [default_measure(usable)]
        was_stale = job.triples["stale"].fill_null(False)
        changed = job.adopt(wanted, Options(unit, split_terms))
        missing = pl.any_horizontal(pl.col(measure.name).is_null() for measure in wanted)
        job.score(selected & (missing | pl.col("stale")), wanted)
        # A verdict stays stale until `validate` has looked at the new values.
        waiting = pl.col("status").is_not_null() & (was_stale | pl.col("measure").is_in(changed))
        job.triples = job.triples.with_columns(stale=pl.col("stale") | waiting)
    _advise(job, wanted, state.reporter)
    values = job.triples.filter(selected).select(measure.name for measure in wanted)
    return pl.DataFrame(
        [(v.name, v.count(), v.null_count(), v.mean(), v.max()) for v in values],
        {
            "measure": pl.String,
            "scored": pl.Int64,
            "unscored": pl.Int64,
            "mean": pl.Float64,
            "max": pl.Float64,
        },
        orient="row",
    )


def validate(
    state: State,
    measure: str | None = None,
    theta: float | None = None,
    *,
    thetas: Mapping[str, float] | None = None,
    relations: Sequence[str] = (),
    strict: bool | None = None,
    unit: str | None = None,
    split_terms: bool | None = None,
    counts: str | Service | None = None,
    rescore: bool = False,
    encoder: Choice = None,
    reader: str | None = None,
) -> pl.DataFrame:
    """Score what is missing or stale, and call each triple `valid`, `invalid` or `unknown`.

    A triple is valid when `measure` is above `theta`, or above its relation's entry in `thetas`.
    `strict` is the paper's two-way rule. Without a `measure`, what is not given is as it was last time;
    with nothing given, each relation is checked as it last was.
    `encoder` is a folder with a copy of the audit's sentence encoder, or "default"; it is remembered.
    `reader` is the URL of a language model, which is sent the passages to read in place of kg's own model.
    Returns the number of each verdict by relation.
    """
    with _rescoring(state, counts, rescore) as job:
        if encoder is not None:
            job.change.local.meta["thesaurus"] = chosen_models(state, encoder=encoder)
        rule = job.view.validation(
            offered_by(job.source), measure, theta, thetas, strict, unit=unit, split_terms=split_terms
        )
        rule = _with_reader(job, rule, reader, named=measure is not None)
        selected = job.view.matching(Selection(relation=relations))
        repeats = not thetas and all(x is None for x in (measure, theta, strict, unit, split_terms, reader))
        others = _rules_of_other_relations(job, rule, job.view.meant(relations), repeats)
        _decide(job, rule, selected & ~pl.col("relation").is_in(list(others)))
        for relation, own in others.items():
            _decide(job, own, selected & (pl.col("relation") == relation))
        chosen, strict, status = rule.measure, rule.strict, pl.col("status")
        job.change.graph.meta["verdicts"] = {
            "measure": chosen.name,
            "theta": rule.theta,
            "thetas": dict(rule.thetas),
            "strict": strict,
            "options": asdict(rule.options),
        }
    _advise(job, [chosen], state.reporter)
    return (
        judged_triples(job.triples.filter(selected), job.view.log)
        .group_by("relation", "measure", "theta")
        .agg(triples=pl.len(), **{name: (status == name).sum() for name in STATUSES})
        .sort(["triples", "relation"], descending=[True, False])
    )


def _decide(job: Rescoring, rule: Validation, selected: pl.Expr) -> None:
    job.adopt([rule.measure], rule.options)
    current = (
        ~pl.col("stale")
        & (pl.col("measure") == rule.measure.name)
        & (pl.col("theta") == rule.limit)
        # A service may answer now where it failed before, and its cache makes asking again free.
        & ((pl.col("status") != "unknown") | pl.lit(not rule.strict and job.local))
        & (pl.lit(rule.strict) | ~pl.col("reason").str.starts_with(STRICT))
        & ~pl.col("reason").str.starts_with(READER_FAILED)
    )
    rows, scores = job.score(selected & ~current.fill_null(False), [rule.measure])
    if len(rows):
        job.update(rows, rule.verdicts(job.triples[rows], scores[rule.measure.name]))


def _rules_of_other_relations(
    job: Rescoring, rule: Validation, named: list[str], repeats: bool
) -> dict[str, Validation]:
    """New settings for `named` relations leave the others their own, for a run that `repeats` them."""
    meta = job.change.graph.meta
    kept = meta.pop("other_verdicts", {})
    if not repeats:
        last, checked = meta.get("verdicts"), job.triples.drop_nulls("status")["relation"].unique().sort()
        kept = {name: kept.get(name, last) for name in checked if name not in named} if named and last else {}
    if kept:
        meta["other_verdicts"] = kept
    rules = {}
    for relation, own in kept.items() if repeats else ():
        measure, options = MEASURES[own["measure"]], Options.among(own["options"])
        if offered_by(job.source)(measure) and options.reader is None:
            options = rule.options if measure is rule.measure else options  # a measure has one set of values
            rules[relation] = Validation(measure, own["theta"], own["thetas"], own["strict"], options)
    return rules


def _with_reader(job: Rescoring, rule: Validation, reader: str | None, named: bool) -> Validation:
    """Note in this folder, and not in the graph that others may share, that text may go to `reader`."""
    if reader is None:
        if rule.options.reader is None:
            job.change.local.meta.pop("readers", None)
        return rule
    from kg.scoring.entailment.chat import reader_address

    if not isinstance(rule.measure, Entailment):
        if named:
            raise InputError("--reader goes with the measures confidence and entailment.")
        rule = Validation(CONFIDENCE, CONFIDENCE.theta)
    job.change.local.meta["readers"] = [address := reader_address(reader)]
    return replace(rule, options=replace(rule.options, reader=address))


def assess(
    state: State,
    triples: pl.DataFrame,
    measures: Sequence[str] = (),
    theta: float | None = None,
    *,
    unit: str | None = None,
    split_terms: bool | None = None,
    counts: str | Service | None = None,
) -> pl.DataFrame:
    """Score a frame of `subject`, `relation` and `object` texts, and store nothing.

    A `document` column says where to seek each one's evidence. Without `measures`, the last `validate` is
    followed. Returns the rows in order, as names, with `id`, a column for each measure, and the first
    measure's verdict.
    """
    view = state.view()
    named = view.named(triples)
    given = pl.lit(None, pl.String)
    if "document" in named:
        given = pl.lit(named["document"].cast(pl.String).str.strip_chars().replace("", None))
    with count_source(state, counts) as source:
        usable = offered_by(source)
        wanted = measures_named(measures, usable)
        first = wanted[0].name if wanted else None
        rule = view.validation(usable, first, theta, unit=unit, split_terms=split_terms)
        sought = named if "documents" in named else named.with_columns(documents=_listed(given))
        batch = Batch(sought, source, view, state.resources())
        scores = {measure.name: batch.scores(measure, rule.options) for measure in wanted or [rule.measure]}
    return (
        named.drop("subject_id", "object_id", "subject_text", "object_text")
        .with_columns(table["value"].alias(name) for name, table in scores.items())
        .with_columns(rule.verdicts(named, scores[rule.measure.name]))
        .with_columns(pl.col("document").fill_null(given))
    )


def _listed(document: pl.Expr) -> pl.Expr:
    return pl.when(document.is_not_null()).then(pl.concat_list(document))


@contextmanager
def _rescoring(state: State, counts: str | Service | None, rescore: bool) -> Iterator[Rescoring]:
    if state.store.snapshot().read("triples", ["id"]).is_empty():
        raise InputError(
            f"There are no triples in {state.path}. Start with `kg load ontology.owl`, or `kg demo`."
        )
    with state.writing() as change, count_source(state, counts, change) as source:
        job = Rescoring(state, change, source, rescore)
        yield job
        job.commit()


def _advise(job: Rescoring, measures: Sequence[Measure], reporter: Reporter) -> None:
    """Say what can be done with no corpus, unless an audit of the axioms was all that was needed."""
    if job.source.name != DEFINITIONS or list(measures) == [FIT]:
        return
    stated = job.triples["axioms"].list.len().fill_null(0) > 0
    auditable = (stated & job.triples["relation"].is_in(AUDITED)).any()
    audited = auditable and all(measure in (CONFIDENCE, FIT) for measure in measures)
    if audited and stated.all():
        return
    steps = {
        "kg load FOLDER_OF_DOCUMENTS": "add your own text, then validate again",
        "kg validate --measure webp --counts wikipedia": "or send the terms to Wikipedia's search",
    }
    if auditable and not audited:
        steps = {
            "kg validate --measure confidence": "audit the ontology's axioms, which needs no text"
        } | steps
    others = " besides the axioms" if audited else ""
    reporter.warn(
        "There is no corpus, so the only text was the ontologies' own definitions and comments. "
        f"That can confirm very few triples{others}, and most will be unknown. For real evidence:"
        + "".join(f"\n  {command:47}{purpose}" for command, purpose in steps.items())
    )
