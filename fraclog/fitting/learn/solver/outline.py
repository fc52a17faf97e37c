"""Signed distance into the attractor approximant, in a form that has weight gradients.

A_N (Levy and Pollack, section 6) is the union of 2^N pieces, each the image of the square under
one path. Every point on a piece's edge is the image of a known point on the square's edge, so it
moves smoothly with the weights. Distance is taken piece by piece, which understates how far
inside a point is where pieces overlap.
"""

from math import inf, sqrt

import numpy as np

from fraclog.fitting.learn.solver.maps import child
from fraclog.support.arrays import Floats
from fraclog.support.jit import inlined, kernel

BOX_POINTS = 2
"""A piece's last two points are the corners of its bounding box; the rest, its closed outline."""


@kernel
def trace_outline(weights: Floats, depth: int, segments: int) -> Floats:
    """The outline of each piece. Piece k is the image at node 2^depth + k.

    Args:
        weights: The decoder.
        depth: N.
        segments: How many straight lines stand for each outline.
    """
    pieces = np.empty((1 << depth, segments + 1 + BOX_POINTS, 2))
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
    sides = 4 * turn
    # Each coordinate rises along one side, rests at 1 along the next, and falls along the third.
    x, y = min(sides, 3 - sides), min(sides - 1, 4 - sides)
    return min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)


@kernel
def signed_distance(
    pieces: Floats, x: float, y: float, floor: float
) -> tuple[float, float, float, int, float]:
    """How far inside A_N a point lies; negative outside.

    The result is (distance, its slope in x, its slope in y, piece, turn), where the last two name
    the nearest edge point: the image in that piece of `on_square(turn)`.

    Args:
        pieces: From `trace_outline`.
        x: The point's x.
        y: The point's y.
        floor: The least distance to return. Pieces further off than this are skipped.
    """
    best = (floor, 0.0, 0.0, 0, 0.0)
    for k in range(len(pieces)):
        across = min(x - pieces[k, -2, 0], pieces[k, -1, 0] - x)
        up = min(y - pieces[k, -2, 1], pieces[k, -1, 1] - y)
        # A point is no further inside a piece than it is inside the piece's box.
        if min(across, up) > best[0]:
            found = _distance_into_piece(pieces, k, x, y)
            if found[0] > best[0]:
                best = found
    return best


@inlined
def _distance_into_piece(
    pieces: Floats, k: int, x: float, y: float
) -> tuple[float, float, float, int, float]:
    """`signed_distance` for piece k alone."""
    segments = pieces.shape[1] - 1 - BOX_POINTS
    least, away_x, away_y, place, inside = inf, 0.0, 0.0, 0.0, False
    for i in range(segments):
        px, py = x - pieces[k, i, 0], y - pieces[k, i, 1]
        ex, ey = pieces[k, i + 1, 0] - pieces[k, i, 0], pieces[k, i + 1, 1] - pieces[k, i, 1]
        # The even-odd rule: does a ray to the right from the point cross this segment?
        if (py < 0) != (y < pieces[k, i + 1, 1]) and (px * ey < py * ex) == (ey > 0):
            inside = not inside
        # How far along the segment its nearest point is. The tiny terms keep 0 / 0 away.
        t = min(max((px * ex + py * ey) / (ex * ex + ey * ey + 1e-30), 0.0), 1.0)
        dx, dy = px - t * ex, py - t * ey
        if dx * dx + dy * dy < least:
            least, away_x, away_y, place = dx * dx + dy * dy, dx, dy, i + t
    distance = (sqrt(least) + 1e-15) * (1 if inside else -1)
    return distance, away_x / distance, away_y / distance, k, place / segments


@kernel
def signed_distances(pieces: Floats, points: Floats, floor: float) -> Floats:
    """`signed_distance` for many points, without the slopes.

    Args:
        pieces: From `trace_outline`.
        points: One to a row.
        floor: The least distance to return.
    """
    distances = np.empty(len(points))
    for i in range(len(points)):
        distances[i] = signed_distance(pieces, points[i, 0], points[i, 1], floor)[0]
    return distances
