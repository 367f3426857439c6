"""Vector spaces of a whole corpus, into which any term can be placed from its contexts."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, lu, qr
from scipy.sparse import csr_array

from kg.corpus.common_words import CommonWords, count_common_words
from kg.corpus.index import Corpus
from kg.corpus.kernel import Ints, frozen, kernel
from kg.corpus.snippets import REACH, word_snippets

Vectors = NDArray[np.float32]

SNIPPETS = 600  # of a word, for the spaces
_DIMENSIONS = {"topic": 256, "syntax": 128}
_NEIGHBOURS = 10_000  # words that count as syntactic contexts
_BASIS = 25_000  # words whose contexts decide a space's axes
_SMOOTHING = 0.75


@dataclass(frozen=True)
class Space:
    """Positive PMI between words and contexts, reduced by SVD (Levy, Goldberg and Dagan, 2015)."""

    shares: Vectors
    """Each context's smoothed share of all."""
    axes: Vectors
    centre: Vectors
    words: Vectors
    """The unit vector of each word of the vocabulary."""

    def weighted(self, counts: csr_array) -> csr_array:
        return _weighted(counts, self.shares)

    def placed(self, weights: csr_array) -> Vectors:
        return _placed(weights, self.axes, self.centre)


_Part = TypeVar("_Part", CommonWords, Space)


@dataclass(frozen=True, eq=False)
class Spaces:
    vocabulary: CommonWords
    topic: Space
    """From the content words nearby: what a term is about."""
    syntax: Space
    """From the two tokens on each side, by position: what kind of thing it is."""

    def record(self) -> np.ndarray:
        """All the arrays, as the fields of one record."""
        arrays = {
            f"{part.name}.{name}": array
            for part in fields(self)
            for name, array in vars(getattr(self, part.name)).items()
        }
        layout = np.dtype([(name, array.dtype, array.shape) for name, array in arrays.items()], align=True)
        record = np.zeros(1, layout)
        for name, array in arrays.items():
            record[name] = array
        frozen(record)
        return record

    @classmethod
    def from_record(cls, record: np.ndarray) -> "Spaces":
        def part(name: str, kind: type[_Part]) -> _Part:
            return kind(*(np.asarray(record[f"{name}.{field.name}"])[0] for field in fields(kind)))

        return cls(part("vocabulary", CommonWords), part("topic", Space), part("syntax", Space))

    def mean(self, words: Vectors) -> Vectors:
        """Of the content words' vectors, by their frequency."""
        counts = self.vocabulary.counts * self.vocabulary.content
        return np.asarray(np.einsum("i,ij", (counts / max(counts.sum(), 1)).astype(np.float32), words))

    @cached_property
    def domains(self) -> dict[str, Vectors]:
        return {"topic": self.mean(self.topic.words), "syntax": self.mean(self.syntax.words)}

    @cached_property
    def rarity(self) -> Vectors:
        """A weight for each word, as inverse document frequency is."""
        counts = self.vocabulary.counts
        weights = np.log1p(counts.sum() / 200 / np.maximum(counts, 1)) * self.vocabulary.content
        return np.asarray(weights, np.float32)


def build_spaces(corpus: Corpus) -> Spaces:
    vocabulary = count_common_words(corpus)
    snippets, words = word_snippets(corpus, vocabulary, SNIPPETS), np.arange(len(vocabulary), dtype=np.int32)
    spaces = {}
    with corpus.reporter.task("Placing words", len(_DIMENSIONS)) as advance:
        for name, columns in contexts(vocabulary).items():
            spaces[name] = _space(snippets.counts(words, columns), _DIMENSIONS[name])
            advance(1)
    return Spaces(vocabulary, **spaces)


def contexts(vocabulary: CommonWords) -> dict[str, Ints]:
    """For each space, the context that each word is in each cell of a snippet, or 0."""
    words = np.arange(len(vocabulary), dtype=np.int32)
    topic = np.broadcast_to(words * vocabulary.content, (2 * REACH, len(words)))
    syntax, common = np.zeros(topic.shape, np.int32), words[1:_NEIGHBOURS]
    for place in range(4):
        syntax[REACH - 2 + place, common] = common + place * len(common)
    return {"topic": topic, "syntax": syntax}


def product(matrix: csr_array, vectors: Vectors) -> Vectors:
    """`matrix @ vectors`, which SciPy computes without the processor's wide registers."""
    sums = np.zeros((matrix.shape[0], vectors.shape[1]), np.float32)
    _multiply(*parts(matrix), np.ascontiguousarray(vectors), sums)
    return sums


def parts(matrix: csr_array) -> tuple[Ints, Ints, Vectors]:
    """A matrix as kernels take it: where each row starts, the columns, and the values."""
    return (
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data,
    )


def unit(vectors: Vectors) -> Vectors:
    """Rows of length 1, or 0."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    scaled: Vectors = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def normalised(matrix: csr_array) -> csr_array:
    """Scale the rows to length 1, in place."""
    squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape).sum(axis=1)
    matrix.data /= np.repeat(np.sqrt(np.maximum(squares, 1e-12)), np.diff(matrix.indptr))
    return matrix


def _space(counts: csr_array, dimensions: int) -> Space:
    shares = (counts.sum(axis=0) + 1) ** _SMOOTHING
    shares = (shares / shares.sum()).astype(np.float32)
    weights = _weighted(counts, shares)
    basis = weights[:_BASIS]
    axes = _axes(basis, max(1, min(dimensions, min(basis.shape) // 8)))
    centre = (basis.sum(axis=0) @ axes / max(np.count_nonzero(np.diff(basis.indptr)), 1)).astype(np.float32)
    return Space(shares, axes, centre, _placed(weights, axes, centre))


def _weighted(counts: csr_array, shares: Vectors) -> csr_array:
    """Turn counts into rows of positive PMI with length 1, in place."""
    counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) * shares[counts.indices]
    np.log(np.maximum(counts.data, 1, out=counts.data), out=counts.data)
    counts.eliminate_zeros()
    return normalised(counts)


def _axes(matrix: csr_array, dimensions: int) -> Vectors:
    """The right singular vectors, by randomised SVD (Halko, Martinsson and Tropp, 2011)."""
    sketch = np.random.default_rng(0).standard_normal((matrix.shape[0], dimensions), np.float32)
    transposed = matrix.T.tocsr()
    for _ in range(2):
        sketch = lu(product(matrix, product(transposed, sketch)), permute_l=True, check_finite=False)[0]
    span = qr(product(transposed, sketch), mode="economic", check_finite=False)[0]
    image = product(matrix, span)
    squares, turn = eigh((image.T @ image).astype(np.float64))
    # Dividing by the singular values' roots keeps the first few axes from deciding every cosine.
    return np.ascontiguousarray(span @ (turn / np.maximum(squares, 1e-3) ** 0.25).astype(np.float32))


def _placed(weights: csr_array, axes: Vectors, centre: Vectors) -> Vectors:
    return unit((product(weights, axes) - centre) * (np.diff(weights.indptr) > 0)[:, None])


@kernel
def _multiply(bounds: Ints, indices: Ints, values: Vectors, vectors: Vectors, sums: Vectors) -> None:
    for row in range(len(sums)):
        total, at, end = sums[row], bounds[row], bounds[row + 1]
        # Four vectors at a time, so that the waits for memory overlap.
        while at + 4 <= end:
            a, b, c, d = (
                vectors[indices[at]],
                vectors[indices[at + 1]],
                vectors[indices[at + 2]],
                vectors[indices[at + 3]],
            )
            p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
            for axis in range(len(total)):
                total[axis] += p * a[axis] + q * b[axis] + r * c[axis] + s * d[axis]
            at += 4
        for rest in range(at, end):
            a, p = vectors[indices[rest]], values[rest]
            for axis in range(len(total)):
                total[axis] += p * a[axis]
