"""Weights and similarities over term-by-context matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.corpus.kernel import Ints, kernel

Floats = NDArray[np.floating[Any]]
Vectors = NDArray[np.float32]


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    """The same cells with other values."""
    return csr_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), matrix.shape)


def entropy_weights(counts: csr_array) -> Floats:
    """Grefenstette's weight of each context, 1 − H / log n: 1 if one term has it, 0 if all have it alike."""
    share = counts.data / counts.sum(axis=0)[counts.indices]
    entropy = np.bincount(counts.indices, -share * np.log(share), counts.shape[1])
    return np.asarray((1 - entropy / np.log(max(counts.shape[0], 2))).clip(0), dtype=np.float32)


def weighted_jaccard(seeds: csr_array, by_context: csr_array, totals: Floats) -> Floats:
    """The sum of minima over the sum of maxima, from 0 to 1.

    `by_context` has a row for each context and a column for each term; `totals` are its column sums.
    """
    scores = np.zeros((seeds.shape[0], len(totals)), dtype=np.float32)
    for seed in range(seeds.shape[0]):
        cells = slice(*seeds.indptr[seed : seed + 2])
        weights, shared = seeds.data[cells], by_context[seeds.indices[cells]]
        least = np.minimum(shared.data, np.repeat(weights, np.diff(shared.indptr)))
        minima = np.bincount(shared.indices, least, len(totals))
        np.divide(minima, totals + weights.sum() - minima, out=scores[seed], where=minima > 0)
    return scores


def context_shares(totals: Floats) -> Vectors:
    """Each context's probability, smoothed so that rare ones do not dominate PMI (Levy and Goldberg)."""
    smoothed = totals**0.75
    return np.asarray(smoothed / max(smoothed.sum(), 1), dtype=np.float32)


def positive_pmi(counts: csr_array, shares: Floats) -> csr_array:
    """Turn counts into positive PMI, in place."""
    counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) * shares[counts.indices]
    np.log(np.maximum(counts.data, 1, out=counts.data), out=counts.data)
    counts.eliminate_zeros()
    return counts


def truncated_svd(matrix: csr_array, rank: int, spare: int = 20, passes: int = 3) -> tuple[Vectors, Vectors]:
    """The largest singular values, and their right vectors as columns; fewer if the matrix has fewer.

    It is the randomised method of Halko, Martinsson and Tropp, with a fixed seed. `spare` dimensions and
    more `passes` make it more exact. At 250 dimensions it is many times faster than ARPACK.
    """
    from scipy.linalg import eigh, lu, qr

    if not matrix.count_nonzero():
        return np.empty(0, np.float32), np.empty((matrix.shape[1], 0), np.float32)
    width, transposed = min(rank + spare, *matrix.shape), matrix.T.tocsr()
    sketch = np.random.default_rng(0).standard_normal((matrix.shape[0], width), np.float32)
    for _ in range(passes):
        sketch = lu(product(matrix, product(transposed, sketch)), permute_l=True, check_finite=False)[0]
    span = qr(product(transposed, sketch), mode="economic", check_finite=False)[0]
    image = product(matrix, span)
    squares, turn = eigh((image.T @ image).astype(np.float64))
    kept = np.flatnonzero(squares > squares[-1] * 1e-6)[::-1][:rank]
    return np.sqrt(squares[kept]).astype(np.float32), span @ turn[:, kept].astype(np.float32)


def unit_rows(vectors: Floats) -> Vectors:
    """Rows scaled to length 1, so that their products are cosines. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-12)[..., None], dtype=np.float32)


def normalised(matrix: csr_array) -> csr_array:
    """Scale the rows to length 1, in place."""
    squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape).sum(axis=1)
    matrix.data /= np.repeat(np.sqrt(np.maximum(squares, 1e-12)), np.diff(matrix.indptr))
    return matrix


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
