"""The paper's measures of how often two terms share a sentence, a paragraph or a document."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from kg.corpus.counts import Counts
from kg.scoring import formulas
from kg.scoring.formulas import IMPOSSIBLE, Floats, arrays
from kg.scoring.measure import Batch, Measure, Options, counted

ENOUGH_UNITS = 20
"""How many units must hold each term before a low co-occurrence counts against a triple."""


@dataclass(frozen=True)
class Cooccurrence(Measure):
    formula: Callable[..., Floats]
    counts: tuple[str, ...] = ("a", "b", "ab", "n")
    """The formula's arguments, as `CountSource.pair_counts` names them."""
    by_sentence: bool = False
    """The Web measures without a pattern always count whole terms by sentence."""

    @property
    def needs(self) -> str:
        return "pairs"

    def settings(self, options: Options) -> dict[str, Any]:
        return {} if self.by_sentence else {"unit": options.unit, "split_terms": options.split_terms}

    def size(self, batch: Batch, options: Options) -> int:
        return pairs_of(batch, **self.settings(options))[1].n

    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        settings = self.settings(options)
        rows, counts = pairs_of(batch, **settings)
        a, b, ab = arrays(counts.table, "a", "b", "ab")
        possible = formulas.possible(a, b, ab, counts.n)
        table = counts.table.select(
            row=rows,
            value=self.formula(*arrays(counts.table.with_columns(n=counts.n), *self.counts)),
            hits="ab",
            rarer=pl.min_horizontal("a", "b"),
            absent=counts.absent,
            failed=pl.coalesce(counts.failed, pl.when(pl.Series(~possible)).then(pl.lit(IMPOSSIBLE))),
        )
        if settings.get("split_terms"):
            table = table.group_by("row", maintain_order=True).agg(
                pl.col("value").mean(), pl.col("hits").max(), pl.col("rarer", "absent", "failed").min()
            )
        return table.drop("row")

    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        enough = pl.col("rarer") >= ENOUGH_UNITS
        together = "together in " + counted("hits", "unit")
        reason = (
            pl.when(passes)
            .then("above theta: " + together)
            .when(enough)
            .then("below theta: " + together)
            .otherwise("too little text: a term is in only " + counted("rarer", "unit"))
        )
        return enough, reason


class FrequencyMeasure(Cooccurrence):
    """Its formula reads how often each unit holds a term, which no service tells."""

    @property
    def needs(self) -> str:
        return "frequencies"


def pairs_of(batch: Batch, unit: str = "sentence", split_terms: bool = False) -> tuple[pl.Series, Counts]:
    """For each pair of terms, or of their content words if they are split: its triple's row; the counts."""

    def count() -> tuple[pl.Series, Counts]:
        pairs = batch.statements.with_row_index("row")
        for side in ("subject", "object") if split_terms else ():
            words = pl.col(side).str.split(" ")
            content = words.list.filter(~pl.element().is_in(sorted(batch.graph.language.function_words)))
            pairs = pairs.with_columns(pl.when(content.list.len() > 0).then(content).otherwise(words))
            pairs = pairs.explode(side)
        return pairs["row"], batch.source.pair_counts(pairs, unit)

    return batch.shared(("pairs", unit, split_terms), count)
