"""How the hot loops are handed to numba.

Python notices Ctrl-C only between calls, so a long job should be run in slices. A kernel that
Python calls should return numbers, and write its arrays into the caller's: numba turns a Ctrl-C
that arrives while it builds a tuple of arrays into a SystemError.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# Releasing the interpreter's lock lets threads train on all cores; numpy's error model drops
# the test for zero before each division.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code on disk if possible."""
    return _cached(function, _OPTIONS)


def fast_kernel(function: Function) -> Function:
    """As `kernel`, but the sums in `function` may be reordered, so that loops can be vectorised.

    It must never be given NaN or infinity.
    """
    return _cached(function, _OPTIONS | {"fastmath": True})


def _cached(function: Function, options: dict[str, Any]) -> Function:
    # numba's cache notices edits to the kernel's own file only, though the code and the constants
    # that it takes from other files are compiled into it. The cache's file is named after the
    # function, so a fingerprint of those in the name makes any edit to them count.
    function.__qualname__ += f"_{_fingerprint(function):08x}"
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba can write neither beside the source nor in the user's cache
        return cast(Function, numba.njit(**options)(function))


def inlined(function: Function) -> Function:
    """Compile `function` into each kernel that calls it.

    A real call would cost more than a layer of the paper's network does.
    """
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


def _fingerprint(function: Callable[..., Any]) -> int:
    """A checksum of the compiled code and the numbers that a function's module has imported."""
    sources: dict[str, bytes] = {}
    numbers: list[str] = []
    pending = [function.__globals__]
    while pending:
        names = pending.pop()
        if names["__name__"] in sources:
            continue
        sources[names["__name__"]] = Path(names["__file__"]).read_bytes()
        for value in list(names.values()):
            if is_jitted(value):
                pending.append(value.py_func.__globals__)
            elif isinstance(value, ModuleType) and _has_kernels(value, names["__name__"]):
                pending.append(vars(value))
            elif isinstance(value, int | float):
                numbers.append(repr(value))
    return zlib.crc32(b"".join(sources.values()) + " ".join(numbers).encode())


def _has_kernels(module: ModuleType, importer: str) -> bool:
    same_project = module.__name__.partition(".")[0] == importer.partition(".")[0]
    return same_project and any(map(is_jitted, vars(module).values()))
