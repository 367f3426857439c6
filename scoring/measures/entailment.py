"""`entailment`: does a passage state the triple?"""

from typing import Any

import polars as pl

from kg.scoring.measure import Batch, Measure, Options

_REASONS = {
    "denied": "denied: a passage says otherwise",
    "reversed": "reversed: a passage states it with subject and object exchanged",
    "disagreement": "the sources disagree: one passage states it, and another says otherwise",
    "partly": "not stated in full: passages state only some of the description",
    "unread": "not stated: no passage names both terms",
}
READER_FAILED = "the reader failed: "
REFUTED = pl.col("finding").is_in(["denied", "reversed"])


class Entailment(Measure):
    def settings(self, options: Options) -> dict[str, Any]:
        from kg.scoring.entailment.model import digest

        return {"reader": options.reader} if options.reader else {"weights": digest()}

    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        from kg.scoring.entailment.findings import findings

        return findings(batch, options.reader).with_columns(failed=READER_FAILED + pl.col("failed"))

    def passes(self) -> pl.Expr:
        return super().passes() & pl.col("finding").is_in(["stated", "unstated"])

    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        finding = pl.col("finding")
        reason = (
            pl.when(passes)
            .then(pl.lit("stated in the text"))
            .when(finding == "stated")
            .then(pl.lit("probably stated, but the score is not above theta"))
            .otherwise(finding.replace_strict(_REASONS, default="not stated"))
        )
        return REFUTED, pl.concat_str(
            reason, pl.when("by_patterns").then(pl.lit(" (by patterns)")), ignore_nulls=True
        )

    def quotes(self, passes: pl.Expr) -> pl.Expr:
        return passes | (pl.col("finding") != "unstated")


ENTAILMENT = Entailment("entailment", 0.5, 1)
