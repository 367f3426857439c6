"""The paper's Web measures: a formula over each pattern's counts, and a way to combine the patterns."""

from dataclasses import dataclass
from enum import StrEnum

import polars as pl

from kg.corpus.counts import Counts
from kg.corpus.patterns import Pattern
from kg.scoring import formulas
from kg.scoring.formulas import IMPOSSIBLE, Formula, arrays
from kg.scoring.measure import Batch, Measure, Options, counted


class Combination(StrEnum):
    """The paper's 2B, B and Av, named by the suffix that each gives a measure."""

    TWO_BEST = ""
    BEST = "_best"
    MEAN = "_mean"


@dataclass(frozen=True)
class PatternMeasure(Measure):
    formula: Formula
    combination: Combination

    @property
    def needs(self) -> str:
        return "patterns"

    def size(self, batch: Batch, options: Options) -> int:
        return hits_of(batch).n

    def by_pattern(self, batch: Batch) -> pl.DataFrame:
        """The rows of `hits_of`, with the `value` that each pattern gives."""
        hits = hits_of(batch)
        a, b, ab = arrays(hits.table, "a", "b", "ab")
        return hits.table.with_columns(value=self.formula(a, b, ab, hits.n))

    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        hits, rows = (
            self.by_pattern(batch),
            batch.statements.lazy().select("relation").with_row_index("row"),
        )
        sizes = pl.Series("relation", [p.relation for p in patterns_of(batch)], pl.String).value_counts(
            name="size"
        )
        value, second = pl.col("value"), pl.col("value").sort(descending=True).slice(1, 1).sum()
        # A relation with a single pattern has no second best.
        if self.combination is Combination.BEST:
            combined = pl.col("best")
        elif self.combination is Combination.MEAN:
            combined = pl.col("sum") / pl.col("size")
        elif self.formula is formulas.has_hits:
            combined = (pl.col("sum") >= pl.col("size").clip(upper_bound=2)).cast(pl.Float64)
        else:
            combined = (pl.col("best") + pl.col("second")) / pl.col("size").clip(upper_bound=2)
        grouped = (
            hits.lazy()
            .group_by("row", "relation", "reversed", "own")
            .agg(best=value.max(), second=second, sum=value.sum(), hits=pl.col("ab").sum(), patterns=pl.len())
            .join(sizes.lazy(), on="relation")
            .with_columns(pl.col("row").cast(pl.UInt32), value=combined)
        )
        forward, backward = (grouped.filter("own", reversed=flag) for flag in (False, True))
        other = (
            grouped.filter(~pl.col("own"), ~pl.col("reversed"))
            .sort("value", "relation")
            .unique("row", keep="last")
        )
        for part in (
            forward.select("row", "value", "hits", "patterns"),
            backward.select("row", reverse="value"),
            other.select("row", other="relation"),
        ):
            rows = rows.join(part, on="row", how="left", maintain_order="left")
        return (
            rows.drop("row", "relation")
            .collect(engine="in-memory")
            .with_columns(
                pl.col("value", "hits", "patterns", "reverse").fill_null(0),
                absent=hits_of(batch).absent,
                failed=hits_of(batch).failed,
            )
        )

    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        reverse = pl.col("reverse") > pl.col("theta")
        found = counted("hits", "hit") + " of " + counted("patterns", "pattern")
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


def patterns_of(batch: Batch) -> list[Pattern]:
    relations = batch.statements["relation"]
    return batch.shared("patterns", lambda: batch.source.patterns(batch.graph.language, relations.unique()))


def hits_of(batch: Batch) -> Counts:
    """The pattern counts, with each pattern's `relation`, and whether that is the triple's `own`."""

    def count() -> Counts:
        counts = batch.source.pattern_counts(batch.statements, patterns_of(batch))
        relations = pl.Series([pattern.relation for pattern in patterns_of(batch)], dtype=pl.String)
        table = counts.table.with_columns(relation=relations.gather(counts.table["pattern"])).with_columns(
            own=pl.col("relation") == batch.statements["relation"].gather(counts.table["row"])
        )
        a, b, ab = arrays(table, "a", "b", "ab")
        possible = formulas.possible(a, b, ab, counts.n)
        broken = table.filter(pl.Series(~possible) & pl.col("own"))["row"].unique().sort()
        failed = counts.failed.clone().scatter(broken, IMPOSSIBLE)
        return Counts(counts.n, table.filter(possible), counts.absent, failed)

    return batch.shared("hits", count)
