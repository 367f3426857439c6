"""Weights and similarities over term-by-context matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating[Any]]


def with_values(matrix: sparse.csr_array, values: Floats) -> sparse.csr_array:
    """The same cells with other values."""
    return sparse.csr_array(
        (values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), matrix.shape
    )


def entropy_weights(counts: sparse.csr_array) -> Floats:
    """Grefenstette's weight of each context, 1 − H / log n: 1 if one term has it, 0 if all have it alike."""
    share = counts.data / counts.sum(axis=0)[counts.indices]
    entropy = np.bincount(counts.indices, -share * np.log(share), counts.shape[1])
    return np.asarray((1 - entropy / np.log(max(counts.shape[0], 2))).clip(0), dtype=np.float32)


def weighted_jaccard(seeds: sparse.csr_array, by_context: sparse.csr_array, totals: Floats) -> Floats:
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


def context_shares(counts: sparse.csr_array) -> Floats:
    """Each context's probability, smoothed so that rare ones do not dominate PMI (Levy and Goldberg)."""
    smoothed = counts.sum(axis=0) ** 0.75
    return np.asarray(smoothed / max(smoothed.sum(), 1), dtype=np.float32)


def positive_pmi(counts: sparse.csr_array, shares: Floats) -> sparse.csr_array:
    expected = np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) * shares[counts.indices]
    weights = with_values(counts, np.log(counts.data / expected).clip(0)).copy()
    weights.eliminate_zeros()
    return weights


def truncated_svd(matrix: sparse.csr_array, rank: int) -> tuple[Floats, Floats]:
    """The largest singular values, and their right vectors as columns; fewer if the matrix has fewer.

    It is the randomised method of Halko, Martinsson and Tropp, with a fixed seed. At 250 dimensions it
    is many times faster than ARPACK, whose start is also harder to fix.
    """
    from scipy import linalg

    width = min(rank + 20, *matrix.shape)
    if not matrix.count_nonzero():
        return np.empty(0, np.float32), np.empty((matrix.shape[1], 0), np.float32)
    transposed = matrix.T.tocsr()
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], width), dtype=np.float32)
    for _ in range(3):
        basis = linalg.lu(matrix @ (transposed @ basis), permute_l=True, check_finite=False)[0]
    projected = transposed @ linalg.qr(basis, mode="economic", check_finite=False)[0]
    squares, vectors = linalg.eigh((projected.T @ projected).astype(np.float64))
    kept = np.flatnonzero(squares > squares[-1] * 1e-6)[::-1][:rank]
    values = np.sqrt(squares[kept]).astype(np.float32)
    return values, projected @ (vectors[:, kept] / values).astype(np.float32)


def unit_rows(vectors: Floats) -> Floats:
    """Rows scaled to length 1, so that their products are cosines. A row of zeros stays so."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), dtype=np.float32)
