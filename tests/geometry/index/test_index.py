from itertools import pairwise

import numpy as np
import pytest

from fraclog.geometry.index.box_index import BoxIndex
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.index.points import PointIndex
from tests.seeds import seeds


def scattered(rng, count):
    """Disjoint discs in clusters, of sizes that span six orders of magnitude."""
    scale = 10 ** rng.uniform(-7, -1, 8)
    cluster = rng.integers(8, size=count)
    centers = rng.random((2, 8))[:, cluster] + scale[cluster] * rng.normal(size=(2, count))
    apart = np.hypot(*(centers[:, None] - centers[..., None])) + np.eye(count) * 9
    return Discs(centers, apart.min(axis=0) * rng.uniform(0.1, 0.499, count))


@pytest.mark.parametrize("seed", seeds(6))
def test_the_index_agrees_with_trying_every_disc(seed):
    rng = np.random.default_rng(seed)
    discs = scattered(rng, 700)
    points = discs.centers + discs.radii * rng.normal(size=(2, 700))
    inside = np.hypot(*(points[..., None] - discs.centers[:, None])) < discs.radii
    truth = np.where(inside.any(axis=1), inside.argmax(axis=1), -1).tolist()
    assert discs.locate(*points).tolist() == truth
    indexed = PointIndex(points, np.arange(700), discs)
    for disc, (start, stop) in enumerate(pairwise(indexed.starts.tolist())):
        caught = np.flatnonzero(inside[:, disc]).tolist()
        assert sorted(indexed.few_inside(range(start, stop))) == caught
        assert sorted(indexed.inside(np.arange(start, stop))[1]) == caught
    assert disc == 699

    reach = discs.radii * rng.uniform(0, 9, (2, 700))
    gap = np.abs(points[..., None] - discs.centers[:, None]) - reach[..., None]
    touching = np.nonzero(np.hypot(*gap.clip(min=0)) <= discs.radii)
    batches = discs.meeting(Boxes.around(points, reach))
    found = [pair for box, disc, _ in batches for pair in zip(box, disc, strict=True)]
    assert sorted(found) == list(zip(*touching, strict=True))


@pytest.mark.parametrize("seed", seeds(20))
def test_one_overlap_among_many_discs_is_found(seed):
    discs = scattered(np.random.default_rng(seed), 300)
    assert discs.overlap() is None
    gaps = np.hypot(*(discs.centers[:, 1:] - discs.centers[:, :1])) - discs.radii[1:]
    radii = np.array([gaps.min() * 1.000001, *discs.radii[1:]])
    assert Discs(discs.centers, radii).overlap() == (0, gaps.argmin() + 1)


@pytest.mark.parametrize("period", [2, 3, 4, 5])
def test_strips_stay_even_where_clusters_take_turns(period):
    count = 65_536 * (period - 1) + 1000
    points = np.random.default_rng(0).random((2, count)) / 10
    points[1] += np.arange(count) % period / period
    starts, _, _ = BoxIndex(Boxes(points, points)).strip_tables
    assert np.diff(starts).max() < 3 * count**0.5


@pytest.mark.parametrize("count", [1, 2, 64, 700])
def test_many_keys_are_found_where_a_plain_search_finds_them(count):
    rng = np.random.default_rng(count)
    discs = scattered(rng, count)
    index = discs.index
    near = discs.centers[:, rng.integers(count, size=2000)] + rng.normal(size=(2, 2000)) * 1e-6
    keys = np.hstack([index.point_keys(*near), index.point_keys(*rng.uniform(-9, 9, (2, 500))) + 1])
    keys = np.hstack([keys, index.keys, index.reach])
    for ordered in index.keys, index.reach:
        assert index.count_below(ordered, keys).tolist() == ordered.searchsorted(keys).tolist()
