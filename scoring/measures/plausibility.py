"""`plausibility`: are the two terms used as such a pair would be?"""

from typing import Any

import polars as pl

from kg.scoring.measure import Batch, Measure, Options, counted
from kg.scoring.plausibility.model import shipped_model

DOUBTFUL = 0.2
"""The value below which a triple that does not pass is `invalid`, given enough text."""

_RIVALS = {
    "reversed": "probably reversed: the text supports it with subject and object exchanged",
    "siblings": "probably siblings: the terms are alike, and neither is above the other",
    "unrelated": "probably unrelated: the text does not connect the terms",
}


class Plausibility(Measure):
    def settings(self, options: Options) -> dict[str, Any]:
        return {"model": shipped_model().digest}

    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        from kg.scoring.plausibility.weighing import weigh

        return weigh(batch.statements, batch.local)

    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        rival, hits, thin = pl.col("rival"), pl.col("hits"), pl.col("thin")
        against = pl.col("refutable") & (pl.col("value") < DOUBTFUL)
        support = (
            pl.when(hits > 0)
            .then(counted("hits", "pattern hit"))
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
            .then("weak evidence: " + counted("hits", "pattern hit"))
            .otherwise(pl.lit("weak evidence: no pattern hits"))
        )
        return against, pl.concat_str(
            reason, " (not calibrated for " + pl.col("uncalibrated") + ")", ignore_nulls=True
        )


PLAUSIBILITY = Plausibility("plausibility", 0.5, 1)
