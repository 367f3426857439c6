"""Measuring the scores and the related terms against people's judgments."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kg.errors import InputError
from kg.jobs.judge import judgments, with_edges
from kg.jobs.outputs import Output
from kg.jobs.validate import assess
from kg.model import RELATED
from kg.scoring.measures import MEASURES
from kg.state import State

TABLES = (
    "f1",
    "correlation",
    "recommended",
    "curves",
    "calibration",
    "methods",
    "similar",
    "ranks",
    "agreement",
)


def evaluate(
    state: State,
    gold: str | os.PathLike[str] | None = None,
    measures: Sequence[str] | None = None,
    *,
    precision: float | None = None,
    report: str | os.PathLike[str] | None = None,
    force: bool = False,
    unit: str = "paragraph",
    split_terms: bool = False,
    counts: str | None = None,
) -> dict[str, pl.DataFrame]:
    """Compare the scores and the related terms with a `gold` table, or else with the stored judgments.

    Returns those of the tables named in `TABLES` that the judgments allow. Nothing is stored. `measures`
    are all by default; `precision` (0 to 1) asks for a theta that reaches it; `report` is an HTML file,
    which replaces only kg's own output unless you `force` it.
    """
    from kg.export.report import evaluation_page
    from kg.loaders.inputs import Input
    from kg.loaders.judgments import read_judgments
    from kg.scoring.evaluation.related import agreement
    from kg.scoring.evaluation.triples import sample_of

    if precision is not None and not 0 < precision <= 1:
        raise InputError(f"The wanted precision is a share, such as 0.95, not {precision:g}.")
    file = None if gold is None else Path(gold).expanduser()
    target = None if report is None else Output(state, report, force, (file,) if file else ())
    if file is None:
        votes = judgments(state).with_columns(kind=pl.lit(None, pl.String))
    else:
        votes = with_edges(state.view(), read_judgments(Input(file)))
    if votes.is_empty():
        raise InputError(
            f"{file} holds no judgments."
            if file
            else "Nothing is judged yet. Run `kg judge`, or give a gold file."
        )
    of_terms = pl.col("relation") == RELATED
    tables = {
        **_evaluate_related(state, votes.filter(of_terms)),
        "agreement": agreement(votes.drop_nulls("rater").unique(["edge", "rater"], keep="last")),
    }
    if (sample := sample_of(votes.filter(~of_terms))).height:
        scored = assess(state, sample, measures or ["all"], unit=unit, split_terms=split_terms, counts=counts)
        tables |= _evaluate_triples(state, scored, precision)
    tables = {name: tables[name] for name in TABLES if name in tables and tables[name].height}
    if not tables:
        raise InputError("No judged term is among the related terms. Run `kg thesaurus` first.")
    if target is not None:
        page = evaluation_page(tables, file.name if file else "the stored judgments")
        target.write(page.encode())
    return tables


def _evaluate_triples(state: State, scored: pl.DataFrame, precision: float | None) -> dict[str, pl.DataFrame]:
    from kg.scoring.evaluation.triples import doubts, triple_tables

    thetas = {name: MEASURES[name].theta for name in scored.columns if name in MEASURES}
    if not any(scored[name].count() for name in thetas):
        raise InputError(
            "No judged triple has both its terms in the text. Add documents with `kg load FOLDER`."
        )
    tables = triple_tables(scored, thetas, precision)
    for doubt, relations in doubts(scored, tables["f1"]).items():
        state.reporter.warn(f"For {', '.join(relations[:10])}: {doubt}.")
    return tables


def _evaluate_related(state: State, votes: pl.DataFrame) -> dict[str, pl.DataFrame]:
    from kg.scoring.evaluation.related import related_tables, votes_from_list

    related = state.store.snapshot().read("related")
    if votes.is_empty() or related.is_empty():
        return {}
    votes = votes.rename({"subject": "seed", "object": "term"})
    if (votes["kind"] == "listed").any():
        votes = votes_from_list(related, votes, state.view().keys)
    return related_tables(related, votes.select("seed", "term", "value", "rank"))
