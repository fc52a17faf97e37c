"""Koebe's circles, measured against the graph that they stand for."""

import numpy as np
import pytest

from fraclog.fitting.budget import StepBudget
from fraclog.fitting.learn.starts.koebe import circle_packing
from tests.fitting.programs import biclique, planar, trees_of
from tests.seeds import seeds


def packing(facts):
    edges = trees_of(facts)[:, 2:]
    return edges, circle_packing(
        edges, StepBudget(np.inf, None, lambda _: None), np.random.default_rng(0)
    )


@pytest.mark.parametrize(
    "facts",
    [
        ["p(a)"],
        ["p(a)", "q(b)"],
        biclique(2, 6),
        planar(30, 19),
        *(planar(30, s) for s in seeds(2)),
    ],
)
def test_koebes_circles_touch_along_the_edges_and_nowhere_else(facts):
    edges, circles = packing(facts)
    distances = np.linalg.norm(circles[:, None, :2] - circles[:, :2], axis=2)
    gaps = distances / (circles[:, None, 2] + circles[:, 2]) - 1
    touching = np.argwhere(np.triu(gaps < 1e-3, 1))
    assert sorted(touching.tolist()) == sorted(map(sorted, edges.tolist()))
    assert np.abs(gaps[tuple(touching.T)]).max() < 1e-3


def test_a_graph_that_is_not_planar_has_no_packing():
    assert packing(biclique(3, 3))[1] is None
