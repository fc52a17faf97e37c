import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from fraclog.geometry.decoder import Decoder
from fraclog.geometry.presets import PEBBLE
from fraclog.support.errors import ModelError
from tests.geometry.models import bare, crowded_model, surveyed
from tests.plain import decode, on_attractor, step
from tests.seeds import seeds

GRID = (np.indices((300, 300)).reshape(2, -1).T + 0.5) / 300


@pytest.mark.parametrize("seed", seeds(16))
def test_it_finds_what_brute_force_finds_and_nothing_without_a_witness(seed):
    model = crowded_model(np.random.default_rng(seed), depth=1 + seed % 4)
    found = surveyed(model, range(len(model.radii)))
    trees = [tree for tree, _ in found]
    sampled = {t for t in decode(model, GRID) if isinstance(t, tuple) and isinstance(t[0], int)}
    assert sampled <= set(trees)
    assert len(set(trees)) == len(trees)
    assert decode(model, np.array([point for _, point in found]).reshape(-1, 2)) == trees


def pair_root(model):
    """A point well inside the region of (X X)."""
    terminal = [
        on_attractor(model, p, model.depth) for p in (GRID, *(step(model, s, GRID) for s in (0, 1)))
    ]
    inside = ~terminal[0] & terminal[1] & terminal[2]
    outside = GRID[~inside][::7]
    candidates = GRID[inside][::23]
    return candidates[np.linalg.norm(candidates[:, None] - outside, axis=2).min(axis=1).argmax()]


def grazing(head_radius, ratio):
    """A head, a second disc's centre, and the radius at which their inverse images just touch."""
    model = bare(PEBBLE.decoder, 4)
    root = pair_root(model)
    head, other = step(model, 0, root), step(model, 1, root + np.array([3.5, 1]) * head_radius)

    def rim_image(angle):
        rim = head + head_radius * np.array([np.cos(angle), np.sin(angle)])
        back = np.linalg.solve(model.weights[0], np.log(rim / (1 - rim)) - model.biases[0])
        return step(model, 1, back)

    def distance(angle):
        return np.linalg.norm(rim_image(angle) - other)

    start = min(np.linspace(0, 2 * np.pi, 200), key=distance)
    bounds = start - 0.1, start + 0.1
    angle = minimize_scalar(distance, bounds=bounds, options={"xatol": 1e-12}).x
    nearest = rim_image(angle)
    return head, nearest + (other - nearest) * ratio, distance(angle) * ratio


@pytest.mark.parametrize("head_radius", [4e-3, 1e-6])
@pytest.mark.parametrize(("ratio", "gap"), [(1, 1e-2), (1, 1e-4), (1, 1e-6), (1e-3, 1e-2)])
@pytest.mark.parametrize("sign", [1, -1])
def test_inverse_images_that_nearly_touch(head_radius, ratio, gap, sign):
    head, other, touching = grazing(head_radius, ratio)
    model = bare(PEBBLE.decoder, 4, [head, other], [head_radius, touching * (1 + sign * gap)])
    assert [tree for tree, _ in surveyed(model, [0])] == ([(0, 1)] if sign > 0 else [])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_disc_a_million_times_smaller_on_the_rim(sign):
    head, other, touching = grazing(4e-3, 1e-6)
    model = bare(PEBBLE.decoder, 4, [head, other], [4e-3, touching * (1 + sign * 0.01)])
    assert len(surveyed(model, [0])) == (sign > 0)


def test_a_touch_within_rounding_is_refused():
    head, other, touching = grazing(1e-6, 1)
    with pytest.raises(ModelError, match="float64 cannot tell"):
        surveyed(bare(PEBBLE.decoder, 4, [head, other], [1e-6, touching]), [0])


def test_discs_that_straddle_the_edge_of_a_range():
    """Half of each disc is beyond its map's reach, on the attractor only by the other map."""
    decoder = Decoder([np.eye(2), np.eye(2)], [[0, 0], [0.4, 0.1]])
    root = np.array([[1.0, 0.2], [0.0, 0.2]])
    model = bare(decoder, 1)
    centers = [
        step(model, 0, root[0]),
        step(model, 1, root[0] - [0.06, 0]),
        step(model, 1, root[1]),
    ]
    model = bare(decoder, 1, centers, [0.01, 0.008, 0.01])
    assert model.attractor.stray_disc(model.discs) is None
    held = {tree for tree in decode(model, GRID) if isinstance(tree, tuple)}
    assert {tree for tree, _ in surveyed(model, [0, 1, 2])} == held == {(0, 1)}
