"""Real values become symbols: each is replaced by the number of its bin, counted from 0."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fraclog.chaos.symbols import ALPHABET
from fraclog.support.arrays import Floats
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogError

Bins: TypeAlias = int | Sequence[float]
"""A number of bins that hold equally many values, or else the cuts between the bins."""


def quantile_cuts(values: ArrayLike, bins: int) -> list[float]:
    """The cuts that put equally many values into each bin. Where two would coincide, one is kept.

    Args:
        values: A sequence of numbers.
        bins: How many bins.

    >>> quantile_cuts(range(9), 4)
    [2.0, 4.0, 6.0]
    """
    whole_number(bins, "the number of bins", least=2, most=ALPHABET.value)
    cuts = np.quantile(_numbers(values, "the values to bin"), np.arange(1, bins) / bins)
    return sorted(set(cuts.tolist()))


def binned(values: ArrayLike, bins: Bins) -> list[int]:
    """The number of each value's bin. A value on a cut goes below it, as in `pandas.qcut`.

    Args:
        values: A sequence of numbers.
        bins: How many bins to make by quantiles, or the cuts between bins. To score held-out
            values, give the `quantile_cuts` of those that were learned from.

    >>> binned([0.3, 9.1, 0.1, 5.0], 2), binned([0.3, 9.1], [0.2, 0.4])
    ([0, 1, 0, 1], [1, 2])
    """
    given: Any = bins
    cuts = _numbers(given if np.ndim(given) else quantile_cuts(values, given), "the cuts")
    if (np.diff(cuts) <= 0).any():
        raise FraclogError(f"the cuts must rise, and {cuts.tolist()} do not")
    places: list[int] = np.searchsorted(cuts, _numbers(values, "the values to bin")).tolist()
    return places


def _numbers(values: ArrayLike, what: str) -> Floats:
    try:
        numbers = np.atleast_1d(np.asarray(values, np.float64).squeeze())
    except (TypeError, ValueError, OverflowError) as error:
        raise FraclogError(f"{what} must be numbers: {error}") from None
    if numbers.ndim != 1 or not numbers.size or not np.isfinite(numbers).all():
        raise FraclogError(f"{what} must be one sequence of finite numbers, and not empty")
    return numbers
