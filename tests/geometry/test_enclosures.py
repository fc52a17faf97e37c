import numpy as np
import pytest

from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import Boxes
from tests.geometry.models import random_decoder
from tests.seeds import seeds


@pytest.mark.parametrize("seed", seeds(6))
@pytest.mark.parametrize("direction", ["forward", "inverse"])
def test_an_enclosure_encloses_the_true_image(seed, direction):
    rng = np.random.default_rng(seed)
    decoder, path = random_decoder(rng), "".join(rng.choice(["L", "R"], 1 + seed % 4))
    centers, reach = rng.random((2, 3000)), 10 ** rng.uniform(-12, -0.5, 3000)
    enclosures = getattr(TaylorEnclosures.of_boxes(Boxes.around(centers, reach)), direction)(
        decoder, path
    )
    u, v = rng.choice([-1, 1, 0.3], (2, 3000))
    true = getattr(decoder, direction)(path, *(centers + reach * np.array([u, v])))
    miss = np.abs(true - (enclosures.center + enclosures.du * u + enclosures.dv * v))
    assert np.isfinite(enclosures.error).any()
    assert not (miss > enclosures.error).any()
