"""Signed distance into the attractor approximant, in a form that has weight gradients.

A_N is the union of 2^N pieces, each the image of the square under one path. Every point on a
piece's edge is the image of a known point on the square's edge, so it moves smoothly with the
weights. Distance is taken piece by piece, which understates depth where pieces overlap.
"""

from math import inf, sqrt

import numpy as np

from fraclog.fitting.maps import child
from fraclog.support.arrays import Floats
from fraclog.support.jit import inlined, kernel

BOX = 2
"""A piece's last two points are the corners of its bounding box; the rest, its closed outline."""


@kernel
def trace(weights: Floats, depth: int, segments: int) -> Floats:
    """The outline of each piece. Piece k is the image at node 2^depth + k."""
    pieces = np.empty((1 << depth, segments + 1 + BOX, 2))
    for i in range(segments + 1):
        pieces[0, i, 0], pieces[0, i, 1] = on_square(i / segments)
    for done in range(depth):
        for k in range((2 << done) - 1, -1, -1):  # downwards, to read a parent before it is lost
            for i in range(segments + 1):
                x, y = pieces[k // 2, i, 0], pieces[k // 2, i, 1]
                pieces[k, i, 0], pieces[k, i, 1] = child(weights, k % 2, x, y)
    for k in range(len(pieces)):
        for axis in range(2):
            low, high = inf, -inf
            for i in range(segments):
                low, high = min(low, pieces[k, i, axis]), max(high, pieces[k, i, axis])
            pieces[k, -2, axis], pieces[k, -1, axis] = low, high
    return pieces


@inlined
def on_square(turn: float) -> tuple[float, float]:
    """The point this fraction of the way round the unit square."""
    t = 4 * turn
    return min(max(min(t, 3 - t), 0.0), 1.0), min(max(min(t - 1, 4 - t), 0.0), 1.0)


@kernel
def immersion(
    pieces: Floats, x: float, y: float, floor: float
) -> tuple[float, float, float, int, float]:
    """How deep a point lies in A_N (negative outside, and at least `floor`).

    Also the gradient of that depth, and the nearest edge point as a piece and a turn.
    """
    best = (floor, 0.0, 0.0, 0, 0.0)
    for k in range(len(pieces)):
        across = min(x - pieces[k, -2, 0], pieces[k, -1, 0] - x)
        if min(across, y - pieces[k, -2, 1], pieces[k, -1, 1] - y) > best[0]:
            found = piece_immersion(pieces, k, x, y)
            if found[0] > best[0]:
                best = found
    return best


@inlined
def piece_immersion(
    pieces: Floats, k: int, x: float, y: float
) -> tuple[float, float, float, int, float]:
    segments = pieces.shape[1] - 1 - BOX
    least, away_x, away_y, place, inside = inf, 0.0, 0.0, 0.0, False
    for i in range(segments):
        px, py = x - pieces[k, i, 0], y - pieces[k, i, 1]
        ex, ey = pieces[k, i + 1, 0] - pieces[k, i, 0], pieces[k, i + 1, 1] - pieces[k, i, 1]
        if (py < 0) != (y < pieces[k, i + 1, 1]) and (px * ey < py * ex) == (ey > 0):
            inside = not inside
        t = min(max((px * ex + py * ey) / (ex * ex + ey * ey + 1e-30), 0.0), 1.0)
        dx, dy = px - t * ex, py - t * ey
        if dx * dx + dy * dy < least:
            least, away_x, away_y, place = dx * dx + dy * dy, dx, dy, i + t
    depth = (sqrt(least) + 1e-15) * (1 if inside else -1)
    return depth, away_x / depth, away_y / depth, k, place / segments


@kernel
def immersions(pieces: Floats, points: Floats, floor: float) -> Floats:
    depths = np.empty(len(points))
    for i in range(len(points)):
        depths[i] = immersion(pieces, points[i, 0], points[i, 1], floor)[0]
    return depths
