"""The search's mathematics, each part against a slower way to the same answer."""

import random
from itertools import permutations

import numpy as np
import pytest
import shapely
from scipy.optimize import minimize

import fraclog
from fraclog.fitting.budget import Budget
from fraclog.fitting.facts import pose
from fraclog.fitting.koebe import circle_packing
from fraclog.fitting.layout import ABSENT
from fraclog.fitting.newton import damped_step
from fraclog.fitting.numbering import number_discs
from fraclog.fitting.outline import immersions, trace
from fraclog.fitting.rivals import find_rivals
from fraclog.fitting.solver import Demands, linearise, moved, step_sizes
from fraclog.fitting.starts import clusters
from fraclog.fitting.strain import Scene
from fraclog.geometry.regions import approximant
from fraclog.kb.knowledge_base import loader_of
from tests.fitting.programs import biclique, family, leaves, planar, text
from tests.geometry.models import crowded_model, surveyed
from tests.plain import on_attractor
from tests.seeds import seeds


def trees_of(facts):
    return pose(list(loader_of(fraclog.loads(text(facts))).store.clauses())).facts


def start(seed):
    return next(clusters(trees_of(family(2, seed)), np.random.default_rng(seed)))


def jacobian(rows, columns):
    matrix = np.zeros((len(rows), columns))
    for line, row in zip(matrix, rows, strict=True):
        np.add.at(line, row["columns"][: row["size"]], row["slopes"][: row["size"]])
    return matrix


@pytest.mark.parametrize("seed", seeds(3))
def test_slopes_agree_with_finite_differences(seed):
    layout, demands = start(seed), Demands(segments=2048, least_radius=0.02)
    layout = layout._replace(discs=layout.discs * (1, 1, 0.5))
    sizes = step_sizes(layout)
    direction = np.random.default_rng(seed).normal(0, sizes)
    rows, ahead, behind = (
        linearise(moved(layout, h * direction), demands) for h in (0, 1e-7, -1e-7)
    )
    measured = (ahead["value"] - behind["value"]) / 2e-7
    close = np.isclose(jacobian(rows, len(sizes)) @ direction, measured, rtol=0.02, atol=0.01)
    # A rival's row is the value of a search that stops early, so its slopes are only near.
    roots = np.arange(len(sizes))[-layout.roots.size :]
    of_facts = np.array([np.isin(row["columns"][: row["size"]], roots).any() for row in rows])
    assert close[of_facts].all()
    assert close[~of_facts].mean() > 0.8


@pytest.mark.parametrize("seed", seeds(3))
def test_a_step_gains_nearly_all_that_the_linearised_problem_allows(seed):
    layout = start(seed)
    rows, sizes = linearise(layout, Demands()), step_sizes(layout)
    matrix = jacobian(rows, len(sizes)) * sizes

    def cost(step):
        excess = np.maximum(rows["value"] + 0.04 + matrix @ step, 0)
        return excess @ excess + 3 * step @ step, 2 * excess @ matrix + 6 * step

    least, most = minimize(cost, 0 * sizes, jac=True).fun, cost(0 * sizes)[0]
    reached = cost(damped_step(rows, 0.04, 3 / sizes**2) / sizes)[0]
    assert reached - least < 0.02 * (most - least)


@pytest.mark.parametrize("seed", seeds(3))
def test_immersion_is_the_distance_outside_and_no_more_than_it_inside(seed):
    layout, points = start(seed), np.random.default_rng(seed).random((400, 2))
    depths = immersions(trace(layout.weights, 2, 256), points, -2.0)
    edge = approximant(layout.decoder, 2).boundary
    distances = shapely.distance(edge, shapely.points(points))
    inside = on_attractor(layout.decoder, points, 2)
    assert np.allclose(-depths[~inside], distances[~inside], atol=1e-3)
    assert ((depths > -1e-3) & (depths < distances + 1e-3))[inside].all()


def test_the_quick_search_finds_nearly_every_tree_that_the_survey_does():
    held, found = set(), set()
    for seed in seeds(6):
        model = crowded_model(np.random.default_rng(seed), 2, 24)
        weights, count = np.dstack([model.weights, model.biases]), len(model.radii)
        discs, heads = np.column_stack([model.centers, model.radii]), np.ones(count, dtype=bool)
        scene = Scene(weights, trace(weights, 2, 96), discs)
        nothing = np.full((1, 8), ABSENT)
        trees, values, _, _ = find_rivals(scene, heads, nothing, 999)
        found |= {(seed, *tree[tree >= 0].tolist()) for tree in trees[: len(values)][values < 1]}
        held |= {(seed, *leaves(tree)) for tree, _ in surveyed(model, np.arange(count))}
    assert len(held) > 50
    assert len(held - found) < 0.05 * len(held)
    # Its strains are lower bounds, so it also raises false alarms, which only cost effort.
    assert len(found - held) < len(held)


def packing(facts):
    edges = trees_of(facts)[:, 2:]
    return edges, circle_packing(
        edges, Budget(np.inf, None, lambda _: None), np.random.default_rng(0)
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


def is_in_order(predicates, numbering):
    ranks = [[sorted(map(numbering.index, c), reverse=True) for c in p] for p in predicates]
    return all(clauses == sorted(clauses) for clauses in ranks)


@pytest.mark.parametrize("seed", seeds(4))
def test_source_order_is_kept_whenever_any_numbering_keeps_it(seed):
    rng = random.Random(seed)
    for _ in range(40):
        predicates = [[rng.choices(range(5), k=rng.randint(2, 3)) for _ in "abc"] for _ in "pq"]
        numbering = number_discs(predicates, 5)
        assert sorted(numbering) == list(range(5))
        possible = any(is_in_order(predicates, order) for order in permutations(range(5)))
        assert is_in_order(predicates, numbering) == possible
