"""Listing triples and concepts. These serve many small questions from several threads at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from kg.errors import KgError
from kg.jobs.explain import concord, evidence
from kg.jobs.load import counts
from kg.judgments import standing
from kg.model import STATEMENT, measure_columns, name_of
from kg.scoring.measures import MEASURES
from kg.scoring.thesaurus import METHODS
from kg.state import State
from kg.view import Selection

_SHOWN = 100


def triples(
    state: State,
    *,
    status: str | None = None,
    relations: Sequence[str] = (),
    source: str | None = None,
    measure: str | None = None,
    theta: float | None = None,
) -> pl.DataFrame:
    """The triples with their scores and verdicts, people's judgments applied.

    With `measure` they come best first, and with `theta` only those above it. Invalid ones come worst first.
    """
    view = state.view()
    state.warn_if_stale()
    if status is not None and "verdicts" not in view.graph.meta:
        state.reporter.warn("No triple has been validated yet. Run `kg validate`.")
    return view.triples(Selection(status, relations, source, measure=measure, theta=theta))


def overview(state: State) -> dict[str, Any]:
    """`counts`, and the relations, sources, measures and raters that there are to choose from."""
    view = state.view()
    graph, last = view.graph, view.graph.meta.get("verdicts")
    measures = [name for name in measure_columns(view.judged) if name in MEASURES]
    return {
        **counts(state).row(0, named=True),
        "workspace": state.path.parent.name if state.path.name == ".kg" else state.path.name,
        "has_text": bool(state.corpus().catalogue),
        "suggestions": graph.read("suggestions", ["id"]).height,
        "relations": view.relations,
        "sources": view.judged["sources"].explode().drop_nulls().unique().sort().to_list(),
        "measure": last and last["measure"],
        "thetas": {name: view.stored_validation(name, None).theta for name in measures},
        "methods": METHODS,
        "raters": dict(standing(view.log).group_by("rater").len().sort("rater").iter_rows()),
    }


def concepts(state: State, *, parent: str | None = None, search: str | None = None) -> pl.DataFrame:
    """The concepts that match `search`, or those right below the IRI `parent`, or else the roots."""
    tree = state.view().tree
    return tree.search(search) if search else tree.children(parent)


def concept(state: State, asked: str) -> dict[str, Any]:
    """What the graph holds on the concept with this IRI or label, or else on the bare term.

    `name` is the term that stands for it. `children` and `triples` stop at 100, and have a `_total`.
    """
    view, name = state.view(), name_of(asked)
    concepts = view.read("concepts")
    uri = asked if asked in concepts["uri"] else view.labels.filter(name=name)["uri"].first()
    labels = view.labels.filter(pl.col("uri").eq_missing(uri))
    names = labels.filter(lang=state.view().lang)["name"].to_list() or [name]
    found = concepts.filter(pl.col("uri").eq_missing(uri)).to_dicts() or [{"uri": None, "label": name}]
    # An axiom between concepts belongs to them, and not to another concept with the same label.
    axiom = (pl.col("axioms").list.len() > 0) & pl.lit(uri is not None)
    starts, ends = (
        pl.when(axiom & pl.col(f"{end}_key").is_not_null())
        .then(pl.col(f"{end}_key").eq_missing(uri))
        .otherwise(pl.col(end).is_in(names))
        for end in ("subject", "object")
    )
    triples = view.judged.filter(starts | ends).sort(~starts, *STATEMENT)
    children = view.tree.children(str(uri))
    return {
        **found[0],
        "name": names[0],
        "names": names,
        "has_related": names[0] in view.graph.read("related")["seed"],
        "labels": labels.select("name", "text", "lang", "kind", "scope"),
        "path": view.tree.path(str(uri)),
        "parents": view.tree.parents(str(uri)),
        "children": children.head(_SHOWN),
        "children_total": children.height,
        "triples": triples.head(_SHOWN),
        "triples_total": triples.height,
    }


def find_triples(
    state: State,
    selection: Selection,
    measure: str | None = None,
    theta: float | None = None,
    sort: str | None = None,
) -> pl.DataFrame:
    """The rows of `triples` for a `kg.Selection`. The other arguments take the place of its own."""
    return state.view().triples(
        _with(selection, measure=measure, theta=theta, sort=sort or selection.sort or "name")
    )


def _with(selection: Selection, **given: Any) -> Selection:
    return replace(selection, **{name: value for name, value in given.items() if value is not None})


def histogram(
    state: State, selection: Selection, measure: str | None = None, theta: float | None = None
) -> dict[str, Any]:
    """What passes `at` this theta or the relations' own, and at about a hundred `steps` across the scores."""
    from kg.scoring.evaluation.histogram import selections, theta_steps

    view, selection = state.view(), _with(selection, measure=measure, theta=theta)
    rule = view.stored_validation(selection.measure, selection.theta)
    triples = view.judged.filter(view.matching(selection)).with_columns(limit=rule.limit)
    scores, judgments, limits = triples[rule.measure.name], triples["judgment"], triples["limit"]
    at = limits[0] if limits.n_unique() == 1 else rule.theta
    passing = selections(scores - limits, judgments, [0.0]).with_columns(theta=at)
    return {
        "measure": rule.measure.name,
        "triples": triples.height,
        "scored": scores.count(),
        "judged": judgments.is_in([0, 2]).sum(),
        "at": passing.row(0, named=True),
        "steps": selections(scores, judgments, theta_steps(scores, at)),
    }


def warm_up(state: State) -> None:
    """Load what the first look-ups would wait for. A failure is left for them to report."""
    with suppress(KgError):
        concepts(state, search="a")
        for statement in state.view().judged.select(STATEMENT).head(1).rows():
            evidence(state, *statement)
            concord(state, statement[0], 1)
