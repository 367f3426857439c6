"""Cells and row products of large matrices, for listed pairs of rows alone."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.corpus.kernel import inlined, kernel
from kg.scoring.fit.network import Reals

Numbers = NDArray[np.int64]
Vectors = NDArray[np.int8]
"""Unit vectors times `SCALE`, in a quarter of the memory. Hardly any component is past 127 / 400."""
SCALE = 400


def matrix(rows: Any, columns: Any, values: Any, shape: tuple[int, int]) -> csr_array:
    """A sparse matrix. Values of one cell add up."""
    places = (np.asarray(rows, np.int32), np.asarray(columns, np.int32))
    return csr_array((np.broadcast_to(np.asarray(values, np.float32), len(places[0])), places), shape=shape)


def cells(table: csr_array, rows: Numbers, columns: Numbers) -> Reals:
    out = np.empty(len(rows), np.float32)
    _cells(*_parts(table), rows, columns, out)
    return out


def dots(left: Any, right: Any, left_rows: Numbers, right_rows: Numbers) -> Reals:
    """The product of each listed row of `left` with one of `right`. Both are dense, or both sparse."""
    out = np.empty(len(left_rows), np.float32)
    if isinstance(left, np.ndarray):
        _dense_dots(left, right, left_rows, right_rows, out)
        out /= SCALE ** sum(side.dtype == np.int8 for side in (left, right))
    else:
        _sparse_dots(*_parts(left), *_parts(right), left_rows, right_rows, out)
    return out


def sums(weights: csr_array, rows: Any) -> Any:
    """`weights @ rows`, for rows that are sparse or `Vectors`."""
    if not isinstance(rows, np.ndarray):
        return weights @ rows
    out = np.zeros((weights.shape[0], rows.shape[1]), np.float32)
    _sums(*_parts(weights), rows, out)
    return out


def _parts(table: csr_array) -> tuple[NDArray[np.int32], NDArray[np.int32], Reals]:
    table.sort_indices()
    starts, columns = (part.astype(np.int32, copy=False) for part in (table.indptr, table.indices))
    return starts, columns, table.data.astype(np.float32, copy=False)


@inlined
def _place(columns: NDArray[np.int32], low: int, high: int, column: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if columns[middle] < column:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _cells(starts: Any, columns: Any, values: Reals, rows: Numbers, wanted: Numbers, out: Reals) -> None:
    for pair in range(len(rows)):
        end = starts[rows[pair] + 1]
        at = _place(columns, starts[rows[pair]], end, wanted[pair])
        out[pair] = values[at] if at < end and columns[at] == wanted[pair] else 0


@kernel
def _sparse_dots(
    starts: Any,
    columns: Any,
    values: Reals,
    other_starts: Any,
    other_columns: Any,
    other_values: Reals,
    rows: Numbers,
    other_rows: Numbers,
    out: Reals,
) -> None:
    """The right row is searched and not walked, since it may be the sum of a very large family."""
    for pair in range(len(rows)):
        at, end, total = other_starts[other_rows[pair]], other_starts[other_rows[pair] + 1], 0.0
        for cell in range(starts[rows[pair]], starts[rows[pair] + 1]):
            at = _place(other_columns, at, end, columns[cell])
            if at == end:
                break
            if other_columns[at] == columns[cell]:
                total += values[cell] * other_values[at]
        out[pair] = total


@kernel
def _sums(starts: Any, columns: Any, weights: Reals, vectors: Vectors, out: Reals) -> None:
    for row in range(len(out)):
        for cell in range(starts[row], starts[row + 1]):
            vector, weight = columns[cell], np.float32(weights[cell] / SCALE)
            for column in range(out.shape[1]):
                out[row, column] += weight * np.float32(vectors[vector, column])


@numba.njit(nogil=True, cache=True, fastmath=True)
def _dense_dots(left: Any, right: Any, left_rows: Numbers, right_rows: Numbers, out: Reals) -> None:
    for pair in range(len(out)):
        one, other, total = left_rows[pair], right_rows[pair], np.float32(0)
        for column in range(left.shape[1]):
            total += np.float32(left[one, column]) * np.float32(right[other, column])
        out[pair] = total
