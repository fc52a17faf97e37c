"""Random pixel decoders, lively enough to have attractors of many pixels."""

import numpy as np

from fraclog.geometry.decoder import Decoder
from fraclog.raam import PixelDecoder


def random_grid(seed, alphabet="ab"):
    rng = np.random.default_rng(seed)
    weights = rng.normal(0, 4, (2, 2, 2))
    decoder = Decoder(weights, rng.normal(0, 1, (2, 2)) - weights.sum(-1) / 2)
    return PixelDecoder(decoder, rng.integers(1, 20), alphabet)
