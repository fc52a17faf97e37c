"""Boxes round sets of points, carried through the decoder's maps inside compiled loops."""

from math import inf
from typing import TypeAlias

from fraclog.fitting.learn.solver.maps import child, parent
from fraclog.support.arrays import Floats
from fraclog.support.jit import inlined

Bounds: TypeAlias = tuple[float, float, float, float]
"""Left, bottom, right, top."""

SQUARE = (0.0, 0.0, 1.0, 1.0)


@inlined
def forward(weights: Floats, side: int, box: Bounds) -> Bounds:
    """A box round the image of `box` under one side's map."""
    return _round_corners(weights, side, box, inverse=False)


@inlined
def backward(weights: Floats, side: int, box: Bounds) -> Bounds:
    """A box round the inverse image of `box` under one side's map."""
    return _round_corners(weights, side, box, inverse=True)


@inlined
def _round_corners(weights: Floats, side: int, box: Bounds, inverse: bool) -> Bounds:
    """Each output of a map is monotone in each input, so the corners' images are the extremes."""
    left, bottom, right, top = inf, inf, -inf, -inf
    for x in (box[0], box[2]):
        for y in (box[1], box[3]):
            u, v = parent(weights, side, x, y) if inverse else child(weights, side, x, y)
            left, bottom, right, top = min(left, u), min(bottom, v), max(right, u), max(top, v)
    return left, bottom, right, top


@inlined
def intersect(a: Bounds, b: Bounds) -> Bounds:
    """The common part of the boxes `a` and `b`."""
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


@inlined
def is_empty(box: Bounds) -> bool:
    """Whether `box` has no point, or has a NaN."""
    return not (box[0] <= box[2] and box[1] <= box[3])


@inlined
def read_box(boxes: Floats, k: int) -> Bounds:
    """Row `k` of `boxes` as a tuple, which numba keeps in registers as it would not a slice."""
    return boxes[k, 0], boxes[k, 1], boxes[k, 2], boxes[k, 3]


@inlined
def write_box(boxes: Floats, k: int, box: Bounds) -> None:
    """Make `box` row `k` of `boxes`."""
    boxes[k, 0], boxes[k, 1], boxes[k, 2], boxes[k, 3] = box
