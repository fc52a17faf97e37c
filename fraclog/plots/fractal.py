"""The true attractor as an image, coloured by address (Levy and Pollack, section 4).

The approximants only close in on it. Its points are found by taking one of them, a map's fixed
point, along every path. A point's colour is its address read as a binary fraction, so the left
copy of the attractor has the first half of the colours, and the right copy the second.
"""

from collections import deque
from functools import lru_cache
from math import ceil

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from fraclog.geometry.decoder import SIDES, Decoder, Path
from fraclog.geometry.index.boxes import Boxes
from fraclog.support.arrays import Floats

ADDRESS_COLORS = LinearSegmentedColormap.from_list(
    "address", ["#2A1F66", "#2F55A8", "#1391B0", "#2BAE88", "#E3B022", "#E8702E", "#B92A62"]
)

GRID = 2000
"""The attractor is sampled once in each cell of a grid this fine: twice as fine as any panel."""

PROBES = 200
"""How many points show where a copy of the attractor lies."""

MOST_COPIES, MOST_POINTS, LONGEST_PATH = 400, 300_000, 80
"""Bounds on the work for a magnified view, which matter where copies overlap or barely shrink."""


def attractor_image(decoder: Decoder, view: Boxes, width: int, height: int) -> Floats:
    """RGBA pixels, from the bottom row up, which are clear where the attractor is not.

    Args:
        decoder: The two maps.
        view: One box, of any size: the part of the plane to show.
        width: The number of pixels across.
        height: The number of rows.
    """
    x, y, addresses = _points_in(decoder, view, (view.high - view.low).item(0) / width)
    shares = (np.array([x, y]) - view.low) / (view.high - view.low)
    columns, rows = (shares * [[width], [height]]).astype(np.int64)
    pixels = rows.clip(max=height - 1) * width + columns.clip(max=width - 1)
    counts = np.bincount(pixels, minlength=width * height)
    lit = np.flatnonzero(counts)
    image = np.zeros((width * height, 4))
    image[lit] = ADDRESS_COLORS(np.bincount(pixels, addresses)[lit] / counts[lit])
    image[lit, 3] = np.minimum(0.35 + 0.25 * counts[lit], 1)  # which smooths the edges
    return image.reshape(height, width, 4)


def _points_in(decoder: Decoder, view: Boxes, pixel: float) -> Floats:
    """Rows of x, y and address, about as dense in a tiny view as in the whole square.

    The attractor is two copies of itself, each of which is two smaller copies, and so on. The
    copies that reach into the view are split until they are smaller than it, and each is then
    drawn as an image of the sample.
    """
    sample, size = attractor_sample(decoder), (view.high - view.low).max()
    if size > 0.5:
        return _within(sample, view)
    pending = deque([""])
    copies: dict[Path, float] = {}  # and how many points each needs
    while pending:
        path = pending.popleft()
        probes = np.array(decoder.forward(path, *sample[:2, :PROBES]))
        low, high = probes.min(axis=1, keepdims=True), probes.max(axis=1, keepdims=True)
        across = (high - low).max()
        # The probes may miss a copy's extremities, hence the margin.
        if not Boxes(low - across / 6, high + across / 6).meet(view).all():
            continue
        if (
            across < size / 4
            or len(copies) + len(pending) > MOST_COPIES
            or len(path) > LONGEST_PATH
        ):
            # A copy lights a line of pixels if it is thin, and about n^1.6 if it is n each way.
            girth = 3.5 * abs(np.linalg.det(np.cov(probes))) ** 0.25
            copies[path] = 6 * across / pixel + 8 * (girth / pixel) ** 1.6
        else:
            pending += (side + path for side in SIDES)
    share = min(1, MOST_POINTS / max(sum(copies.values()), 1))
    found = [sample[:, :0]]
    for path, count in copies.items():
        points = sample[:, : ceil(count * share)]
        for side in path:
            points = _moved(decoder, side, points)
        found.append(_within(points, view))
    return np.hstack(found)


@lru_cache(maxsize=4)
def attractor_sample(decoder: Decoder) -> Floats:
    """A point of the `decoder`'s attractor in each grid cell: rows of x, y and address, shuffled.

    The chaos game would crowd some parts and starve others. Here only a point that has reached a
    new cell is taken further, so each cell costs the same.
    """
    fixed_point = decoder.forward("L" * 200, np.array([0.5]), np.array([0.5]))
    newest = np.array([*fixed_point, [0.0]])
    visited = np.zeros((GRID + 1) ** 2, dtype=bool)
    found = []
    while newest.size:
        points = np.hstack([_moved(decoder, side, newest) for side in SIDES])
        columns, rows = (points[:2] * GRID).astype(np.int64)
        cells, first = np.unique(rows * (GRID + 1) + columns, return_index=True)
        newest = points[:, first[~visited[cells]]]
        visited[cells] = True
        found.append(newest)
    return np.random.default_rng(0).permutation(np.hstack(found), axis=1)


def _moved(decoder: Decoder, side: str, points: Floats) -> Floats:
    """The points' images. The map that was applied last is an address's first digit."""
    x, y, addresses = points
    return np.array([*decoder.forward(side, x, y), (SIDES.index(side) + addresses) / 2])


def _within(points: Floats, box: Boxes) -> Floats:
    inside = (points[:2] >= box.low) & (points[:2] <= box.high)
    return points.compress(inside[0] & inside[1], axis=1)
