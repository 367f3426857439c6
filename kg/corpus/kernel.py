"""Compiling the few hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Hashes = NDArray[np.uint64]
Traits = NDArray[np.uint16]

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
_Function = TypeVar("_Function", bound=Callable[..., object])


def kernel(function: _Function) -> _Function:
    """Compile a loop that releases the GIL, and cache its machine code on disk.

    A kernel allocates nothing: its caller passes the output arrays. That lets numba leave out
    reference counting (`_nrt`), which otherwise costs more than the work in these short calls.
    """
    return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """Compile a step of a kernel into its callers, since passing arrays costs more than it does."""
    options: dict[str, Any] = {
        **_OPTIONS,
        "forceinline": True,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }
    return cast(_Function, numba.njit(**options)(function))


def frozen(array: NDArray[np.generic]) -> None:
    """Mark an array read-only, as mapped ones are, so that one compiled version serves both."""
    array.flags.writeable = False


def collect(fill: Callable[[Ints], int], columns: int, guess: int) -> Ints:
    """Run a kernel that writes the rows that fit and returns how many it has; again if they did not fit."""
    while True:
        rows = np.empty((guess + 1, columns), np.int32)
        guess = fill(rows)
        if guess < len(rows):
            return rows[:guess]
