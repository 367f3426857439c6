"""What a rater has still to judge, and what has been judged."""

from collections.abc import Sequence

import polars as pl

from kg.errors import InputError, NotFoundError, require_choice
from kg.jobs.judge import rater_name, votes
from kg.judgments import majorities, standing
from kg.model import RELATED, STATEMENT, edge_id, identified, name_of, verdict_score
from kg.state import State
from kg.view import Selection

JUDGED = ("triples", "suggestions", "related")
ORDERS = ("random", "uncertain", "best", "worst")
_TURN = ("turn", "id")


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
    samples overlap; `uncertain` puts first the scores nearest to theta, `best` the highest and `worst`
    the lowest. Related terms come seed by seed (those in `seeds`, if given), with all methods' terms mixed.
    """
    # These rows name an edge by its three parts, which always stand for the first such edge.
    rows = _selected(state, kind, rater, order, Selection(relation=relation), seeds)
    first = ~pl.col("id").str.contains("-", literal=True)
    return rows.filter(pl.col("value").is_null(), first).sort(_TURN).select(STATEMENT).collect()


def _selected(
    state: State,
    kind: str,
    rater: str | None,
    order: str,
    selection: Selection,
    seeds: Sequence[str] = (),
    start: str | None = None,
) -> pl.LazyFrame:
    """All that is selected, and the row `start` in any case, with the rater's `value` and `own_rank`.

    The rows are unsorted, since a page needs only the first few by `_TURN`.
    """
    require_choice("order", order, ORDERS)
    view = state.view()
    rows = view.judged if require_choice("kind", kind, JUDGED) == "triples" else view.read(kind)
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
        first = pl.lit(0.0)  # the id decides, which is a digest and so as good as random
    elif kind != "suggestions" and rows.height and not rows["theta"].count():
        raise InputError("No triple has a score to be ordered by. Run `kg validate` first.")
    else:
        suggested = kind == "suggestions"
        score = pl.col("score") if suggested else verdict_score(rows)
        doubt = (score - (0.5 if suggested else pl.col("theta"))).abs()
        first = {"best": -score, "worst": score, "uncertain": doubt}[order]
        if not suggested and rows["measure"].drop_nulls().n_unique() > 1:
            first /= score.max().over("measure").clip(1e-12)
        first = first.fill_null(float("inf"))
    kept = pl.lit(True) if kind == "related" else view.matching(selection)
    own = votes(state, rater=rater_name(rater)).select("value", own_rank="rank", id="edge")
    return (
        rows.lazy()
        .with_columns(turn=first)
        .filter(kept | pl.col("id").eq_missing(start))
        .join(own.lazy(), on="id", how="left")
    )


def review(
    state: State,
    kind: str,
    rater: str,
    order: str = "random",
    relation: str | None = None,
    skip: int = 0,
    size: int = 20,
    *,
    selection: Selection | None = None,
    start: str | None = None,
) -> tuple[pl.DataFrame, int]:
    """The next `size` triples or suggestions of `to_judge`, with their scores, and how many wait.

    `selection` narrows the triples. With the id `start`, the rows begin at that one, which has the rater's
    `value` if it is judged already.
    """
    view, selection = state.view(), (selection or Selection()).but(relation=relation)
    if kind != "triples":
        selection = Selection(relation=selection.relation)
    selected = _selected(state, kind, rater, order, selection, start=start).select(*_TURN, "value").collect()
    rows = selected.lazy().filter(pl.col("value").is_null() | pl.col("id").eq_missing(start))
    for turn in selected.filter(pl.col("id").eq_missing(start))["turn"]:
        rows = rows.filter((pl.col("turn") > turn) | ((pl.col("turn") == turn) & (pl.col("id") >= start)))
    batch = rows.sort(_TURN).slice(skip, size).drop("turn").collect()
    if kind == "triples":
        known = view.judged.filter(pl.col("id").is_in(batch["id"].implode()))
        known = known.select(
            *STATEMENT, "id", "claim", "status", "stale", "measure", score=verdict_score(known)
        )
    else:
        known = view.graph.read("suggestions").unique("id")
    return view.spelled(batch.join(known, on="id", maintain_order="left")), selected["value"].null_count()


def review_seed(
    state: State, rater: str, seed: str | None = None, skip: int = 0, after: str | None = None
) -> tuple[pl.DataFrame, int]:
    """All related terms of `seed` or of the next seed that waits, and how many seeds wait.

    A seed waits until its terms are judged and the similar ones ranked. The next one is the first, or the
    one that follows `after`, going round. Rows have the rater's `value` and `rank`, and the `methods` that
    found the term. Their order tells nothing of either.
    """
    similar = pl.col("value") == 2
    unranked = (similar.sum() > 1) & (similar & pl.col("own_rank").is_null()).any()
    rows = _selected(state, "related", rater, "random", Selection()).sort(_TURN).collect()
    seeds = rows.group_by("subject", maintain_order=True).agg(waits=pl.col("value").has_nulls() | unranked)
    at = None if after is None else seeds["subject"].index_of(name_of(after))
    others = seeds if at is None else pl.concat([seeds.slice(at + 1), seeds.head(at)])
    chosen = others.filter("waits")["subject"].slice(skip, 1).to_list() if seed is None else [name_of(seed)]
    terms = (
        state.view()
        .graph.read("related", where={"seed": chosen})
        .sort("rank", "method")
        .group_by(subject="seed", object="term")
        .agg(methods=pl.struct("method", "rank", "score"))
    )
    if chosen and terms.is_empty():
        raise NotFoundError(f"{seed!r} has no related terms. `kg thesaurus` finds them for each seed.")
    rows = rows.join(terms, on=["subject", "object"]).sort("id")
    return rows.select(*STATEMENT, "id", "value", "methods", rank="own_rank"), int(seeds["waits"].sum())


def judged(
    state: State, rater: str | None = None, *, disputed: bool = False, search: str | None = None
) -> pl.DataFrame:
    """A row for each statement that `rater` or anyone has judged, the one first judged last.

    `votes` has each `rater`'s `value` and `rank`, `disputed` tells whether the values differ, and
    `judgment` is the majority's. `disputed=True` keeps only such rows, and `search` is part of a term.
    """
    view = state.view()
    # By the first entry, so that a row stays where it is when its answer is changed.
    first = view.log.group_by("edge").agg(pl.col("time").min())
    rows = (
        standing(view.log)
        .group_by("edge")
        .agg(
            pl.col(STATEMENT).first(),
            votes=pl.struct("rater", "value", "rank"),
            disputed=pl.col("value").n_unique() > 1,
        )
        .filter(view.matching(Selection(search=search)), pl.col("disputed") | (not disputed))
    )
    if rater is not None:
        rows = rows.join(votes(state, rater=rater), on="edge", how="semi")
    return (
        view.spelled(rows)
        .join(first, on="edge")
        .join(majorities(view.log), on="edge", how="left")
        .sort("time", "edge", descending=True)
        .rename({"edge": "id"})
    )
