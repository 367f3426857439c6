"""What the measures need from a source of counts: the corpus, or a remote service."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final, Protocol

import polars as pl

from kg.corpus.language import Language
from kg.corpus.patterns import Pattern

# The names of the two local sources.
CORPUS: Final = "the corpus"
DEFINITIONS: Final = "the ontologies' definitions"

HITS: Final = {
    "row": pl.Int64(),
    "pattern": pl.Int64(),
    "reversed": pl.Boolean(),
    "a": pl.Int64(),
    "b": pl.Int64(),
    "ab": pl.Int64(),
}


@dataclass(frozen=True)
class Counts:
    n: int
    """How many units there are in all."""
    table: pl.DataFrame
    absent: pl.Series
    """For each triple, null or the reason: a term is not in the text, so there is nothing to score."""
    failed: pl.Series
    """For each triple, null or the reason: its look-up failed, so earlier scores must stay."""


class CountSource(Protocol):
    """Counts for triples, which come as frames of `subject`, `relation` and `object` names."""

    @property
    def name(self) -> str:
        """How messages and stored scores name the source. It holds no secret."""
        ...

    @property
    def offers(self) -> frozenset[str]:
        """Which of `patterns`, `pairs` and `frequencies` it can count."""
        ...

    def patterns(self, language: Language, relations: Iterable[str]) -> list[Pattern]:
        """The patterns that it counts for triples of these relations."""
        ...

    def pattern_counts(self, triples: pl.DataFrame, patterns: Sequence[Pattern]) -> Counts:
        """`table` has the schema `HITS`, and a row for each triple and pattern that occur together.

        `a` counts the units in which the subject fills its slot, `b` the object, and `ab` both. With
        `reversed`, the terms have changed places. A source must count the patterns of a triple's own
        relation; it may add those of other relations.
        """
        ...

    def pair_counts(self, pairs: pl.DataFrame, unit: str) -> Counts:
        """`table` has a row for each pair, in order: the units that hold each term and both (`a`, `b`, `ab`).

        A source that offers `frequencies` adds the terms' occurrences (`fa`, `fb`), all `words`, and the
        sums over units of the products of their counts (`aa_o`, `bb_o`, `ab_o`) and of their weights
        1 + log2 count (`aa_t`, `bb_t`, `ab_t`).
        """
        ...
