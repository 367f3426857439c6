"""From signs to ranked proposals, each with a probability."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

import polars as pl

from kg.scoring.placement.signals import PAIR, Findings, Hierarchy, signals, stated_places

WEIGHTS = Path(__file__).with_name("weights.json")
"""For each of `Findings.mode`; `python -m benchmarks.enrichment_tuning` fits them."""

PLACES = 3  # proposals for one term
_ASSESSED = 5  # of a term's places, those that the validator reads
_MOST_TERMS = 5000

Assess = Callable[[pl.DataFrame], pl.Series]
"""The confidence of each `subject`, `relation` and `object`."""


def proposals(
    hierarchy: Hierarchy, findings: Findings, assess: Assess, rejected: pl.DataFrame
) -> pl.DataFrame:
    """Each term's best places, other than the `rejected` ones (`key`, `relation`, `uri`), best first.

    Rows have `subject`, `text`, `relation`, `object`, `uri`, `score`, `rank`, and either the `segment` and
    `sentence` that state them or a `reason`.
    """
    weights, triple = json.loads(WEIGHTS.read_text("utf-8"))[findings.mode], [*PAIR, "relation"]
    likely = signals(hierarchy, findings).with_columns(relation=pl.lit("is_a"), confidence=0.0)
    likely = (
        likely.with_columns(score=chance(weights))
        .join(rejected, on=triple, how="anti")
        .sort(-pl.col("score"), *PAIR)
        .filter(pl.int_range(pl.len()).over("key") < _ASSESSED)
    )
    likely = likely.filter(
        pl.col("key").is_in(likely["key"].unique(maintain_order=True).head(_MOST_TERMS).implode())
    )
    stated = stated_places(hierarchy, findings).join(rejected, on=triple, how="anti")
    rows = named(likely.join(stated, on=triple, how="full", coalesce=True), hierarchy, findings)
    rows = rows.with_columns(validity=assess(rows)).with_columns(confidence=log_odds(pl.col("validity")))
    # The model knows only of parents. Any statement stands on its own too, by the rule of succession.
    said = pl.col("validity") * pl.col("support") / (pl.col("support") + 1)
    return (
        rows.with_columns(score=pl.max_horizontal(chance(weights), said).round(4), reason=_reason(rows))
        .sort(-pl.col("score"), *triple)
        .unique(["key", "object"], keep="first", maintain_order=True)
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("key"))
        .filter(pl.col("rank") <= PLACES)
    )


def named(rows: pl.DataFrame, hierarchy: Hierarchy, findings: Findings) -> pl.DataFrame:
    """Add the `subject` and `text` of each `key`, and the `object` that labels each `uri`."""
    return rows.join(findings.terms.select("key", "text", subject="name"), on="key").join(
        hierarchy.labels.select("uri", object="label").unique(), on="uri"
    )


def log_odds(probability: pl.Expr) -> pl.Expr:
    clipped = probability.fill_null(0.5).clip(0.01, 0.99)
    return (clipped / (1 - clipped)).log()


def chance(weights: Mapping[str, float]) -> pl.Expr:
    """A term's places compete with each other, and with its having none: a conditional logit."""
    odds = pl.sum_horizontal((w * pl.col(name) for name, w in weights.items()), ignore_nulls=False).exp()
    return odds / (1 + odds.sum().over("key"))


def _reason(rows: pl.DataFrame) -> pl.Expr:
    like = pl.coalesce(column for column in ("like", "namesake") if column in rows.columns)
    return (
        pl.when(pl.col("narrows") > 0)
        .then(pl.format('Narrows "{}".', "object"))
        .when(like.is_not_null())
        .then(pl.format('Resembles "{}", a kind of {}.', like, "object"))
        .otherwise(pl.format('Resembles "{}".', "object"))
    )
