"""From signs to ranked proposals, each with a probability."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

import polars as pl

from kg.scoring.placement.signals import PAIR, Findings, Hierarchy, signals, stated_places

WEIGHTS = Path(__file__).with_name("weights.json")
"""For each `Findings.mode`, those of a `place` and of a `term`. `benchmarks.enrichment_tuning` fits them."""

PLACES = 3  # proposals for one term
_ASSESSED = 4  # of a term's parents, those that the validator reads
_MOST_TERMS = 10_000
_ALIKE = 0.1  # the least score in the thesaurus of a synonym that no sentence states
_TRIPLE = [*PAIR, "relation"]

Weights = Mapping[str, float]


def proposals(
    hierarchy: Hierarchy,
    findings: Findings,
    confidence: Callable[[pl.DataFrame], pl.Series],
    decided: pl.DataFrame,
    min_score: float,
) -> pl.DataFrame:
    """Each term's best places, other than the `decided` ones (`key`, `relation`, `uri`), best first.

    Rows have `subject`, `text`, `relation`, `object`, `uri`, `score`, `rank` and a `reason`, and the
    `segment` and `sentence` that state them, if any do. `confidence` scores a frame of triples.
    """
    weights = json.loads(WEIGHTS.read_text("utf-8"))[findings.mode]
    signs = signals(hierarchy, findings).with_columns(relation=pl.lit("is_a"), confidence=0.0)
    # The validator is the costly part, so it reads only what the other signs make likely.
    parents = (
        _scored(signs, weights, findings.asked)
        .join(decided, on=_TRIPLE, how="anti")
        .sort(-pl.col("score"), *PAIR)
        .filter(pl.int_range(pl.len()).over("key") < _ASSESSED, pl.max("score").over("key") >= min_score / 2)
        .filter(pl.col("key").is_in(pl.col("key").unique(maintain_order=True).head(_MOST_TERMS).implode()))
    )
    rows = (
        pl.concat([parents, _synonyms(signs)], how="diagonal")
        .join(stated_places(hierarchy, findings), on=_TRIPLE, how="full", coalesce=True)
        .join(decided, on=_TRIPLE, how="anti")
    )
    rows = named(rows, hierarchy, findings)
    rows = rows.with_columns(validity=confidence(rows)).with_columns(confidence=log_odds(pl.col("validity")))
    # The weights know only of parents. A statement also stands on its own, and so does a likeness.
    grounds = pl.max_horizontal(pl.col("support") / (pl.col("support") + 1), "alike")
    return (
        _scored(rows, weights, findings.asked)
        .with_columns(
            score=pl.max_horizontal("score", pl.col("validity") * grounds).round(4), reason=_reason(rows)
        )
        .filter(pl.col("score") >= min_score)
        .sort(-pl.col("score"), *_TRIPLE)
        .unique(["key", "relation", "object"], keep="first", maintain_order=True)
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


def odds(weights: Weights) -> pl.Expr:
    return pl.sum_horizontal((w * pl.col(name) for name, w in weights.items()), ignore_nulls=False).exp()


def placed(rows: pl.DataFrame, weights: Weights) -> pl.DataFrame:
    """Add each parent's `chance` against the term's others and none, and how well they `fit` in all."""
    total = pl.sum("odds").over("key")
    return rows.with_columns(odds=odds(weights)).with_columns(
        chance=pl.col("odds") / (1 + total), fit=total.log()
    )


def _scored(rows: pl.DataFrame, weights: Mapping[str, Weights], asked: bool) -> pl.DataFrame:
    """The `score` is the chance that the term belongs in the ontology, and there."""
    belongs = 1 if asked else 1 - 1 / (1 + odds(weights["term"]))
    return placed(rows, weights["place"]).with_columns(score=pl.col("chance") * belongs)


def _synonyms(signs: pl.DataFrame) -> pl.DataFrame:
    """The concept that each term is most used like, and how `alike` they are."""
    usage = pl.col("usage") if "usage" in signs.columns else pl.lit(0.0)
    return (
        signs.with_columns(alike=usage)
        .filter(pl.col("alike") >= _ALIKE, pl.col("alike") == pl.max("alike").over("key"), narrows=0)
        .select(*PAIR, "alike", relation=pl.lit("synonym"))
    )


def _reason(rows: pl.DataFrame) -> pl.Expr:
    like = pl.coalesce(column for column in ("like", "namesake") if column in rows.columns)
    return (
        pl.when(pl.col("narrows") > 0)
        .then(pl.format("Narrows '{}'.", "object"))
        .when(like.is_not_null())
        .then(pl.format("Resembles '{}', a kind of {}.", like, "object"))
        .otherwise(pl.format("Resembles '{}'.", "object"))
    )
