"""`confidence`, the default measure. It is above a half only on grounds that can be shown."""

from typing import Any

import polars as pl

from kg.model import RELATIONS
from kg.scoring.measures.base import Batch, Options
from kg.scoring.measures.entailment import ENTAILMENT, REFUTED, Entailment
from kg.scoring.measures.plausibility import PLAUSIBILITY

_REFUTED_BELOW = 0.05


class Confidence(Entailment):
    def settings(self, options: Options) -> dict[str, Any]:
        return ENTAILMENT.settings(options) | PLAUSIBILITY.settings(options)

    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        table = batch.scores(ENTAILMENT, options).hstack(_plausibility(batch, options))
        return table.with_columns(entailment="value").with_columns(value=_combined().round(6))

    def passes(self) -> pl.Expr:
        # Plausibility may lift a score over a low theta, but is no ground.
        return super().passes() & (pl.col("entailment") > pl.min_horizontal("theta", 0.5))

    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        against, reason = super().rule(passes)
        plausible = reason.str.starts_with("not stated") & (pl.col("plausibility") > PLAUSIBILITY.theta)
        return against, pl.when(plausible).then("plausible, but " + reason).otherwise(reason)


def _plausibility(batch: Batch, options: Options) -> pl.DataFrame:
    """Counts say little of other relations than the five, so a batch of those is spared them."""
    known = batch.triples["relation"].is_in(RELATIONS)
    if not known.any():
        return pl.DataFrame(schema={"plausibility": pl.Float64}).clear(len(known))
    scores = batch.scores(PLAUSIBILITY, options)
    return scores.select("readings", plausibility=pl.when(known).then("value"))


def _combined() -> pl.Expr:
    """What is stated comes first, and what is refuted last. Plausibility orders the triples between them."""
    stated = pl.col("entailment")
    plausible = pl.col("plausibility").fill_null(stated)
    return (
        pl.when(stated > 0.5)
        .then(0.5 + (stated - 0.5) * (1 + plausible.clip(stated / 2)) / 2)
        .when(REFUTED)
        .then(_REFUTED_BELOW * (1 - pl.col("against")))
        .otherwise(_REFUTED_BELOW + (0.5 - _REFUTED_BELOW) * (0.8 * plausible + 0.4 * stated))
    )


CONFIDENCE = Confidence("confidence", 0.5, 1)
