"""Decoders for a galaxy (Levy and Pollack, section 4) and for aⁿbⁿ (section 5).

The paper prints no weights, so all of these are ours.
"""

from math import log

from fraclog.geometry.decoder import Decoder
from fraclog.raam.pixels import PixelDecoder, check_resolution

GALAXY = Decoder(
    [[[-3.76, 0.80], [-0.80, -3.76]], [[-0.91, -1.47], [2.05, -0.65]]],
    [[1.48, 2.28], [2.79, -0.70]],
)
"""A spiral galaxy with two arms.

The right map sets a small copy of the whole at the tip of one arm. The left map turns by 192° and
shrinks by 4%, so it deals that copy to each arm in turn, on its way to the core.
"""


def anbn(resolution: int) -> PixelDecoder:
    """Weights for aⁿbⁿ ∪ aⁿbⁿ⁺¹, up to an n that grows with the resolution (section 5).

    The left map throws every point to the first column and the right map to the last. A point
    zig-zags between the two, shedding a `b` in the last column and an `a` in the first, and climbs
    a little with each round trip until it reaches the attractor. The left map's slope is above 1
    there, which makes every zig-zag end on a `b`.

    Args:
        resolution: The number of pixels a side, 4 or more.

    >>> anbn(16).language()[-2:]
    ['aaaaabbbbb', 'aaaaabbbbbb']
    """
    check_resolution(resolution, coarsest=4)
    pixel = 1 / resolution
    edge = log(2 * resolution - 1)  # the logit of the last column's centre
    # Each map ignores y in choosing its column. Its slope in x is so steep that, of the two end
    # columns, one is thrown to the top row and the other climbs gently. docs/raam.md has the maps.
    left_slope = 2 * (edge + 6 + log(2)) / (1 - pixel)
    right_slope = 2 * edge / (1 - pixel)
    weights = [[[0.0, 0.0], [-left_slope, 8.0]], [[0.0, 0.0], [right_slope, 3.0]]]
    biases = [
        [-edge, left_slope * (1 - pixel / 2) - 6 - log(2)],
        [edge, log(3) - 1 + 16 * pixel / 3 - right_slope * pixel / 2],
    ]
    return PixelDecoder(Decoder(weights, biases), resolution)


def anbn_strings(largest: int) -> list[str]:
    """aⁿbⁿ and aⁿbⁿ⁺¹, shortest first.

    Args:
        largest: The last n. The first is 1.
    """
    return ["a" * n + "b" * (n + extra) for n in range(1, largest + 1) for extra in (0, 1)]
