"""Levenberg-Marquardt on the inequalities that make a layout exact."""

from math import inf
from typing import NamedTuple

import numpy as np

from fraclog.fitting import penalties
from fraclog.fitting.budget import Budget
from fraclog.fitting.layout import ABSENT, INNER, Layout
from fraclog.fitting.newton import damped_step, violation
from fraclog.fitting.outline import immersions, trace
from fraclog.fitting.penalties import ROW, WEIGHTS, Rows
from fraclog.fitting.rivals import find_rivals
from fraclog.fitting.strain import Scene
from fraclog.support.arrays import Floats
from fraclog.support.progress import progress

WEIGHT_STEP = 10
"""A weight may change by this many mean radii as freely as a disc moves by its own radius."""


class Demands(NamedTuple):
    """What `settle` asks of a layout, and how hard it tries."""

    slack: float = 0.04
    """Every inequality is aimed to hold by this much, and accepted at half of it."""
    least_radius: float = 0.002
    ring: Floats = np.zeros((1, 2))
    """Offsets from a fact's root that must all decode to the fact."""
    segments: int = 32
    """In the outline of each piece of the attractor."""
    patience: int = 6
    """The search ends when this many steps have not cut the violation by a fifth."""


class Outcome(NamedTuple):
    layout: Layout
    cost: float
    exact: bool


def settle(layout: Layout, demands: Demands, budget: Budget) -> Outcome:
    """Move weights, discs and roots until the layout is exact or stops improving."""
    budget.step()
    rows = linearise(layout, demands)
    cost, worst = violation(rows, demands.slack)
    damping, milestone, waited = 0.03, cost, 0
    while cost < inf and worst > demands.slack / 2 and waited < demands.patience:
        budget.step()
        step = damped_step(rows, demands.slack, damping / step_sizes(layout) ** 2)
        trial = moved(layout, step)
        trial_rows = linearise(trial, demands)
        trial_cost, trial_worst = violation(trial_rows, demands.slack)
        if trial_cost < cost:
            layout, rows, cost, worst = trial, trial_rows, trial_cost, trial_worst
            damping /= 4
        else:
            damping *= 8
        milestone, waited = (cost, 0) if cost < 0.8 * milestone else (milestone, waited + 1)
    return Outcome(layout, cost, cost < inf and worst <= demands.slack / 2)


def blame(layout: Layout, demands: Demands) -> Floats:
    """Each fact's share of the violations: its root's, and its part of its discs'."""
    rows = linearise(layout, demands)
    excess = np.nan_to_num(rows["value"] + demands.slack, nan=1).clip(0, 3)
    used = np.arange(penalties.WIDTH) < rows["size"][:, None]
    count = WEIGHTS + layout.discs.size + layout.roots.size
    totals = np.bincount(rows["columns"][used], (excess**2).repeat(rows["size"]), count)
    _, discs, roots = split(totals.astype(float), layout)
    shares = np.append(discs[:, 2] / np.bincount(layout.trees[layout.trees >= 0]), [0, 0])
    return np.asarray(shares[layout.trees].sum(axis=1) + roots[:, 0])


def compile_kernels() -> None:
    """Run each kernel once, on one fact, so that numba compiles it or reads it from its cache."""
    weights, discs = np.array([np.eye(2, 3)] * 2), np.full((2, 3), 0.5)
    tree, demands = np.array([[INNER, INNER, 0, 1]]), Demands()
    layout = Layout(weights, discs, np.arange(2), tree, np.full((1, 2), 0.5))
    with progress("compiling, once", 3, "part") as advance:
        immersions(trace(weights, 1, demands.segments), layout.roots, -1.0)
        advance()
        rows = linearise(layout, demands)
        advance()
        violation(rows, demands.slack)
        damped_step(rows, demands.slack, step_sizes(layout))


def linearise(layout: Layout, demands: Demands) -> Rows:
    weights, discs, _, trees, roots = layout
    room = 20 + 6 * len(trees)
    rows = np.empty(
        room + 12 * len(discs) + np.count_nonzero(trees != ABSENT) * len(demands.ring), ROW
    )
    scene = Scene(weights, trace(weights, layout.depth, demands.segments), discs)
    rivals = find_rivals(scene, layout.heads, trees, room)
    count = penalties.hold_facts(rows, 0, scene, trees, roots, demands.ring)
    count = penalties.repel_rivals(rows, count, scene, *rivals)
    count = penalties.keep_on_attractor(rows, count, scene)
    count = penalties.keep_wide(rows, count, discs, demands.least_radius)
    count = penalties.bound_gains(rows, count, weights)
    count = penalties.keep_apart(rows, count, discs)
    if count > len(rows):
        rows[-1]["value"] = inf
    return rows[:count]


def step_sizes(layout: Layout) -> Floats:
    """Each unknown's natural unit, so that small discs take small steps."""
    radii = layout.discs[:, 2]
    sizes = np.full(
        WEIGHTS + layout.discs.size + layout.roots.size, min(WEIGHT_STEP * radii.mean(), 0.5)
    )
    _, discs, roots = split(sizes, layout)
    discs[:, :2], discs[:, 2] = radii[:, None], 0.4
    roots[:] = 2 * np.concatenate((radii, (1.0, 1.0)))[layout.trees].min(axis=1, keepdims=True)
    return sizes


def moved(layout: Layout, step: Floats) -> Layout:
    weights, shifts, roots = split(step, layout)
    discs = layout.discs + shifts
    discs[:, 2] = layout.discs[:, 2] * np.exp(np.minimum(shifts[:, 2], 1))
    return Layout(
        layout.weights + weights, discs, layout.labels, layout.trees, layout.roots + roots
    )


def split(unknowns: Floats, layout: Layout) -> tuple[Floats, Floats, Floats]:
    """Views of a vector's weights, discs and roots."""
    end = WEIGHTS + layout.discs.size
    weights, discs, roots = unknowns[:WEIGHTS], unknowns[WEIGHTS:end], unknowns[end:]
    return weights.reshape(2, 2, 3), discs.reshape(-1, 3), roots.reshape(-1, 2)
