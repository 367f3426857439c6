"""What the ontology holds and what the corpus offers, as the signals read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from kg.scoring.algebra import Floats

PAIR = ["key", "uri"]

_NEAREST = 12  # labels that a space offers for a term
_CELLS = 8_000_000  # numbers held at once


@dataclass(frozen=True)
class Hierarchy:
    labels: pl.DataFrame
    """`uri`, a label's `name` and `key`, the concept's preferred `label`, and its `definition` or null."""
    subclasses: pl.DataFrame
    head_first: bool

    def parents(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows about a `uri`, restated of each of its parents, with the concept itself as `child`."""
        return rows.rename({"uri": "child"}).join(self.subclasses, on="child").rename({"parent": "uri"})

    @property
    def head(self) -> pl.Expr:
        """The head word of a `key`."""
        return words().list.get(0 if self.head_first else -1)

    @property
    def modifier(self) -> pl.Expr:
        """The word of a `key` that is furthest from its head."""
        return words().list.get(-1 if self.head_first else 0)

    @property
    def remainder(self) -> pl.Expr:
        """A `key` without its `modifier`."""
        return pl.col("key").str.replace(r" ?\S+$" if self.head_first else r"^\S+ ?", "")


@dataclass(frozen=True)
class Embedded:
    """Unit vectors for the rows of `Offered.terms` and of `Hierarchy.labels`; zeros where there is none."""

    terms: Floats
    labels: Floats

    @cached_property
    def nearest(self) -> pl.DataFrame:
        """The rows of each `term` and of each `label` near it, with their `cosine`, the nearest first."""
        usable = np.flatnonzero(self.labels.any(axis=1))
        top, theirs = min(_NEAREST, len(usable)), self.labels[usable].T
        places, scores = np.empty((len(self.terms), top), np.int64), np.empty((len(self.terms), top))
        step = _CELLS // max(len(usable), 1) + 1
        for first in range(0, len(self.terms) * bool(top), step):
            rows = slice(first, first + step)
            cosines = self.terms[rows] @ theirs
            places[rows] = np.argpartition(cosines, -top, axis=1)[:, -top:]
            scores[rows] = np.take_along_axis(cosines, places[rows], axis=1)
        found = {"term": np.repeat(np.arange(len(places)), top), "label": usable[places.ravel()]}
        return (
            pl.DataFrame({**found, "cosine": scores.ravel()})
            .filter(pl.col("cosine") > 0)
            .sort("term", -pl.col("cosine"), "label")
        )


@dataclass(frozen=True)
class Offered:
    terms: pl.DataFrame
    """`term` (the row's number), `key`, `name`, `text`, `mentions`, `alone` (null without a parse), whether
    it is `known` to the ontology, and the columns of `scope.surroundings`."""
    labels: pl.DataFrame
    """The hierarchy's, with `row` (the row's number), the columns of `scope.surroundings`, and the
    `remainder_sentences` that have the label without its modifier."""
    stated: pl.DataFrame
    """The rows of `kg.corpus.extraction.statements`; an abbreviation has the relation `abbreviates`."""
    listed: pl.DataFrame
    """How many `times` a `term` stands in a list beside the label in `row`, and in `asides`."""
    spaces: Mapping[str, Embedded] = field(default_factory=dict)
    """`meaning`, if there is an encoder, and `usage`, if the corpus is parsed."""

    @property
    def mode(self) -> str:
        return "+".join(["words", *sorted(self.spaces)])

    def near(self, space: str) -> pl.DataFrame:
        return self.spaces[space].nearest.rename({"label": "row"})


def words(column: str = "key") -> pl.Expr:
    return pl.col(column).str.split(" ")


def cosines(ours: Floats, theirs: Floats, rows: pl.Series, columns: pl.Series) -> Floats:
    """The product of each pair of rows."""
    chunks = np.array_split(np.arange(len(rows)), len(rows) * ours.shape[1] // _CELLS + 1)
    one, other = rows.to_numpy(), columns.to_numpy()
    return np.concatenate([np.einsum("ij,ij->i", ours[one[part]], theirs[other[part]]) for part in chunks])
