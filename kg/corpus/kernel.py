"""Compiling the few hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Hashes = NDArray[np.uint64]
Traits = NDArray[np.uint16]

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
_Function = TypeVar("_Function", bound=Callable[..., object])


class _MachineCode(FunctionCache):
    def load_overload(self, sig: object, target_context: object) -> object:
        """As numba's own, but without first loading the compiler, which takes a third of a second.

        Kernels can do without it, since they call neither numba's allocator nor BLAS.
        """
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def kernel(function: _Function) -> _Function:
    """Compile a loop that releases the GIL, and cache its machine code on disk.

    A kernel allocates nothing: its caller passes the output arrays. That lets numba leave out
    reference counting (`_nrt`), which otherwise costs more than the work in these short calls.
    """
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _MachineCode(function)  # type: ignore[no-untyped-call]
    return cast(_Function, dispatcher)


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
