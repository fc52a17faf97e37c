import numpy as np
import pytest

from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.inner_discs import inner_discs
from fraclog.geometry.paths import forward_each, path_number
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


def test_each_point_or_box_goes_down_its_own_path():
    rng = np.random.default_rng(0)
    decoder, roots = random_decoder(rng), rng.random((2, 60))
    paths = ["".join(rng.choice(["L", "R"], rng.integers(11))) for _ in range(60)]
    numbers = np.array([path_number(path) for path in paths], dtype=np.int16)
    boxes = TaylorEnclosures.of_boxes(Boxes.around(roots, 1e-3))
    points, images = forward_each(decoder, numbers, roots), boxes.forward_each(decoder, numbers)
    for row, path in enumerate(paths):
        assert points[:, row] == pytest.approx(decoder.forward(path, *roots[:, row]), abs=1e-12)
        alone = boxes[np.array([row])].forward(decoder, path)
        assert images.center[:, [row]] == pytest.approx(alone.center, abs=1e-12)
        assert images.reach[:, [row]] == pytest.approx(alone.reach, rel=1e-9)


@pytest.mark.parametrize("seed", seeds(6))
def test_an_inner_disc_pulls_back_into_its_root(seed):
    rng = np.random.default_rng(seed)
    decoder, path = random_decoder(rng), "".join(rng.choice(["L", "R"], 1 + seed % 4))
    roots = Discs(rng.uniform(0.1, 0.9, (2, 3000)), 10 ** rng.uniform(-7, -1, 3000))
    inner = inner_discs(decoder, np.full(3000, path_number(path), dtype=np.int16), roots)
    angles = rng.uniform(0, 2 * np.pi, 3000)
    rim = inner.centers + inner.radii * np.array([np.cos(angles), np.sin(angles)])
    distances = np.hypot(*(decoder.inverse(path, *rim) - roots.centers)) / roots.radii
    assert (inner.radii > 0).all()
    assert 0.01 < distances.max() < 1
