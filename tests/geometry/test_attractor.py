import numpy as np
import pytest

from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import Discs
from tests.geometry.models import RIM, bare, random_decoder
from tests.plain import on_attractor
from tests.seeds import seeds


@pytest.mark.parametrize("seed", seeds(4))
def test_a_disc_that_leaves_the_attractor_is_found(seed):
    rng = np.random.default_rng(seed)
    model = bare(random_decoder(rng), 2)
    points = rng.random((200, 2))
    for center in points[on_attractor(model, points, 2)][:6]:
        sizes = np.geomspace(1e-5, 1, 600)
        first_out = next(r for r in sizes if not on_attractor(model, center + r * RIM, 2).all())
        assert model.attractor.stray_disc(Discs(center[:, None], np.array([first_out * 1.02]))) == 0
        assert model.attractor.stray_disc(Discs(center[:, None], np.array([first_out / 2]))) is None


@pytest.mark.parametrize("seed", seeds(2))
def test_many_small_boxes_are_classified_together_and_rightly(seed):
    rng = np.random.default_rng(seed)
    model = bare(random_decoder(rng), 2)
    centers, reach = rng.uniform(-0.01, 1.01, (2, 20_000)), 10 ** rng.uniform(-3.5, -2.5, 20_000)
    boxes = TaylorEnclosures.of_boxes(Boxes.around(centers, reach))
    inside, outside = model.attractor.classify(boxes)
    corners = centers + reach * rng.choice([-1, 1], (2, 20_000))
    truth = on_attractor(model, corners.T, 2)
    assert truth[inside].all() and not truth[outside].any()
    assert inside.any() and (inside | outside).mean() > 0.9
