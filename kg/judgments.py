"""What the log of people's judgments means for the graph.

Stores keep the verdict that the scores gave. These functions lay people's decisions over it, so
withdrawing a judgment brings the score's verdict back.
"""

from collections.abc import Callable

import polars as pl

from kg.model import RELATED, RELATED_ID, RELATIONS, STATEMENT
from kg.relations import respelled


def standing(log: pl.DataFrame) -> pl.DataFrame:
    """Each rater's latest entry for each edge, without the withdrawn ones."""
    # "Ana" and "ana" are one person, who has one vote and goes by the spelling first used.
    ordered = log.sort("time", maintain_order=True).with_columns(
        pl.col("rater").first().over(pl.col("rater").str.to_lowercase())
    )
    return ordered.unique(["edge", "rater"], keep="last", maintain_order=True).drop_nulls("value")


def majorities(log: pl.DataFrame) -> pl.DataFrame:
    """`edge` and `judgment`, for the edges on which more than half of the raters agree."""
    return (
        standing(log)
        .group_by("edge", judgment="value")
        .len()
        .filter(2 * pl.col("len") > pl.col("len").sum().over("edge"))
        .drop("len")
    )


def attached(log: pl.DataFrame, triples: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """The log, with each entry on its edge even if it spells the relation otherwise than the graph does."""
    if log["relation"].is_in([*RELATIONS, RELATED]).all():
        return log
    edges = triples().filter(pl.col("subject").is_in(log["subject"].implode())).sort("id")
    edges = edges.select(*STATEMENT, found="id").unique(STATEMENT, keep="first")
    spelled = log.with_columns(respelled(log["relation"], edges["relation"].unique()))
    found = spelled.join(edges, on=STATEMENT, how="left", maintain_order="left")
    moves = found["found"].is_not_null() & (spelled["relation"] != log["relation"])
    moves &= ~log["edge"].is_in(triples()["id"].implode())
    return log.with_columns(
        edge=pl.when(moves).then(found["found"]).otherwise("edge"),
        relation=pl.when(moves).then(found["relation"]).otherwise("relation"),
    )


def judged_triples(triples: pl.DataFrame, log: pl.DataFrame) -> pl.DataFrame:
    """Add `judgment`, and let a majority for 2 or 0 decide `valid`, `status` and `reason`."""

    def decided(column: str, accepted: object, rejected: object) -> pl.Expr:
        judgment = pl.col("judgment")
        return (
            pl.when(judgment == 2).then(pl.lit(accepted)).when(judgment == 0).then(pl.lit(rejected))
        ).otherwise(pl.col(column))

    return triples.join(
        majorities(attached(log, lambda: triples)),
        left_on="id",
        right_on="edge",
        how="left",
        maintain_order="left",
    ).with_columns(
        valid=decided("valid", True, False),
        status=decided("status", "valid", "invalid"),
        reason=decided("reason", "judged correct", "judged incorrect"),
    )


def judged_related(related: pl.DataFrame, log: pl.DataFrame) -> pl.DataFrame:
    """Add `judgment` to a `related` table."""
    votes = majorities(log.filter(pl.col("relation") == RELATED))
    if votes.is_empty():
        return related.with_columns(judgment=pl.lit(None, pl.Int64))
    return (
        related.with_columns(edge=RELATED_ID)
        .join(votes, on="edge", how="left", maintain_order="left")
        .drop("edge")
    )
