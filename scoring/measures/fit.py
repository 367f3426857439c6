"""`fit`: does an `is_a` or `part_of` axiom agree with the rest of its ontology?"""

from typing import Any

import polars as pl

from kg.scoring.fit.checking import UNDECIDED, Checking, models_digest
from kg.scoring.measure import Batch, Measure, Options

_FIT, _SUPPORT, _DOUBT = pl.col("fit"), pl.col("support"), pl.col("doubt")
FITS = _FIT > UNDECIDED
MISFITS = (pl.col("limit") > _FIT) & _DOUBT.is_not_null()


class Fit(Measure):
    """The probability that an axiom is right, if right and wrong ones were equally common.

    A triple from elsewhere has a value only if a loaded ontology entails it or its reverse.
    """

    def settings(self, options: Options) -> dict[str, Any]:
        return {"audit": models_digest()}

    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        silent = pl.lit("no loaded ontology places one of the terms under the other")
        rows = Checking(batch).rows().with_columns(fit=pl.col("value").round(6))
        return rows.select(
            _FIT,
            _SUPPORT,
            _DOUBT,
            "limit",
            value=_FIT,
            absent=pl.when(_FIT.is_null()).then(silent),
            failed=pl.lit(None, pl.String),
            basis=pl.lit("ontology"),
            evidence=pl.when(FITS).then("evidence_for").otherwise("evidence_against"),
            proposal=pl.when(_FIT < UNDECIDED).then("proposal"),
        )

    def passes(self) -> pl.Expr:
        return super().passes() & _SUPPORT.is_not_null()

    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        reason = (
            pl.when(passes)
            .then("fits: " + _SUPPORT)
            .when(MISFITS)
            .then("probably " + _DOUBT)
            .when((_FIT < UNDECIDED) & _DOUBT.is_not_null())
            .then("perhaps " + _DOUBT)
            .when(FITS)
            .then("fits, but the score is not above theta: " + _SUPPORT)
            .otherwise(pl.lit("the rest of the ontology says too little for or against it"))
        )
        return MISFITS, reason


FIT = Fit("fit", UNDECIDED, 1)
