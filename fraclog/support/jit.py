"""How the hot loops are handed to numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Releasing the interpreter's lock lets threads train on all cores; numpy's error model drops
# the test for zero before each division.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code on disk if possible."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba can write neither beside the source nor in the user's cache
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile `function` into each kernel that calls it.

    A real call would cost more than a layer of the paper's network does.
    """
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))
