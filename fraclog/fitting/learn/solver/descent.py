"""Levenberg-Marquardt on the inequalities that make a draft exact."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from fraclog.fitting.budget import StepBudget
from fraclog.fitting.draft import ABSENT, INNER, Draft
from fraclog.fitting.interrupts import deferring_interrupts
from fraclog.fitting.learn.solver import inequalities
from fraclog.fitting.learn.solver.false_trees import find_false_trees
from fraclog.fitting.learn.solver.inequalities import ROW, WEIGHTS, Inequalities
from fraclog.fitting.learn.solver.outline import signed_distances, trace_outline
from fraclog.fitting.learn.solver.step import damped_step, total_excess
from fraclog.fitting.learn.solver.violation import Scene
from fraclog.support.arrays import Floats
from fraclog.support.progress import progress

WEIGHT_STEP = 10
"""A weight may change by this many mean radii as freely as a disc moves by its own radius."""


class Requirements(NamedTuple):
    """What `solve` asks of a draft, and how hard it tries."""

    slack: float = 0.04
    """Every inequality is aimed to hold by this much, and accepted at half of it."""
    least_radius: float = 0.002
    ring: Floats = np.zeros((1, 2))
    """Offsets from a fact's root that must all decode to the fact."""
    segments: int = 32
    """In the outline of each piece of the attractor."""
    patience: int = 6
    """The search ends when this many steps have not cut the cost by a fifth."""


class Solution(NamedTuple):
    """Where the solver stopped."""

    draft: Draft
    cost: float
    """The sum of the squares of the amounts by which inequalities fail."""
    exact: bool
    """As far as the solver can tell. Only a certificate is sure."""


def solve(draft: Draft, requirements: Requirements, budget: StepBudget) -> Solution:
    """Move weights, discs and roots until the draft is exact or stops improving.

    Args:
        draft: The start. Its trees and labels stay as they are.
        requirements: What is asked of it.
        budget: Is charged for each step.
    """
    budget.step()
    rows = linearise(draft, requirements)
    cost, worst = total_excess(rows, requirements.slack)
    damping = 0.03
    milestone, waited = cost, 0
    while cost < inf and worst > requirements.slack / 2 and waited < requirements.patience:
        budget.step()
        step = damped_step(rows, requirements.slack, damping / step_sizes(draft) ** 2)
        trial = moved(draft, step)
        trial_rows = linearise(trial, requirements)
        trial_cost, trial_worst = total_excess(trial_rows, requirements.slack)
        if trial_cost < cost:
            draft, rows, cost, worst = trial, trial_rows, trial_cost, trial_worst
            damping /= 4
        else:
            damping *= 8
        waited += 1
        if cost < 0.8 * milestone:
            milestone, waited = cost, 0
    return Solution(draft, cost, cost < inf and worst <= requirements.slack / 2)


def blame(draft: Draft, requirements: Requirements) -> Floats:
    """Each fact's share of the cost: its root's, and its part of its discs'.

    Args:
        draft: A draft that is not exact.
        requirements: What is asked of it.
    """
    rows = linearise(draft, requirements)
    # Capped, so that one wild row does not take all the blame.
    excess = np.nan_to_num(rows["value"] + requirements.slack, nan=1).clip(0, 3)
    used = np.arange(inequalities.WIDTH) < rows["size"][:, None]
    count = WEIGHTS + draft.discs.size + draft.roots.size
    totals = np.bincount(rows["columns"][used], (excess**2).repeat(rows["size"]), count)
    _, discs, roots = split(totals.astype(float), draft)
    uses = np.bincount(draft.trees[draft.trees >= 0])
    shares = np.append(discs[:, 2] / uses, [0, 0])  # ABSENT and INNER index the two zeros
    return np.asarray(shares[draft.trees].sum(axis=1) + roots[:, 0])


def compile_kernels() -> None:
    """Run each kernel once, on one fact, so that numba compiles it or reads it from its cache."""
    weights, discs = np.array([np.eye(2, 3)] * 2), np.full((2, 3), 0.5)
    tree, requirements = np.array([[INNER, INNER, 0, 1]]), Requirements()
    draft = Draft(weights, discs, np.arange(2), tree, np.full((1, 2), 0.5))
    outline = partial(trace_outline, weights, 1, requirements.segments)
    parts: list[Callable[[], object]] = [
        lambda: signed_distances(outline(), draft.roots, -1.0),
        lambda: find_false_trees(Scene(weights, outline(), discs), draft.heads, tree, 4),
        lambda: total_excess(linearise(draft, requirements), requirements.slack),
        lambda: damped_step(linearise(draft, requirements), requirements.slack, step_sizes(draft)),
    ]
    bar = progress("compiling, once", len(parts), "part")
    with bar as advance, deferring_interrupts() as deliver_interrupt:
        for run in parts:
            run()
            deliver_interrupt()
            advance()


def linearise(draft: Draft, requirements: Requirements) -> Inequalities:
    """Every inequality that fails or nearly fails, with its slopes.

    Args:
        draft: Where the values and slopes are taken.
        requirements: What is asked of it.
    """
    weights, discs, _, trees, roots = draft
    most_false_trees = 20 + 6 * len(trees)
    fact_rows = np.count_nonzero(trees != ABSENT) * len(requirements.ring)
    rows = np.empty(most_false_trees + 12 * len(discs) + fact_rows, ROW)
    scene = Scene(weights, trace_outline(weights, draft.depth, requirements.segments), discs)
    false_trees = find_false_trees(scene, draft.heads, trees, most_false_trees)
    count = inequalities.hold_facts(rows, 0, scene, trees, roots, requirements.ring)
    count = inequalities.exclude_false_trees(rows, count, scene, *false_trees)
    count = inequalities.keep_on_attractor(rows, count, scene)
    count = inequalities.bound_radii(rows, count, discs, requirements.least_radius)
    count = inequalities.bound_gains(rows, count, weights)
    count = inequalities.keep_apart(rows, count, discs)
    if count > len(rows):  # discs in such a heap are not worth solving
        rows[-1]["value"] = inf
    return rows[:count]


def step_sizes(draft: Draft) -> Floats:
    """Each unknown's natural unit, so that small discs take small steps.

    Args:
        draft: Gives the unknowns and the radii.
    """
    radii = draft.discs[:, 2]
    sizes = np.empty(WEIGHTS + draft.discs.size + draft.roots.size)
    weights, discs, roots = split(sizes, draft)
    weights[:] = min(WEIGHT_STEP * radii.mean(), 0.5)
    discs[:, :2] = radii[:, None]
    discs[:, 2] = 0.4  # of the radius's logarithm
    leaf_radii = np.concatenate((radii, (1.0, 1.0)))[draft.trees]  # 1 where a node is no leaf
    roots[:] = 2 * leaf_radii.min(axis=1, keepdims=True)
    return sizes


def moved(draft: Draft, step: Floats) -> Draft:
    """The draft after a step.

    Args:
        draft: The draft before it.
        step: A change for each unknown. Radii change by a factor, of e at most.
    """
    weights, shifts, roots = split(step, draft)
    discs = draft.discs + shifts
    discs[:, 2] = draft.discs[:, 2] * np.exp(np.minimum(shifts[:, 2], 1))
    return Draft(draft.weights + weights, discs, draft.labels, draft.trees, draft.roots + roots)


def split(unknowns: Floats, draft: Draft) -> tuple[Floats, Floats, Floats]:
    """Views of a vector's weights, discs and roots.

    Args:
        unknowns: A number for each column of the inequalities.
        draft: Says how many discs there are.
    """
    end = WEIGHTS + draft.discs.size
    weights, discs, roots = unknowns[:WEIGHTS], unknowns[WEIGHTS:end], unknowns[end:]
    return weights.reshape(2, 2, 3), discs.reshape(-1, 3), roots.reshape(-1, 2)
