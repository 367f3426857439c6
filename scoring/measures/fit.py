"""`fit`: does an `is_a` or `part_of` axiom agree with the rest of its ontology?"""

from typing import Any

import polars as pl

from kg.scoring.fit.checking import DOUBTFUL, UNDECIDED, Checking
from kg.scoring.measures.base import Batch, Measure, Options


class Fit(Measure):
    """The probability that an axiom is right, if right and wrong ones were equally common.

    A triple from elsewhere has a value only if a loaded ontology entails it or its reverse.
    """

    def settings(self, options: Options) -> dict[str, Any]:
        from kg.scoring.fit.network import weights_digest

        return {"model": weights_digest()}

    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        fits = pl.col("value") > UNDECIDED
        return (
            Checking(batch)
            .rows()
            .select(
                "value",
                "support",
                "doubt",
                absent=pl.when(pl.col("value").is_null()).then(
                    pl.lit("no loaded ontology places one of the terms under the other")
                ),
                failed=pl.lit(None, pl.String),
                basis=pl.lit("ontology"),
                evidence=pl.when(fits).then("evidence_for").otherwise("evidence_against"),
                proposal=pl.when(~fits).then("proposal"),
            )
        )

    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        value, doubt = pl.col("value"), pl.col("doubt")
        against = (value < DOUBTFUL) & doubt.is_not_null()
        reason = (
            pl.when(passes)
            .then("fits: " + pl.col("support").fill_null("its value is above theta"))
            .when(against)
            .then("probably " + doubt)
            .when((value < UNDECIDED) & doubt.is_not_null())
            .then("perhaps " + doubt)
            .when(value > UNDECIDED)
            .then("fits, but not above theta: " + pl.col("support"))
            .otherwise(pl.lit("the rest of the ontology says too little for or against it"))
        )
        return against, reason


FIT = Fit("fit", UNDECIDED, 1)
