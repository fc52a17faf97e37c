"""A decoder's weights as searches vary them: each unit is σ(u (x − ½) + v (y − ½) + c).

Measured from the centre of the square, a change of slope does not also slide the image away.
"""

import numpy as np

from fraclog.geometry.decoder import Decoder
from fraclog.support.arrays import Floats
from fraclog.support.errors import FraclogError

SHAPE = (2, 2, 3)
"""Side, unit, and (u, v, c)."""


def express(genes: Floats) -> Decoder:
    slopes = genes[..., :2]
    return Decoder(slopes, genes[..., 2] - slopes.sum(axis=-1) / 2)


def genes_of(decoder: Decoder) -> Floats:
    return np.dstack([decoder.weights, decoder.biases + decoder.weights.sum(axis=-1) / 2])


def mutate(genes: Floats, scale: float, rng: np.random.Generator) -> Floats:
    """Add Gaussian noise to one gene, and to each other with probability ¼."""
    chosen = rng.random(SHAPE) < 0.25
    chosen.flat[rng.integers(chosen.size)] = True
    return genes + chosen * rng.normal(0, scale, SHAPE)


def seeded(seed: int) -> np.random.Generator:
    if seed < 0:
        raise FraclogError(f"a seed must be 0 or more, not {seed}")
    return np.random.default_rng(seed)
