"""From a measure's value to a verdict. `invalid` needs evidence against; too little is `unknown`."""

import sys
from collections.abc import Mapping

import polars as pl

from kg.errors import InputError
from kg.scoring.measures import Family, Measure

ENOUGH_UNITS = 20
"""How many units must hold each term before a low co-occurrence counts against a triple."""

DOUBTFUL = 0.2
"""The `confidence` below which a triple that does not pass is `invalid`, given enough text."""

STRICT = "strict rule: "

_RIVALS = {
    "reversed": "probably reversed: the text supports it with subject and object exchanged",
    "siblings": "probably siblings: the terms are alike, and neither is above the other",
    "unrelated": "probably unrelated: the text does not connect the terms",
}


class Thresholds:
    """A measure's theta, and those of the relations that have their own."""

    def __init__(self, measure: Measure, theta: float | None, own: Mapping[str, float] | None = None) -> None:
        self.measure, self.own = measure, dict(own or {})
        self.theta = float(measure.theta if theta is None else theta)
        for value in (self.theta, *self.own.values()):
            if not 0 <= value <= (measure.top or sys.float_info.max):
                span = f"from 0 to {measure.top:g}" if measure.top else "0 or more"
                raise InputError(f"Theta {value:g} is outside the range of {measure.name}, which is {span}.")

    @property
    def column(self) -> pl.Expr:
        """The theta of each row of a frame of triples."""
        own = {relation: float(theta) for relation, theta in self.own.items()}
        return (
            pl.col("relation").replace_strict(own, default=self.theta, return_dtype=pl.Float64).alias("theta")
        )


def verdicts(scores: pl.DataFrame, measure: Measure, theta: pl.Series, strict: bool) -> pl.DataFrame:
    """`valid`, `status`, `reason`, `measure` and `theta` for each row of `Scorer.scores`.

    `strict` is the paper's two-way rule: whatever was looked up and does not pass is `invalid`.
    """
    passes = pl.col("value") > pl.col("theta")
    against, reason = _RULES[measure.family](passes)
    valid = pl.when(passes).then(True).when(against & pl.col("value").is_not_null()).then(False)
    table = scores.with_columns(theta=theta).select(
        valid=valid, reason=pl.coalesce("failed", "absent", reason), theta="theta", failed="failed"
    )
    if strict:
        undecided = pl.col("valid").is_null() & pl.col("failed").is_null()
        table = table.with_columns(
            valid=pl.when(undecided).then(False).otherwise("valid"),
            reason=pl.when(undecided).then(STRICT + pl.col("reason")).otherwise("reason"),
        )
    status = pl.when("valid").then(pl.lit("valid")).when(~pl.col("valid")).then(pl.lit("invalid"))
    return table.select(
        "valid",
        status=status.otherwise(pl.lit("unknown")),
        reason="reason",
        measure=pl.lit(measure.name),
        theta="theta",
    )


def _counted(column: str, noun: str) -> pl.Expr:
    return pl.col(column).cast(pl.String) + pl.when(pl.col(column) == 1).then(pl.lit(f" {noun}")).otherwise(
        pl.lit(f" {noun}s")
    )


def _pattern_rule(passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    reverse = pl.col("reverse") > pl.col("theta")
    found = _counted("hits", "hit") + " of " + _counted("patterns", "pattern")
    reason = (
        pl.when(passes)
        .then("supported: " + found)
        .when(reverse)
        .then(pl.lit("reversed: the triple passes with subject and object exchanged"))
        .when(pl.col("hits") > 0)
        .then("weak evidence: " + found)
        .otherwise(pl.coalesce("hits only for another relation: " + pl.col("other"), pl.lit("no hits")))
    )
    return reverse, reason


def _cooccurrence_rule(passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    enough = pl.col("rarer") >= ENOUGH_UNITS
    together = "together in " + _counted("hits", "unit")
    reason = (
        pl.when(passes)
        .then("above theta: " + together)
        .when(enough)
        .then("below theta: " + together)
        .otherwise("too little text: a term is in only " + _counted("rarer", "unit"))
    )
    return enough, reason


def _model_rule(passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    rival, hits, thin = pl.col("rival"), pl.col("hits"), pl.col("thin")
    against = pl.col("refutable") & (pl.col("value") < DOUBTFUL)
    support = (
        pl.when(hits > 0)
        .then(_counted("hits", "pattern hit"))
        .when("narrows")
        .then(pl.lit("the object is the subject's head word"))
        .otherwise(pl.lit("no pattern hits, but the terms' contexts fit"))
    )
    reason = (
        pl.when(passes)
        .then("supported: " + support)
        .when(against)
        .then(rival.replace_strict(_RIVALS, default="probably another relation: " + rival))
        .when(thin.is_not_null())
        .then("too little text: " + thin)
        .when(hits > 0)
        .then("weak evidence: " + _counted("hits", "pattern hit"))
        .otherwise(pl.lit("weak evidence: no pattern hits"))
    )
    return against, pl.concat_str(
        reason, " (not calibrated for " + pl.col("uncalibrated") + ")", ignore_nulls=True
    )


_RULES = {Family.MODEL: _model_rule, Family.PATTERN: _pattern_rule, Family.COOCCURRENCE: _cooccurrence_rule}
