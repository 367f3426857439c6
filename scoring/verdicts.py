"""From a measure's value to a verdict. `invalid` needs evidence against; too little is `unknown`."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from kg.errors import InputError
from kg.model import GROUNDS
from kg.scoring.measure import Measure, Options

STRICT = "strict rule: "


@dataclass(frozen=True)
class Validation:
    """All that decides a verdict."""

    measure: Measure
    theta: float
    thetas: Mapping[str, float] = field(default_factory=dict)
    """Of the relations that have their own."""
    strict: bool = False
    """The paper's two-way rule: whatever was looked up and does not pass is `invalid`."""
    options: Options = field(default_factory=Options)

    def __post_init__(self) -> None:
        name, top = self.measure.name, self.measure.top
        for value in (self.theta, *self.thetas.values()):
            if not 0 <= value <= (top or sys.float_info.max):
                span = f"from 0 to {top:g}" if top else "0 or more"
                raise InputError(f"Theta {value:g} is outside the range of {name}, which is {span}.")

    @property
    def limit(self) -> pl.Expr:
        """The theta of each row of a frame of triples."""
        own = {relation: float(theta) for relation, theta in self.thetas.items()}
        return pl.col("relation").replace_strict(own, default=self.theta, return_dtype=pl.Float64)

    def verdicts(self, triples: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
        """The columns of `kg.model.VERDICT` but `stale`, from the `scores` that the measure computed."""
        passes = self.measure.passes()
        against, reason = self.measure.rule(passes)
        valid = pl.when(passes).then(True).when(against & pl.col("value").is_not_null()).then(False)
        usual = {name: pl.lit("text" if name == "basis" else None, pl.String) for name in GROUNDS}
        table = (
            scores.with_columns(theta=triples.select(self.limit).to_series())
            .with_columns(value.alias(name) for name, value in usual.items() if name not in scores)
            .with_columns(valid=valid, reason=pl.coalesce("failed", "absent", reason))
            .with_columns(basis=pl.when(pl.col("valid").is_not_null()).then("basis"))
            .with_columns(pl.when(self.measure.quotes(passes)).then(pl.col("evidence", "document", "place")))
        )
        if self.strict:
            undecided = pl.col("valid").is_null() & pl.col("failed").is_null()
            table = table.with_columns(
                valid=pl.when(undecided).then(False).otherwise("valid"),
                reason=pl.when(undecided).then(STRICT + pl.col("reason")).otherwise("reason"),
            )
        status = pl.when("valid").then(pl.lit("valid")).when(~pl.col("valid")).then(pl.lit("invalid"))
        return table.select(
            "valid",
            status.otherwise(pl.lit("unknown")).alias("status"),
            "reason",
            pl.lit(self.measure.name).alias("measure"),
            "theta",
            *GROUNDS,
        )
