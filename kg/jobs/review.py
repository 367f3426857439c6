"""What a rater has still to judge."""

from collections.abc import Sequence

import polars as pl

from kg.errors import InputError, NotFoundError, require_choice
from kg.jobs.judge import rater_name, votes
from kg.model import RELATED, STATEMENT, edge_id, identified, name_of, verdict_score
from kg.state import State
from kg.view import Selection

JUDGED = ("triples", "suggestions", "related")
ORDERS = ("random", "uncertain", "best")


def to_judge(
    state: State,
    kind: str = "triples",
    *,
    rater: str | None = None,
    order: str = "random",
    relation: str | None = None,
    seeds: Sequence[str] = (),
) -> pl.DataFrame:
    """The `triples`, `suggestions` or `related` terms that `rater` has not judged, in the order to ask.

    Rows are `subject`, `relation` and `object`. The `random` order is the same for all raters, so their
    samples overlap; `uncertain` puts first the scores nearest to theta, and `best` the highest. Related
    terms come seed by seed (those in `seeds`, if given), with the terms of all methods mixed.
    """
    # These rows name an edge by its three parts, which always stand for the first such edge.
    rows = _waiting(state, kind, rater, order, relation, seeds)
    return rows.filter(~pl.col("id").str.contains("-", literal=True)).drop("id")


def _waiting(
    state: State, kind: str, rater: str | None, order: str, relation: str | None, seeds: Sequence[str] = ()
) -> pl.DataFrame:
    require_choice("order", order, ORDERS)
    view = state.view()
    rows = view.read(require_choice("kind", kind, JUDGED))
    if kind == "related":
        if order != "random":
            raise InputError("Related terms have no theta, so they come only in random order.")
        rows = rows.select(subject="seed", relation=pl.lit(RELATED), object="term").unique()
        names = [name_of(seed) for seed in seeds]
        for name in set(names) - set(rows["subject"]):
            raise NotFoundError(f"{name!r} has no related terms. `kg thesaurus` finds them for each seed.")
        rows = identified(rows.filter(pl.col("subject").is_in(names)) if names else rows, view.lang)
        first = edge_id(pl.col("subject_id"), pl.lit(RELATED), pl.col("subject_id"))
    elif order == "random":
        first = None  # the id is a digest, so as good as random
    elif kind == "suggestions":
        first = -pl.col("score") if order == "best" else (pl.col("score") - 0.5).abs()
    elif rows.height and not rows["theta"].count():
        raise InputError("No triple has a score to be ordered by. Run `kg validate` first.")
    else:
        score = verdict_score(rows)
        distance = -score if order == "best" else (score - pl.col("theta")).abs()
        first = distance / score.max().over("measure").clip(1e-12)
    if relation is not None and kind != "related":
        rows = rows.filter(view.matching(Selection(relation=relation)))
    done = votes(state, rater=rater_name(rater))
    return (
        rows.lazy()
        .sort("id" if first is None else [first, pl.col("id")], nulls_last=True)
        .filter(~pl.col("id").is_in(done["edge"].implode()))
        .select(*STATEMENT, "id")
        .collect()
    )


def review(
    state: State,
    kind: str,
    rater: str,
    order: str = "random",
    relation: str | None = None,
    skip: int = 0,
    size: int = 20,
) -> tuple[pl.DataFrame, int]:
    """The next `size` triples or suggestions of `to_judge`, with their scores, and how many wait."""
    view = state.view()
    waiting = _waiting(state, kind, rater, order, relation)
    rows = waiting.slice(skip, size).select("id")
    if kind == "triples":
        known = view.judged.filter(pl.col("id").is_in(rows["id"].implode()))
        known = known.select(*STATEMENT, "id", "status", "measure", score=verdict_score(known))
    else:
        known = view.graph.read("suggestions").unique("id")
    return rows.join(known, on="id", maintain_order="left"), waiting.height


def review_seed(state: State, rater: str, seed: str | None = None, skip: int = 0) -> tuple[pl.DataFrame, int]:
    """All related terms of `seed` or of the next seed to judge, and how many seeds wait.

    Rows have the rater's `value` and `rank`, and the `methods` that found the term. Their order tells
    nothing of either.
    """
    view = state.view()
    seeds = to_judge(state, "related", rater=rater)["subject"].unique(maintain_order=True)
    chosen = seeds.slice(skip, 1).to_list() if seed is None else [name_of(seed)]
    terms = (
        view.graph.read("related", where={"seed": chosen})
        .sort("rank", "method")
        .group_by(subject="seed", object="term")
        .agg(methods=pl.struct("method", "rank", "score"))
        .with_columns(relation=pl.lit(RELATED))
    )
    if chosen and terms.is_empty():
        raise NotFoundError(f"{seed!r} has no related terms. `kg thesaurus` finds them for each seed.")
    own = votes(state, rater=rater).select("value", "rank", id="edge")
    rows = identified(terms, view.lang).join(own, on="id", how="left").sort("id")
    return rows.select(*STATEMENT, "id", "value", "rank", "methods"), len(seeds)
