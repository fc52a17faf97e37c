"""Decoders that come with fraclog, each at the depth at which it holds programs.

The paper prints no weights, so these are ours. Each was hill-climbed for many tree shapes. Their
maps are rotations, or nearly so, which keeps the inverse image of a disc fat.
"""

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import Decoder

DRAGON = Attractor(
    Decoder(
        [[[0.94, 2.81], [-2.81, 0.94]], [[3.53, -2.19], [2.19, 3.53]]],
        [[-1.9, 1.59], [-1.53, -2.79]],
    ),
    depth=6,
)
"""Nested spirals, and the default. The approximant fills 48% of its convex hull."""

FERN = Attractor(
    Decoder(
        [[[1.13, 2.76], [-2.76, 1.13]], [[3.59, -1.58], [1.58, 3.59]]],
        [[-1.43, 1.82], [-1.53, -2.52]],
    ),
    depth=6,
)
"""A curled frond, whose approximant fills 51% of its convex hull."""

PEBBLE = Attractor(
    Decoder(
        [[[1.92, 0.84], [-0.46, 2.24]], [[1.29, 3.55], [-3.53, 2.05]]],
        [[-2.39, -0.61], [-2.46, 0.73]],
    ),
    depth=4,
)
"""A solid blob, which leaves the most room for large discs."""

PRESETS = {"dragon": DRAGON, "fern": FERN, "pebble": PEBBLE}
