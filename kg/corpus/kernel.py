"""Compiling the few hot loops."""

import sys
from collections.abc import Callable
from inspect import ismodule
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import is_jitted
from numpy.typing import NDArray
from xxhash import xxh32_hexdigest

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Ints = NDArray[np.int32]
Hashes = NDArray[np.uint64]
Traits = NDArray[np.uint16]

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
_STEP: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_Function = TypeVar("_Function", bound=Callable[..., object])


def kernel(function: _Function) -> _Function:
    """Compile a loop that releases the GIL, and cache its machine code on disk.

    A kernel allocates nothing: its caller passes the output arrays. That lets numba leave out
    reference counting (`_nrt`), which otherwise costs more than the work in these short calls.
    """
    # numba notices an edit only to the kernel's own file. It files the code under the kernel's name,
    # so a name that tells what was imported keeps old steps and constants from being served.
    imported = repr((_OPTIONS, _compiled_in(function.__module__, set())))
    function.__qualname__ += f"_{xxh32_hexdigest(imported.encode())}"
    return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))


def _compiled_in(module: str, seen: set[str]) -> list[object]:
    """A module's constants, and the source and constants of the package's modules whose steps it uses."""
    seen.add(module)
    found: list[object] = []
    for name, value in vars(sys.modules[module]).items():
        if isinstance(value, int | float):
            found.append((name, value))
        elif is_jitted(value) or ismodule(value):
            home = value.__name__ if ismodule(value) else value.__module__
            if home not in seen and home.split(".")[0] == module.split(".")[0]:
                other = sys.modules[home]
                has_steps = any(map(is_jitted, vars(other).values()))
                found += [has_steps and Path(str(other.__file__)).read_bytes(), _compiled_in(home, seen)]
    return found


def inlined(function: _Function) -> _Function:
    """Compile a step of a kernel into its callers, since passing arrays costs more than it does."""
    return cast(_Function, numba.njit(forceinline=True, **_STEP)(function))


def called(function: _Function) -> _Function:
    """Compile a step that is long or seldom taken. Copies of it would only slow its callers down."""
    return cast(_Function, numba.njit(**_STEP)(function))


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
