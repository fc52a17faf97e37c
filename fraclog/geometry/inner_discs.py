"""Discs whose inverse images are sure to lie inside given discs.

The bound is taken step by step. The image of a disc under a linear map contains a disc that is
scaled by the map's least singular value, and under the sigmoid one scaled by its least slope.
That gives away a little for each step that is no exact rotation, but costs less than an enclosure.
"""

from math import hypot

import numpy as np

from fraclog.geometry.decoder import SIDES, Affine, Decoder
from fraclog.geometry.enclosures import ROUNDING
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.paths import children_at, follow
from fraclog.support.arrays import Floats, Ints


def inner_discs(decoder: Decoder, paths: Ints, roots: Discs) -> Discs:
    """For each of `roots`, a disc inside its image under `decoder` along its own of `paths`.

    A radius is negative where rounding leaves no such disc.
    """
    maps = [decoder.maps[side] for side in SIDES]
    stretches = np.array([_least_stretch(affine) for affine in maps])
    rounding = ROUNDING * max(sum(map(abs, affine)) for affine in maps)

    def step(discs: Floats, sides: Ints) -> Floats:
        discs[:2] = centers = children_at(decoder, discs[:2], sides)
        radii = discs[2] * stretches.take(sides) - rounding
        slopes = centers * (1 - centers)
        # The sigmoid's slope falls by at most a factor of e for each unit of its argument.
        least_slopes = np.minimum(slopes[0], slopes[1]) * np.exp(-radii)
        discs[2] = radii * least_slopes - ROUNDING
        return discs

    found = follow(paths, np.concatenate([roots.centers, roots.radii[None]]), step)
    return Discs(found[:2], found[2])


def _least_stretch(affine: Affine) -> float:
    """The smaller singular value of the map's matrix."""
    a, b, c, d, _, _ = affine
    return abs(hypot(a + d, b - c) - hypot(a - d, b + c)) / 2
