"""What the log of people's judgments means for the graph.

Stores keep the verdict that the scores gave. These functions lay people's decisions over it, so
withdrawing a judgment brings the score's verdict back.
"""

from collections.abc import Callable

import polars as pl

from kg.model import RELATED, RELATED_ID, edge_id, node_name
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


def followed(log: pl.DataFrame, judged: pl.DataFrame) -> pl.DataFrame:
    """The log, with each entry where its concepts are now. `judged` is the table of `kg.judged_concepts`."""
    if judged.is_empty():
        return log
    return log.update(judged.select("id", "edge", "subject", "object"), on="id", maintain_order="left")


def attached(log: pl.DataFrame, triples: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """The log, with each entry on its edge even if it spells the triple otherwise than the graph does.

    An entry on no edge may have another spelling of the relation, or "mg" where the graph has only "Mg".
    """
    strays = log.with_row_index().filter(pl.col("relation") != RELATED)
    if (
        strays.is_empty()
        or (strays := strays.join(triples(), left_on="edge", right_on="id", how="anti")).is_empty()
    ):
        return log
    subject, object = pl.col("subject"), pl.col("object")
    edges = triples().filter(subject.str.to_lowercase().is_in(strays["subject"].str.to_lowercase().implode()))
    meant = edges.sort("id").select(edge="id", relation="relation", x=subject, y=object)
    meant = pl.concat([meant, meant.with_columns(x=node_name(pl.col("x")), y=node_name(pl.col("y")))])
    strays = strays.select(
        "index", respelled(strays["relation"], edges["relation"].unique()), x=subject, y=object
    )
    moved = strays.join(meant.unique(["x", "relation", "y"], keep="first"), on=["x", "relation", "y"])
    return log.with_row_index().update(moved.select("index", "edge", "relation"), on="index").drop("index")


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
    # An entry for "mg" also serves "Mg", unless that has its own.
    ends = (
        pl.col(f"{end}_id").str.strip_suffix(pl.col(end)) + node_name(pl.col(end)) for end in ("seed", "term")
    )
    plain = edge_id(next(ends), pl.lit(RELATED), next(ends))
    return (
        related.with_columns(edge=RELATED_ID)
        .with_columns(pl.when(pl.col("edge").is_in(votes["edge"].implode())).then("edge").otherwise(plain))
        .join(votes, on="edge", how="left", maintain_order="left")
        .drop("edge")
    )
