"""The mutation of a decoder's twelve weights, shared by breeding and hill-climbing.

Searches vary *genes* and not the weights themselves: each unit is σ(u (x − ½) + v (y − ½) + c).
Measured from the centre of the square, a change of slope does not also slide the image away.
"""

import numpy as np

from fraclog.geometry.decoder import Decoder
from fraclog.support.arrays import Floats

GENES_SHAPE = (2, 2, 3)
"""Side, unit, and (u, v, c)."""


def decoder_of(genes: Floats) -> Decoder:
    """The decoder that an array of genes describes.

    Args:
        genes: An array of shape GENES_SHAPE.
    """
    slopes, at_centre = genes[..., :2], genes[..., 2]
    return Decoder(slopes, at_centre - slopes.sum(axis=-1) / 2)


def genes_of(decoder: Decoder) -> Floats:
    """The inverse of `decoder_of`.

    Args:
        decoder: Any decoder.
    """
    at_centre = decoder.biases + decoder.weights.sum(axis=-1) / 2
    return np.dstack([decoder.weights, at_centre])


def mutate(genes: Floats, scale: float, rng: np.random.Generator) -> Floats:
    """A copy with Gaussian noise added to one gene, and to each other with probability ¼.

    Args:
        genes: The parent's genes.
        scale: The standard deviation of the noise.
        rng: The source of randomness.
    """
    chosen = rng.random(GENES_SHAPE) < 0.25
    chosen.flat[rng.integers(chosen.size)] = True  # so that no mutant equals its parent
    return genes + chosen * rng.normal(0, scale, GENES_SHAPE)
