"""From counts to the values of measures, for one batch of triples."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl

from kg.corpus.counts import Counts, CountSource
from kg.corpus.index import UNITS
from kg.corpus.language import Language
from kg.errors import InputError, require_choice
from kg.scoring import formulas
from kg.scoring.formulas import Floats
from kg.scoring.measures import Combination, Family, Measure
from kg.scoring.plausibility.model import shipped_model

if TYPE_CHECKING:
    from kg.corpus.counting import CorpusCounts

IMPOSSIBLE = "impossible counts: the terms were found together more often than apart"


@dataclass(frozen=True)
class Options:
    """How the co-occurrence measures count."""

    unit: str = "paragraph"
    split_terms: bool = False

    def __post_init__(self) -> None:
        require_choice("unit", self.unit, UNITS)

    def settings_of(self, measure: Measure) -> dict[str, Any]:
        """What a stored value of `measure` depends on, besides the text and the patterns."""
        if measure.family is Family.MODEL:
            return {"model": shipped_model().digest}
        return asdict(self) if measure.family is Family.COOCCURRENCE and measure.combination is None else {}

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Options":
        return cls(settings.get("unit", cls.unit), settings.get("split_terms", cls.split_terms))

    def counting_for(self, measure: Measure) -> tuple[str, bool]:
        """The unit, and whether to split terms. The Web measures always count whole terms by sentence."""
        return (self.unit, self.split_terms) if measure.combination is None else ("sentence", False)


class Scorer:
    """Asks its source for each kind of count once, however many measures use it.

    `scores` gives a row for each triple: `value`, the reasons `absent` and `failed` (one of which is
    set where there is no value), and the evidence that `kg.scoring.verdicts` explains a verdict with.
    """

    def __init__(self, triples: pl.DataFrame, source: CountSource, language: Language) -> None:
        self.triples = triples.select("subject", "relation", "object")
        self.source, self.language = source, language
        self.patterns = source.patterns(language, self.triples["relation"].unique())
        self._pair_counts: dict[tuple[str, bool], tuple[pl.Series, Counts]] = {}

    def scores(self, measure: Measure, options: Options) -> pl.DataFrame:
        if measure.needs not in self.source.offers:
            raise InputError(f"The measure {measure.name} cannot be computed from {self.source.name}.")
        if self.triples.is_empty():
            raise InputError("There are no triples to score.")
        if measure.family is Family.MODEL:
            table = self._by_model
        elif measure.family is Family.PATTERN:
            table = self._by_patterns(measure)
        else:
            table = self._by_pairs(measure, options)
        scored = pl.col("absent").is_null() & pl.col("failed").is_null()
        return table.with_columns(value=pl.when(scored).then("value"))

    def size(self, measure: Measure, options: Options) -> int:
        """The N behind `measure`."""
        if measure.family is Family.COOCCURRENCE:
            return self.pair_counts(*options.counting_for(measure))[1].n
        return self._local.corpus.size("sentence") if measure.family is Family.MODEL else self.hits.n

    @cached_property
    def hits(self) -> Counts:
        """The pattern counts, with each pattern's `relation`, and whether that is the triple's `own`."""
        counts = self.source.pattern_counts(self.triples, self.patterns)
        relations = pl.Series([pattern.relation for pattern in self.patterns], dtype=pl.String)
        table = counts.table.with_columns(relation=relations.gather(counts.table["pattern"])).with_columns(
            own=pl.col("relation") == self.triples["relation"].gather(counts.table["row"])
        )
        a, b, ab = _columns(table, "a", "b", "ab")
        possible = formulas.possible(a, b, ab, counts.n)
        broken = table.filter(pl.Series(~possible) & pl.col("own"))["row"].unique().sort()
        failed = counts.failed.clone().scatter(broken, IMPOSSIBLE)
        return Counts(counts.n, table.filter(possible), counts.absent, failed)

    def pattern_values(self, measure: Measure) -> pl.DataFrame:
        """`hits`, with the `value` that each pattern gives."""
        assert measure.formula is not None
        a, b, ab = _columns(self.hits.table, "a", "b", "ab")
        return self.hits.table.with_columns(value=measure.formula(a, b, ab, self.hits.n))

    def pair_counts(self, unit: str, split: bool = False) -> tuple[pl.Series, Counts]:
        """Counts for pairs of terms or, with `split`, of their content words; and each pair's triple."""
        if (unit, split) not in self._pair_counts:
            pairs = self.triples.with_row_index("row")
            for side in ("subject", "object") if split else ():
                pairs = pairs.with_columns(self._content_words(pl.col(side))).explode(side)
            self._pair_counts[unit, split] = pairs["row"], self.source.pair_counts(pairs, unit)
        return self._pair_counts[unit, split]

    @property
    def _local(self) -> "CorpusCounts":
        # Only a local corpus offers what the model needs.
        return cast("CorpusCounts", self.source)

    @cached_property
    def _by_model(self) -> pl.DataFrame:
        from kg.scoring.plausibility.weighing import weigh

        return weigh(self.triples, self._local)

    def _by_patterns(self, measure: Measure) -> pl.DataFrame:
        hits, rows = (
            self.pattern_values(measure),
            self.triples.lazy().select("relation").with_row_index("row"),
        )
        sizes = pl.Series("relation", [p.relation for p in self.patterns], pl.String).value_counts(
            name="size"
        )
        value, second = pl.col("value"), pl.col("value").sort(descending=True).slice(1, 1).sum()
        # A relation with a single pattern has no second best.
        if measure.combination is Combination.BEST:
            combined = pl.col("best")
        elif measure.combination is Combination.MEAN:
            combined = pl.col("sum") / pl.col("size")
        elif measure.formula is formulas.has_hits:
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
                absent=self.hits.absent,
                failed=self.hits.failed,
            )
        )

    def _by_pairs(self, measure: Measure, options: Options) -> pl.DataFrame:
        unit, split = options.counting_for(measure)
        rows, counts = self.pair_counts(unit, split)
        a, b, ab = _columns(counts.table, "a", "b", "ab")
        if measure.formula is not None:
            value = measure.formula(a, b, ab, counts.n)
        elif measure.name == "sigma":
            value = formulas.sigma(*_columns(counts.table, "fa", "fb", "words"))
        else:
            weight = measure.name.removeprefix("lsa")
            value = formulas.cosine(*_columns(counts.table, f"aa{weight}", f"bb{weight}", f"ab{weight}"))
        impossible = pl.when(pl.Series(~formulas.possible(a, b, ab, counts.n))).then(pl.lit(IMPOSSIBLE))
        table = counts.table.select(
            row=rows,
            value=value,
            hits="ab",
            rarer=pl.min_horizontal("a", "b"),
            absent=counts.absent,
            failed=pl.coalesce(counts.failed, impossible),
        )
        if split:
            table = table.group_by("row", maintain_order=True).agg(
                pl.col("value").mean(), pl.col("hits").max(), pl.col("rarer", "absent", "failed").min()
            )
        return table.drop("row")

    def _content_words(self, name: pl.Expr) -> pl.Expr:
        function_words = sorted(self.language.function_words)
        words = name.str.split(" ").list.filter(~pl.element().is_in(function_words))
        return pl.when(words.list.len() > 0).then(words).otherwise(name.str.split(" "))


def _columns(table: pl.DataFrame, *names: str) -> list[Floats]:
    return [table[name].fill_null(0).to_numpy().astype(np.float64) for name in names]
