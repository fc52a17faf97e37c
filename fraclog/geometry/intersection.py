"""Whether a labelled tree is held: the paper's unification (Levy and Pollack, section 6).

The tree is held when its leaves' inverse images have a common point whose inner nodes are off
the attractor. Neither verdict rests on an approximation. "Yes" needs a point that decodes into
every disc. "No" needs polygons that certainly enclose the inverse images to have nothing in
common, which shapely decides. Between the two, the search zooms in on what the polygons leave,
where the maps are more nearly affine and the polygons tighter. It puts out a witness, a point
that decodes to the tree, for each tree that is held.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import SQUARE, Boxes, pick
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import Shape, inner_nodes
from fraclog.geometry.witness import decodes_to
from fraclog.support.arrays import Floats, Ints, distinct
from fraclog.support.errors import ModelError

Polygons = NDArray[np.object_]

VERTICES = 16
"""The corners of the polygon that is drawn around a disc."""

MOST_WINDOWS = 4096
"""A tree that is still undecided in this many windows has discs that touch within rounding."""

MOST_ROUNDS = 64
"""Each round at least halves a window, so float64's 53 bits run out before the rounds do."""

WINDOW = shapely.box(-1, -1, 1, 1)
"""Any window, in its own frame."""


def intersect(
    attractor: Attractor, discs: Discs, shape: Shape, leaves: Ints, trees: Ints, windows: Boxes
) -> tuple[Ints, Floats]:
    """Search some boxes of roots for a witness of each tree.

    Args:
        attractor: The terminal test.
        discs: The labels.
        shape: The shape of all the trees.
        leaves: The trees' discs, of shape (leaves, trees).
        trees: For each window, the column of `leaves` that is sought in it.
        windows: The boxes to search.

    Returns:
        The columns of `leaves` that are held, and a point that decodes to each.

    Raises:
        ModelError: If float64 cannot tell whether some tree is held.
    """
    witnesses = np.full((2, leaves.shape[1]), np.nan)
    for _ in range(MOST_ROUNDS):
        polygons = _bounding_polygons(attractor, discs, shape, leaves[:, trees], windows)
        rest = np.flatnonzero(~shapely.is_empty(polygons))
        polygons, trees, windows = polygons[rest], trees[rest], windows[rest]
        # Try one point of each polygon, and keep each tree's first that succeeds.
        inner = shapely.get_coordinates(shapely.point_on_surface(polygons)).T
        points = windows.centers + windows.reach * inner
        sure = np.zeros(len(trees), dtype=bool)
        held = np.flatnonzero(decodes_to(attractor, discs, shape, leaves[:, trees], points, sure))
        first, _ = distinct(trees[held])
        witnesses[:, trees[held[first]]] = points[:, held[first]]
        rest = np.flatnonzero(np.isnan(witnesses[0, trees]))
        if not len(rest):
            found = np.flatnonzero(~np.isnan(witnesses[0]))
            return found, witnesses[:, found]
        windows, trees = _zoom(windows[rest], polygons[rest]), trees[rest].repeat(4)
        if np.bincount(trees).max() > MOST_WINDOWS:
            break
    culprits = ", ".join(map(str, leaves[:, np.bincount(trees).argmax()]))
    raise ModelError(
        f"the inverse images of discs {culprits} so nearly touch that float64 cannot tell "
        "whether they meet; move one of them"
    )


def _zoom(windows: Boxes, polygons: Polygons) -> Boxes:
    """Four windows for each polygon, which cover its bounding box and the rounding of that."""
    bounds = shapely.bounds(polygons).T
    low, high = (windows.centers + windows.reach * corner for corner in (bounds[:2], bounds[2:]))
    return (Boxes(low - 1e-15, high + 1e-15) & SQUARE).quartered()


def _bounding_polygons(
    attractor: Attractor, discs: Discs, shape: Shape, leaves: Ints, windows: Boxes
) -> Polygons:
    """For each window, a polygon around its points that decode to its tree.

    Each is in its window's own frame, [-1, 1]², so that GEOS works as well at any scale.
    """
    polygons = np.full(len(windows), WINDOW, dtype=object)
    roots = TaylorEnclosures.of_boxes(windows)
    for path, disc in zip(shape, leaves, strict=True):
        image, label = roots.forward(attractor.decoder, path), discs[disc]
        polygons[~image.boxes.meet_discs(label.centers, label.radii)] = shapely.Polygon()
        rows = np.flatnonzero(~shapely.is_empty(polygons))
        kept, ellipses = _pulled_back(image[rows], _around_disc(image[rows], label[rows]))
        polygons[rows[kept]] = shapely.intersection(polygons[rows[kept]], ellipses)
    # Take away the roots whose inner nodes are certainly terminals.
    for path in inner_nodes(shape):
        rows = np.flatnonzero(~shapely.is_empty(polygons))
        owner, pieces = attractor.pieces(roots[rows].forward(attractor.decoder, path))
        polygons[rows[owner[pieces.boxes.within(SQUARE)]]] = shapely.Polygon()
        kept, covered = _pulled_back(pieces, _inside_square(pieces))
        for row, cover in zip(rows[owner[kept]], covered, strict=True):
            polygons[row] = shapely.difference(_areas(polygons[row]), cover)
    return polygons


def _areas(geometry: shapely.Geometry) -> shapely.Geometry:
    """Without the lines that polygons leave where they only touch; enclosures have slack."""
    if isinstance(geometry, shapely.GeometryCollection):
        return shapely.union_all([part for part in geometry.geoms if part.area])
    return geometry


def _around_disc(image: TaylorEnclosures, discs: Discs) -> Floats:
    """A polygon around each disc, as offsets of shape (2, VERTICES, n) from the image's centre.

    One edge faces the image squarely, so the fit there improves as the image shrinks even though
    the number of vertices does not grow.
    """
    offset = discs.centers - image.center
    # Dividing by the cosine makes the edges, and not the corners, touch the circle.
    radius = (discs.radii + np.hypot(*image.error) + 1e-15) / np.cos(np.pi / VERTICES)
    turns = (np.arange(VERTICES)[:, None] + 0.5) * (2 * np.pi / VERTICES)
    angles = np.arctan2(offset[1], offset[0]) + turns
    corners: Floats = offset[:, None] + radius * np.array([np.cos(angles), np.sin(angles)])
    return corners


def _inside_square(pieces: TaylorEnclosures) -> Floats:
    """The square less each piece's error, as offsets of shape (2, 4, n) from its centre."""
    # A piece that is known so loosely vouches for nothing, and NaN drops it.
    error = np.where(pieces.error < 0.25, pieces.error, np.nan)[:, None]
    upper = np.array([[0, 1, 1, 0], [0, 0, 1, 1]], dtype=bool)[..., None]
    corners: Floats = np.where(upper, 1 - error, error) - pieces.center[:, None]
    return corners


def _pulled_back(images: TaylorEnclosures, offsets: Floats) -> tuple[Ints, Polygons]:
    """The polygons in the window's frame, for the images that are sound enough to invert."""
    with np.errstate(all="ignore"):
        inverse = images.inverse_jacobian()
        corners = np.einsum("ijn,jkn->ikn", inverse, offsets)
        condition = np.abs(inverse).max(axis=(0, 1)) * images.reach.max(axis=0)
        # Past these sizes the corners are mostly rounding. Leaving one out only loosens a bound.
        kept = np.flatnonzero((np.abs(corners).max(axis=(0, 1)) < 1e14) & (condition < 1e13))
    return kept, np.asarray(shapely.polygons(pick(corners, kept).T))
