"""The measures of Costa, Gonçalo Oliveira and Gomes, "Quantifying Relational Triples".

`a`, `b` and `ab` count the units that hold the first term, the second and both, and `n` all units.
Each count-based formula is 0 where ab = 0, and at the top of its range where ab = a = b.
"""

from collections.abc import Callable
from functools import wraps

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Formula = Callable[[ArrayLike, ArrayLike, ArrayLike, ArrayLike], Floats]


def _ranging_to(top: float) -> Callable[[Callable[[Floats, Floats, Floats, Floats], Floats]], Formula]:
    """Scale a formula over 0-1 to 0-`top`, and settle the cases in which it reads 0/0."""

    def decorate(formula: Callable[[Floats, Floats, Floats, Floats], Floats]) -> Formula:
        @wraps(formula)
        def bounded(*counts: ArrayLike) -> Floats:
            a, b, ab, n = (np.asarray(count, np.float64) for count in counts)
            with np.errstate(divide="ignore", invalid="ignore"):
                value = np.clip(np.nan_to_num(formula(a, b, ab, n)), 0, 1)
            return np.select([ab == 0, (ab == a) & (ab == b)], [0.0, top], top * value)

        return bounded

    return decorate


def possible(a: ArrayLike, b: ArrayLike, ab: ArrayLike, n: ArrayLike) -> NDArray[np.bool_]:
    """Whether the counts can be true together. Those of a search engine need not be."""
    return np.asarray(np.less_equal(ab, np.minimum(a, b)) & np.less_equal(np.maximum(a, b), n))


@_ranging_to(1)
def jaccard(a: Floats, b: Floats, ab: Floats, n: Floats) -> Floats:
    """WebJ, formula 8; 0-1."""
    return ab / (a + b - ab)


def cocitation(a: ArrayLike, b: ArrayLike, ab: ArrayLike, n: ArrayLike) -> Floats:
    """Formula 1; 0-100."""
    return 100 * jaccard(a, b, ab, n)


@_ranging_to(1)
def overlap(a: Floats, b: Floats, ab: Floats, n: Floats) -> Floats:
    """WebO, formula 9; 0-1."""
    return ab / np.minimum(a, b)


@_ranging_to(1)
def dice(a: Floats, b: Floats, ab: Floats, n: Floats) -> Floats:
    """WebD, formula 10; 0-1."""
    return 2 * ab / (a + b)


@_ranging_to(100)
def lin(a: Floats, b: Floats, ab: Floats, n: Floats) -> Floats:
    """Formula 4; 0-100."""
    return np.asarray(2 * np.log(ab) / (np.log(a) + np.log(b)))


def pmi_bits(a: Floats, b: Floats, ab: Floats, n: Floats | float) -> Floats:
    """Pointwise mutual information, formulas 5 and 11, for ab > 0."""
    return np.log2(ab * n / (a * b))


@_ranging_to(100)
def normalised_pmi(a: Floats, b: Floats, ab: Floats, n: Floats) -> Floats:
    """PMI and WebP, normalised after Bouma and floored at 0; 0-100."""
    return pmi_bits(a, b, ab, n) / -np.log2(ab / n)


@_ranging_to(1)
def web_similarity(a: Floats, b: Floats, ab: Floats, n: Floats) -> Floats:
    """NWS, formula 12; 0-1."""
    distance = (np.log(np.maximum(a, b)) - np.log(ab)) / (np.log(n) - np.log(np.minimum(a, b)))
    return np.asarray(np.exp(-2 * distance))


def hits(a: ArrayLike, b: ArrayLike, ab: ArrayLike, n: ArrayLike) -> Floats:
    """nHits: the joint count itself."""
    return np.asarray(ab, np.float64)


def has_hits(a: ArrayLike, b: ArrayLike, ab: ArrayLike, n: ArrayLike) -> Floats:
    """hasHits: 1 or 0."""
    return np.greater(ab, 0).astype(np.float64)


def cosine(aa: Floats, bb: Floats, ab: Floats) -> Floats:
    """LSA, formula 3, from sums of products over units; 0-100, and 0 for a term that is in none.

    A term's IDF scales its whole vector, so it drops out of the cosine of TF-IDF vectors.
    """
    lengths = np.sqrt(aa * bb)
    return 100 * np.minimum(np.divide(ab, lengths, out=np.zeros(len(ab)), where=lengths > 0), 1)


def sigma(fa: Floats, fb: Floats, words: Floats) -> Floats:
    """The product of the terms' significances, formulas 6 and 7; 0-100, the top for two hapaxes."""

    def significance(frequency: Floats) -> Floats:
        total = np.maximum(words, 2)
        return np.clip(np.log(np.maximum(frequency, 1) / total) / np.log(1 / total), 0, 1)

    return 100 * significance(fa) * significance(fb)


IMPOSSIBLE = "impossible counts: the terms were found together more often than apart"


def arrays(table: pl.DataFrame, *names: str) -> list[Floats]:
    """Columns of counts, as the formulas take them."""
    return [table[name].fill_null(0).to_numpy().astype(np.float64) for name in names]
