"""The paper's sets as shapely polygons (Levy and Pollack, section 6).

These polygons follow the true curves to a tolerance. They serve pictures and measurements;
whether a tree is held is decided in `intersection`, which does not depend on one.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import numpy as np
import shapely
from shapely import Geometry

from fraclog.geometry.attractor import ATTRACTOR_DEPTH, Attractor, map_range
from fraclog.geometry.decoder import SIDES, Decoder, Path
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import LEAF, Shape, children, inner_nodes
from fraclog.support.arrays import Floats

UNIT_SQUARE = shapely.box(0, 0, 1, 1)

TOLERANCE = 2e-5
"""How far an edge may stray from its curve, as a share of the figure's size."""

MOST_HALVINGS = 24
"""How often an edge may be split. Only an edge on which the logit blows up needs so many."""


def image(decoder: Decoder, path: Path, area: Geometry) -> Geometry:
    """T_path(area): where the `decoder` takes the points of `area` by the maps along `path`."""
    for side in path:
        area = _warp(area, partial(decoder.forward, side))
    return area


def inverse_image(decoder: Decoder, path: Path, area: Geometry) -> Geometry:
    """The points of the square that the `decoder` takes into `area` along `path`."""
    for side in reversed(path):
        # The logit has no value at the square's edge, which lies beyond the map's range anyway.
        bounds = map_range(decoder, side)
        corners = [*bounds.low[:, 0], *bounds.high[:, 0]]
        reachable = shapely.box(*np.clip(corners, 1e-15, 1 - 1e-15))
        area = _warp(shapely.intersection(area, reachable), partial(decoder.inverse, side))
        area = _polygons(shapely.intersection(area, UNIT_SQUARE))
    return area


@lru_cache(maxsize=64)
def approximant(decoder: Decoder, depth: int) -> Geometry:
    """A_depth: the square, copied by both maps of the `decoder`, `depth` times over."""
    ATTRACTOR_DEPTH.check(depth)
    if depth <= 0:
        return UNIT_SQUARE
    previous = approximant(decoder, depth - 1)
    return shapely.union_all([image(decoder, side, previous) for side in SIDES])


@lru_cache(maxsize=1024)
def region(attractor: Attractor, shape: Shape) -> Geometry:
    """The points that decode to trees of this `shape`, with `attractor` as the terminal test."""
    terminals = approximant(attractor.decoder, attractor.depth)
    if shape == LEAF:
        return terminals
    left, right = (
        _inverse_region(attractor, side, child)
        for side, child in zip(SIDES, children(shape), strict=True)
    )
    return _polygons(shapely.difference(_polygons(shapely.intersection(left, right)), terminals))


def outlines(discs: Discs) -> list[Geometry]:
    """Each of the `discs` as an inscribed polygon, 0.03% of its radius short at worst."""
    turn = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    ring = np.column_stack([np.cos(turn), np.sin(turn)])
    rims = discs.centers.T[:, None] + discs.radii[:, None, None] * ring
    return [shapely.Polygon(rim) for rim in rims]


def inverse_images(decoder: Decoder, shape: Shape, leaves: Discs) -> list[Geometry]:
    """The inverse image of each leaf's disc along its path.

    Args:
        decoder: The two maps.
        shape: The paths to the leaves.
        leaves: A disc for each path.
    """
    pairs = zip(shape, outlines(leaves), strict=True)
    return [inverse_image(decoder, path, outline) for path, outline in pairs]


def tree_region(attractor: Attractor, shape: Shape, leaves: Discs) -> shapely.MultiPolygon:
    """The points that decode to a labelled tree.

    Args:
        attractor: The terminal test.
        shape: The paths to the tree's leaves.
        leaves: A disc for each path.
    """
    common = shapely.intersection_all(inverse_images(attractor.decoder, shape, leaves))
    # A point whose path reaches the attractor early decodes to a smaller tree.
    for path in inner_nodes(shape):
        common = shapely.difference(_polygons(common), _inverse_region(attractor, path, LEAF))
    return _polygons(common)


@lru_cache(maxsize=1024)
def _inverse_region(attractor: Attractor, path: Path, shape: Shape) -> Geometry:
    return inverse_image(attractor.decoder, path, region(attractor, shape))


def _warp(area: Geometry, move: Callable[[Floats, Floats], tuple[Floats, Floats]]) -> Geometry:
    """The area under a smooth one-to-one map, with vertices added where its edges bend."""

    def warp_ring(ring: shapely.LinearRing) -> Floats:
        points = shapely.get_coordinates(ring).T
        for _ in range(MOST_HALVINGS):
            moved = np.array(move(*points))
            middles = (points[:, :-1] + points[:, 1:]) / 2
            chord_middles = (moved[:, :-1] + moved[:, 1:]) / 2
            stray = np.hypot(*(move(*middles) - chord_middles))
            # Below 1e-14, what looks like a bend is rounding.
            allowed = max(TOLERANCE * np.ptp(moved, axis=1).max(), 1e-14)
            bent = np.flatnonzero(stray > allowed)
            if not len(bent):
                break
            points = np.insert(points, bent + 1, middles[:, bent], axis=1)
        return moved.T

    # A long edge can bend into an S whose middle does not stray, so start from short ones.
    parts = _parts(shapely.segmentize(_polygons(area), 0.02))
    warped = [
        shapely.Polygon(warp_ring(part.exterior), [warp_ring(hole) for hole in part.interiors])
        for part in parts
    ]
    return _polygons(shapely.make_valid(shapely.MultiPolygon(warped), method="structure"))


def _polygons(geometry: Geometry) -> shapely.MultiPolygon:
    """Without the points and lines that overlay leaves where areas only touch."""
    return shapely.MultiPolygon(list(_parts(geometry)))


def _parts(geometry: Geometry) -> Iterable[shapely.Polygon]:
    for part in shapely.get_parts(shapely.get_parts(geometry)):
        if isinstance(part, shapely.Polygon) and not part.is_empty:
            yield part
