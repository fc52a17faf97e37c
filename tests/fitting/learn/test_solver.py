"""The solver's mathematics, each part against a slower way to the same answer."""

import numpy as np
import pytest
import shapely
from scipy.optimize import minimize

from fraclog.fitting.draft import ABSENT
from fraclog.fitting.learn.solver.descent import Requirements, linearise, moved, step_sizes
from fraclog.fitting.learn.solver.false_trees import find_false_trees
from fraclog.fitting.learn.solver.outline import signed_distances, trace_outline
from fraclog.fitting.learn.solver.step import damped_step
from fraclog.fitting.learn.solver.violation import TOLERANCE, Scene
from fraclog.fitting.learn.starts.clusters import cluster_starts
from fraclog.geometry.regions import approximant
from tests.fitting.programs import family, leaves, trees_of
from tests.geometry.models import crowded_model, surveyed
from tests.plain import on_attractor
from tests.seeds import seeds


def start(seed):
    return next(cluster_starts(trees_of(family(2, seed)), np.random.default_rng(seed)))


def jacobian(rows, columns):
    matrix = np.zeros((len(rows), columns))
    for line, row in zip(matrix, rows, strict=True):
        np.add.at(line, row["columns"][: row["size"]], row["slopes"][: row["size"]])
    return matrix


@pytest.mark.parametrize("seed", seeds(3))
def test_slopes_agree_with_finite_differences(seed):
    draft, requirements = start(seed), Requirements(segments=2048, least_radius=0.02)
    draft = draft._replace(discs=draft.discs * (1, 1, 0.5))
    sizes = step_sizes(draft)
    direction = np.random.default_rng(seed).normal(0, sizes)
    rows, ahead, behind = (
        linearise(moved(draft, h * direction), requirements) for h in (0, 1e-7, -1e-7)
    )
    measured = (ahead["value"] - behind["value"]) / 2e-7
    close = np.isclose(jacobian(rows, len(sizes)) @ direction, measured, rtol=0.02, atol=0.01)
    # A false tree's row is the value of a search that stops early, so its slopes are only near.
    roots = np.arange(len(sizes))[-draft.roots.size :]
    of_facts = np.array([np.isin(row["columns"][: row["size"]], roots).any() for row in rows])
    assert close[of_facts].all()
    assert close[~of_facts].mean() > 0.8


@pytest.mark.parametrize("seed", seeds(3))
def test_a_step_gains_nearly_all_that_the_linearised_problem_allows(seed):
    draft = start(seed)
    rows, sizes = linearise(draft, Requirements()), step_sizes(draft)
    matrix = jacobian(rows, len(sizes)) * sizes

    def cost(step):
        excess = np.maximum(rows["value"] + 0.04 + matrix @ step, 0)
        return excess @ excess + 3 * step @ step, 2 * excess @ matrix + 6 * step

    least, most = minimize(cost, 0 * sizes, jac=True).fun, cost(0 * sizes)[0]
    reached = cost(damped_step(rows, 0.04, 3 / sizes**2) / sizes)[0]
    assert reached - least < 0.02 * (most - least)


@pytest.mark.parametrize("seed", seeds(3))
def test_signed_distance_is_the_distance_outside_and_no_more_than_it_inside(seed):
    draft, points = start(seed), np.random.default_rng(seed).random((400, 2))
    depths = signed_distances(trace_outline(draft.weights, 2, 256), points, -2.0)
    edge = approximant(draft.decoder, 2).boundary
    distances = shapely.distance(edge, shapely.points(points))
    inside = on_attractor(draft.decoder, points, 2)
    assert np.allclose(-depths[~inside], distances[~inside], atol=1e-3)
    assert ((depths > -1e-3) & (depths < distances + 1e-3))[inside].all()


def test_the_quick_search_finds_nearly_every_held_tree_and_few_others():
    held, violations = set(), {}
    for seed in seeds(12):
        model = crowded_model(np.random.default_rng(seed), 2, 24)
        weights, count = np.dstack([model.weights, model.biases]), len(model.radii)
        discs, heads = np.column_stack([model.centers, model.radii]), np.ones(count, dtype=bool)
        scene = Scene(weights, trace_outline(weights, 2, 96), discs)
        no_facts = np.full((1, 8), ABSENT)
        trees, values, _, _ = find_false_trees(scene, heads, no_facts, 999)
        for tree, value in zip(trees, values, strict=False):
            violations[seed, *tree[tree >= 0].tolist()] = value
        held |= {(seed, *leaves(tree)) for tree, _ in surveyed(model, np.arange(count))}
    found = {tree for tree, value in violations.items() if value < 1}
    certain = {tree for tree, value in violations.items() if value < 1 - TOLERANCE}
    assert len(held) > 50
    assert len(held - found) < 0.05 * len(held)
    assert len(found - held) < 0.02 * len(held)
    # Only the polygons that stand for the attractor can mislead it by more than the tolerance.
    assert len(certain - held) < 0.005 * len(held)
