"""Listing triples and concepts. These serve many small questions from several threads at once."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from kg.errors import KgError
from kg.jobs.explain import concord, evidence
from kg.jobs.grounds import chunk_titles
from kg.jobs.load import counts
from kg.judgments import standing
from kg.model import STATEMENT, measure_columns
from kg.scoring.measures import MEASURES
from kg.scoring.thesaurus import METHODS
from kg.state import State
from kg.view import Selection

_SHOWN = 100
_DOCUMENTS = pl.col("documents", "document")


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
        "tops": {name: MEASURES[name].top for name in measures},
        "has_documents": view.judged.select(pl.any_horizontal(_DOCUMENTS.is_not_null().any())).item(),
        "raters": dict(standing(view.log).group_by("rater").len().sort("rater").iter_rows()),
    }


def revision(state: State) -> dict[str, Any]:
    """`graph` changes with each commit, and `judgments` with each judgment."""
    view = state.view()
    return {"graph": view.token, "judgments": view.log.height}


def documents(state: State, search: str = "") -> pl.DataFrame:
    """Each `document` that triples came from or have their evidence in, with its number of `triples`.

    Chunks go by the title of the document that they were cut from.
    """
    rows = state.view().judged.select("id", name="documents").explode("name").drop_nulls()
    own = state.view().judged.select("id", name="document").drop_nulls()
    return (
        pl.concat([rows, own])
        .join(chunk_titles(state), left_on="name", right_on="chunk", how="left")
        .group_by(document=pl.coalesce("title", "name"))
        .agg(triples=pl.col("id").n_unique())
        .filter(pl.col("document").str.to_lowercase().str.contains(search.lower(), literal=True))
        .sort("triples", "document", descending=[True, False])
    )


def document_names(state: State, document: str) -> list[str]:
    """What `Selection.documents` needs for a name or a title: itself, and the ids of its chunks."""
    return [document, *chunk_titles(state).filter(title=document)["chunk"]]


def concepts(state: State, *, parent: str | None = None, search: str | None = None) -> pl.DataFrame:
    """The concepts that match `search`, or those right below the IRI `parent`, or else the roots."""
    tree = state.view().tree
    return tree.search(search) if search else tree.children(parent)


def concept(state: State, asked: str) -> dict[str, Any]:
    """What the graph holds on the concept with this IRI or label, or else on the bare term.

    `name` is the term that stands for it. `children` and `triples` stop at 100, and have a `_total`.
    """
    view = state.view()
    uri, names = view.meaning(asked)
    labels = view.labels.filter(pl.col("uri").eq_missing(uri))
    found = view.read("concepts").filter(pl.col("uri").eq_missing(uri)).to_dicts()
    found = found or [{"uri": None, "label": names[0]}]
    starts, ends = view.ends_at(asked)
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
    selection = selection.but(measure=measure, theta=theta, sort=sort or selection.sort or "name")
    return state.view().triples(selection)


def count_triples(state: State, selection: Selection) -> int:
    """How many rows `find_triples` has with no limit."""
    return state.view().count(selection)


def warm_up(state: State) -> None:
    """Load what the first look-ups would wait for. A failure is left for them to report."""
    with suppress(KgError):
        concepts(state, search="a")
        for statement in state.view().judged.select(STATEMENT).head(1).rows():
            evidence(state, *statement)
            concord(state, statement[0], 1)
