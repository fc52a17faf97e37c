"""Array types, and the few index idioms that numpy has no single call for."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def spans(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges [start, start + count), and which range each came from.

    >>> spans(np.array([10, 20]), np.array([2, 1]))
    (array([0, 0, 1]), array([10, 11, 20]))
    """
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - offsets(counts))[owner]


def offsets(counts: Ints) -> Ints:
    """Where each range starts when ranges of these lengths are laid end to end."""
    return np.cumsum(counts) - counts
