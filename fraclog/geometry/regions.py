"""The paper's sets as shapely polygons (Levy and Pollack, section 6).

These polygons follow the true curves to a tolerance. Where that leaves it in doubt whether a tree
is held, `intersection` decides, which does not depend on one.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry

from fraclog.geometry.attractor import ATTRACTOR_DEPTH, Attractor, map_range
from fraclog.geometry.decoder import SIDES, Decoder, Path
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import LEAF, Shape, children, inner_nodes
from fraclog.support.arrays import Floats
from fraclog.support.errors import ModelError

Areas: TypeAlias = NDArray[np.object_]
"""Polygons and multipolygons in an array, which shapely works through in one call."""

UNIT_SQUARE = shapely.box(0, 0, 1, 1)

TOLERANCE = 2e-5
"""How far an edge may stray from its curve, as a share of the figure's size."""

RIM_VERTICES = 128

LONGEST_EDGE = 0.02
"""A longer edge can bend into an S, whose middle does not show that it has strayed."""

MOST_HALVINGS = 24
"""How often an edge may be split. Only an edge on which the logit blows up needs so many."""


class TooThinError(ModelError):
    """A region whose edges float64 cannot keep apart, as under maps that saturate."""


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
        area = only_area(shapely.intersection(area, UNIT_SQUARE))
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
    return only_area(shapely.difference(only_area(shapely.intersection(left, right)), terminals))


def outlines(discs: Discs) -> list[Geometry]:
    """Each of the `discs` as an inscribed polygon, 0.03% of its radius short at worst."""
    return [shapely.Polygon(rim) for rim in np.stack(_rims(discs, RIM_VERTICES), axis=-1)]


def inverse_discs(
    decoder: Decoder, path: Path, discs: Discs, vertices: int = RIM_VERTICES
) -> Areas:
    """The inverse images of many discs along one path. They may overhang the square.

    Args:
        decoder: The two maps.
        path: The path from the root to the discs.
        discs: The discs.
        vertices: How many points of each rim are pulled back.
    """
    rim_x, rim_y = _rims(discs, vertices)
    x, y = decoder.inverse(path, rim_x, rim_y)
    # The middle of each edge is taken forward again. It should land where the rim's chord has
    # its middle, give or take the chord's own distance from the rim.
    with np.errstate(invalid="ignore"):
        middles = decoder.forward(path, *((z + np.roll(z, 1, axis=1)) / 2 for z in (x, y)))
    distances = np.hypot(*(np.array(middles) - discs.centers[..., None]))
    radii = discs.radii[:, None]
    sag = radii * (1 - np.cos(np.pi / vertices))
    straight = (abs(distances - (radii - sag)) <= sag + 1e-15).all(axis=1)
    inverses = np.empty(len(discs), dtype=object)
    inverses[straight] = shapely.polygons(np.stack([x[straight], y[straight]], axis=-1))
    for row in np.flatnonzero(~straight).tolist():  # large, or partly out of the path's reach
        inverses[row] = inverse_image(decoder, path, outlines(discs[row : row + 1])[0])
    return inverses


def inverse_images(decoder: Decoder, shape: Shape, leaves: Discs) -> list[Geometry]:
    """The inverse image of each leaf's disc along its path.

    Args:
        decoder: The two maps.
        shape: The paths to the leaves.
        leaves: A disc for each path.
    """
    inverses = [
        inverse_discs(decoder, path, leaves[place : place + 1])[0]
        for place, path in enumerate(shape)
    ]
    return list(only_areas(shapely.intersection(inverses, UNIT_SQUARE)))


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
        common = shapely.difference(only_area(common), _inverse_region(attractor, path, LEAF))
    return only_area(common)


def only_area(geometry: Geometry) -> shapely.MultiPolygon:
    """`geometry` without the points and lines that overlay leaves where areas only touch."""
    return shapely.MultiPolygon(list(_parts(geometry)))


def only_areas(geometries: Areas) -> Areas:
    """`only_area` of each of the `geometries`, at no cost for those that are polygons already."""
    kinds = shapely.get_type_id(geometries)
    mixed = (kinds != shapely.GeometryType.POLYGON) & (kinds != shapely.GeometryType.MULTIPOLYGON)
    areas = geometries.copy()
    for row in np.flatnonzero(mixed):
        areas[row] = only_area(geometries[row])
    return areas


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

    parts = _parts(shapely.segmentize(only_area(area), LONGEST_EDGE))
    warped = [
        shapely.Polygon(warp_ring(part.exterior), [warp_ring(hole) for hole in part.interiors])
        for part in parts
    ]
    try:
        return only_area(shapely.make_valid(shapely.MultiPolygon(warped), method="structure"))
    except shapely.errors.GEOSException:
        raise TooThinError("this decoder squeezes its regions too thin to draw") from None


def _rims(discs: Discs, vertices: int) -> tuple[Floats, Floats]:
    """The x and y of points round each disc, of shape (discs, vertices)."""
    angles = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    x, y = discs.centers[..., None]
    return x + discs.radii[:, None] * np.cos(angles), y + discs.radii[:, None] * np.sin(angles)


def _parts(geometry: Geometry) -> Iterable[shapely.Polygon]:
    for part in shapely.get_parts(shapely.get_parts(geometry)):
        if isinstance(part, shapely.Polygon) and not part.is_empty:
            yield part
