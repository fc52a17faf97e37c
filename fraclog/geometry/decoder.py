"""The RAAM decoder as two maps of the unit square (Levy and Pollack, section 4).

It puts out where a tree's children lie, given its root, and the root, given a child.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fraclog.support.arrays import Floats, Ints
from fraclog.support.errors import ModelError

Path: TypeAlias = str
"""A way down a tree: "RL" is the right child's left child, and "" the root."""

Affine: TypeAlias = tuple[float, float, float, float, float, float]
"""(a, b, c, d, e, f), the map (x, y) -> (a x + b y + e, c x + d y + f)."""

SIDES = "LR"


@dataclass(frozen=True, eq=False, init=False)
class Decoder:
    """Twelve weights: T_i(p) = sigmoid(weights[i] @ p + biases[i]), with 0 left and 1 right.

    Points travel as separate x and y arrays, which numpy runs through several times faster than
    an array of pairs.
    """

    weights: Floats
    biases: Floats

    def __init__(self, weights: ArrayLike, biases: ArrayLike) -> None:
        for name, values, shape in (("weights", weights, (2, 2, 2)), ("biases", biases, (2, 2))):
            array = np.array(values, dtype=np.float64)
            if array.shape != shape or not np.isfinite(array).all():
                raise ModelError(f"a decoder's {name} must be finite numbers of shape {shape}")
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    def __reduce__(self) -> tuple[type["Decoder"], tuple[Floats, Floats]]:
        return Decoder, (self.weights, self.biases)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Decoder) and self.maps == other.maps

    def __hash__(self) -> int:
        return hash(tuple(self.maps.values()))

    @cached_property
    def maps(self) -> dict[str, Affine]:
        """Each side's map before the sigmoid."""
        return {
            side: (*self.weights[i].ravel().tolist(), *self.biases[i].tolist())
            for i, side in enumerate(SIDES)
        }

    @cached_property
    def inverse_maps(self) -> dict[str, Affine]:
        """Each side's inverse map after the logit."""
        inverses = {}
        for side, (a, b, c, d, e, f) in self.maps.items():
            det = a * d - b * c
            # Relative to the weights' size, this bounds the condition number by about 1e12.
            squared_norm = a * a + b * b + c * c + d * d
            if not abs(det) > 1e-12 * max(squared_norm, 1e-12):
                raise ModelError(f"the decoder's map {side} is not invertible")
            a, b, c, d = d / det, -b / det, -c / det, a / det
            inverses[side] = (a, b, c, d, -a * e - b * f, -c * e - d * f)
        return inverses

    def maps_at(self, sides: Ints) -> Floats:
        """For each of `sides`, 0 for left or 1 for right, its map as a column of six."""
        return self._columns.take(sides, axis=1)

    def inverse_maps_at(self, sides: Ints) -> Floats:
        """As `maps_at` for `sides`, but of the inverse maps."""
        return _as_columns(self.inverse_maps).take(sides, axis=1)

    @cached_property
    def _columns(self) -> Floats:
        return _as_columns(self.maps)

    def forward(self, path: Path, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Where the node at `path` lies in the trees whose roots are the points (`x`, `y`)."""
        for side in path:
            a, b, c, d, e, f = self.maps[side]
            x, y = sigmoid(a * x + b * y + e), sigmoid(c * x + d * y + f)
        return x, y

    def inverse(self, path: Path, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The roots whose node at `path` lies at the points (`x`, `y`).

        A point that the square does not reach gives a root outside the square, or NaN.
        """
        with np.errstate(all="ignore"):
            for side in reversed(path):
                a, b, c, d, e, f = self.inverse_maps[side]
                u, v = logit(x), logit(y)
                x, y = a * u + b * v + e, c * u + d * v + f
        return x, y


def _as_columns(maps: Mapping[str, Affine]) -> Floats:
    return np.column_stack([maps[side] for side in SIDES])


@np.errstate(over="ignore")  # a saturated unit overflows to the right answer, 0
def sigmoid(z: Floats) -> Floats:
    """The logistic function of each of `z`, which lies between 0 and 1."""
    value: Floats = 1.0 / (1.0 + np.exp(-z))
    return value


def logit(p: Floats) -> Floats:
    """The inverse of the sigmoid, for each of `p`."""
    odds: Floats = np.log(p / (1 - p))
    return odds
