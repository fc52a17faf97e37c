"""Boxes and circles that say where to look, and where to put a name."""

from collections.abc import Iterable

import numpy as np
import shapely
from shapely import Geometry

from fraclog.geometry.index.discs import Discs
from fraclog.geometry.regions import only_area
from fraclog.support.arrays import Floats


def middle(area: Geometry) -> Floats:
    """The centre of the box around `area`."""
    center: Floats = shapely.bounds(area).reshape(2, 2).mean(axis=0)
    return center


def extent(area: Geometry) -> float:
    """The longer side of the box around `area`."""
    return float(np.ptp(shapely.bounds(area).reshape(2, 2), axis=0).max())


def is_wide(subject: Geometry) -> bool:
    """Whether `subject` spans so much of the square that magnifying it would gain nothing."""
    return extent(subject) > 0.5


def around(areas: Iterable[Geometry]) -> Geometry:
    """The box around some `areas`."""
    return shapely.envelope(shapely.GeometryCollection(list(areas)))


def around_discs(discs: Discs) -> Geometry:
    """The box around some `discs`."""
    boxes = discs.boxes
    return shapely.envelope(shapely.MultiPoint([boxes.low.min(axis=1), boxes.high.max(axis=1)]))


def with_context(core: Geometry, areas: Iterable[Geometry]) -> Geometry:
    """The box around `core` and those of the `areas` that would not dwarf it."""
    return around([core, *(area for area in areas if extent(area) < 4 * extent(core))])


def roomiest(area: Geometry) -> tuple[tuple[float, ...], float]:
    """The centre and radius of the largest circle in `area`."""
    radius = shapely.maximum_inscribed_circle(only_area(area))
    return radius.coords[0], radius.length
