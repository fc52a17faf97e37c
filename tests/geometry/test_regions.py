import numpy as np
import pytest
import shapely

import fraclog
from fraclog.geometry.presets import PEBBLE
from fraclog.geometry.regions import (
    _inverse_region,
    approximant,
    image,
    inverse_image,
    region,
    tree_region,
)
from fraclog.geometry.shapes import LEAF, pair
from fraclog.geometry.survey import survey
from tests.geometry.models import bare, crowded_model, nested, random_decoder
from tests.plain import decode, on_attractor, step
from tests.seeds import seeds

POINTS = np.random.default_rng(0).random((4000, 2))


def regions(attractor):
    """The region of every shape that has one of a millionth of the square or more."""
    shapes = [LEAF]
    for _ in range(attractor.depth):
        trees = (pair(left, right) for left in shapes for right in shapes)
        shapes = [LEAF, *(tree for tree in trees if region(attractor, tree).area > 0)]
    areas = {shape: region(attractor, shape) for shape in shapes}
    return {shape: area for shape, area in areas.items() if area.area >= 1e-6}


def agreement(polygon, truth):
    """How many points the polygon misplaces, of those that are not on its very edge."""
    wrong = POINTS[shapely.contains_xy(polygon, *POINTS.T) != truth]
    return np.count_nonzero(
        ~(shapely.distance(shapely.boundary(polygon), shapely.points(wrong)) < 1e-3)
    )


@pytest.mark.parametrize("seed", seeds(5))
def test_approximants_are_the_points_that_pass_the_terminal_test(seed):
    decoder, depth = random_decoder(np.random.default_rng(seed)), seed % 5 + 1
    model = bare(decoder, depth)
    truth = on_attractor(model, POINTS, depth)
    assert agreement(approximant(decoder, depth), truth) == 0
    assert (model.attractor.contains(*POINTS.T) == truth).all()


@pytest.mark.parametrize("seed", seeds(4))
def test_regions_tile_the_square_and_hold_the_points_of_their_shape(seed):
    decoder = random_decoder(np.random.default_rng(seed)) if seed else PEBBLE.decoder
    model = bare(decoder, 3, [[0.5, 0.5]], [1])  # one disc over everything: trees are just shapes
    trees, areas = decode(model, POINTS), regions(model.attractor)
    assert sum(map(shapely.area, areas.values())) == pytest.approx(1, abs=2e-3)
    for shape, area in areas.items():
        wanted = nested(shape, [0] * len(shape))
        assert agreement(area, np.array([tree == wanted for tree in trees])) == 0
    for shape, rows in model.attractor.shapes(*POINTS.T).items():
        assert {trees[row] for row in rows} == {nested(shape, [0] * len(shape))}


def test_an_inverse_image_is_clipped_where_the_logit_has_no_value():
    model, beyond = bare(PEBBLE.decoder, 1), shapely.box(-1, -1, 0.5, 2)
    truth = step(model, 0, step(model, 1, POINTS))[:, 0] < 0.5
    assert agreement(inverse_image(PEBBLE.decoder, "RL", beyond), truth) == 0
    assert inverse_image(PEBBLE.decoder, "L", shapely.box(0.95, 0, 1, 0.05)).is_empty


def test_inverse_image_undoes_image():
    area = shapely.Point(0.3, 0.6).buffer(0.2)
    back = inverse_image(PEBBLE.decoder, "RLR", image(PEBBLE.decoder, "RLR", area))
    assert shapely.symmetric_difference(area, back).area < 1e-4


def test_a_labelled_trees_region():
    model = crowded_model(np.random.default_rng(5), 2, count=20)
    trees = decode(model, POINTS)
    groves = survey(model.attractor, model.discs, np.arange(len(model.radii)))
    assert groves
    for grove in groves:
        for leaves in grove.leaves.T:
            area = tree_region(model.attractor, grove.shape, model.discs[leaves])
            wanted = nested(grove.shape, leaves.tolist())
            assert agreement(area, np.array([tree == wanted for tree in trees])) == 0


def test_a_check_outlasts_regions_that_are_too_thin_for_polygons(monkeypatch):
    def fail(*_, **__):  # as GEOS does, after half a minute, on maps that saturate
        raise shapely.errors.GEOSException("found non-noded intersection")

    kb = fraclog.loads("likes(ann, bob).")
    monkeypatch.setattr(shapely, "make_valid", fail)
    _inverse_region.cache_clear()  # other tests may have drawn these regions already
    certificate = kb.check()
    assert (certificate.exact, certificate.margin) == (True, 0)
    with pytest.raises(fraclog.ModelError, match="too thin"):
        image(PEBBLE.decoder, "L", shapely.box(0, 0, 1, 1))
