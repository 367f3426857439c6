"""The evaluations of Granada, Vieira and Strube de Lima, and the agreement between raters."""

from collections.abc import Callable

import polars as pl

from kg.model import RELATED
from kg.scoring.evaluation.metrics import fleiss_kappa


def related_tables(related: pl.DataFrame, votes: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Compare the methods that listed `related` (seed, term, method) by `votes` (seed, term, value, rank).

    A vote counts for every method that listed its term. `similar` holds the paper's Table 1 as `votes` and
    its Table 2 as `majority`; `ranks` holds its two figures.
    """
    similar = pl.col("value") == 2
    cast = related.select("seed", "term", "method").join(votes, on=["seed", "term"])
    by_seed = (
        cast.group_by("seed", "method", "term")
        .agg(votes=similar.sum(), majority=similar.mean() > 0.5)
        .group_by("seed", "method")
        .agg(pl.len().alias("judged"), pl.sum("votes", "majority"))
    )
    totals = by_seed.group_by("method").agg(pl.len().alias("seeds"), pl.sum("judged", "votes", "majority"))
    precision = (pl.col("majority") / pl.col("judged")).alias("precision")
    ranks = cast.filter(similar).drop_nulls("rank").group_by("method", "rank").len("terms")
    grid = totals.select("method").join(ranks.select("rank").unique(), how="cross")
    return {
        "methods": totals.with_columns(precision).sort("method"),
        "similar": by_seed.with_columns(precision).sort("seed", "method"),
        "ranks": grid.join(ranks, on=["method", "rank"], how="left")
        .fill_null(0)
        .sort("method", "rank")
        .with_columns(cumulative=pl.col("terms").cum_sum().over("method")),
    }


def votes_from_list(
    related: pl.DataFrame, listed: pl.DataFrame, keys: Callable[[pl.Series], pl.Series]
) -> pl.DataFrame:
    """Judge the related terms of the `listed` seeds: similar if listed, in either number, and else not."""
    found, wanted = (
        pairs.with_columns(seed_key=keys(pairs["seed"]), term_key=keys(pairs["term"]))
        for pairs in (related.select("seed", "term").unique(), listed)
    )
    wanted = wanted.select("seed_key", "term_key", "value", "rank").unique(["seed_key", "term_key"])
    return (
        found.join(wanted, on="seed_key", how="semi")
        .join(wanted, on=["seed_key", "term_key"], how="left")
        .with_columns(pl.col("value").fill_null(0))
    )


def agreement(votes: pl.DataFrame) -> pl.DataFrame:
    """Fleiss' kappa over the triples, and over the related terms, that several raters judged."""
    shared = votes.filter(pl.len().over("edge") > 1).with_columns(
        judged=pl.when(pl.col("relation") == RELATED).then(pl.lit("related")).otherwise(pl.lit("triples"))
    )
    rows = []
    for (judged,), group in shared.sort("judged").group_by("judged", maintain_order=True):
        counts = group.group_by("edge").agg((pl.col("value") == v).sum().alias(str(v)) for v in range(3))
        kappa = fleiss_kappa(counts.drop("edge").to_numpy())
        rows.append((judged, counts.height, group["rater"].n_unique(), kappa))
    schema = {"judged": pl.String, "items": pl.Int64, "raters": pl.Int64, "kappa": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")
