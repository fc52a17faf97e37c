"""One damped step on linearised inequalities: least squares of the violations alone."""

import numpy as np

from fraclog.fitting.learn.solver.inequalities import Inequalities
from fraclog.support.arrays import Bools, Floats, Ints
from fraclog.support.jit import inlined, kernel

PASSES = 4
"""The most times that the set of violated rows is revised. The step need not be the best."""


@kernel
def total_excess(rows: Inequalities, slack: float) -> tuple[float, float]:
    """The sum of the squares of the amounts by which rows fail, and the greatest amount.

    Args:
        rows: The inequalities.
        slack: How much each must hold by.
    """
    total = worst = 0.0
    for k in range(len(rows)):
        excess = rows[k]["value"] + slack
        if not excess <= 0:  # so that a NaN spoils the total
            total, worst = total + excess * excess, max(worst, excess)
    return total, worst


@kernel
def damped_step(rows: Inequalities, slack: float, damping: Floats) -> Floats:
    """Nearly minimise Σ max(0, value + slack + slopes · step)² + Σ damping step².

    Each pass takes in the rows that the last pass's step would violate.

    Args:
        rows: The inequalities.
        slack: How much each must hold by.
        damping: For each unknown, the cost of changing it.
    """
    step = np.zeros(len(damping))
    active = np.zeros(len(rows), np.bool_)
    for _ in range(PASSES):
        if not _activate(active, rows, slack, step):
            break
        place, size = _number_unknowns(rows, active, len(step))
        system = _normal_equations(rows, active, slack, place, size)
        for column in range(len(step)):
            if place[column] >= 0:
                system[place[column], place[column]] += damping[column]
        solution = _eliminate(system)
        for column in range(len(step)):
            step[column] = solution[place[column]] if place[column] >= 0 else 0.0
    return step


@inlined
def _activate(active: Bools, rows: Inequalities, slack: float, step: Floats) -> bool:
    """Mark the rows that the step violates, and say whether any was unmarked."""
    grew = False
    for k in range(len(rows)):
        row = rows[k]
        excess = row["value"] + slack
        for i in range(row["size"]):
            excess += row["slopes"][i] * step[row["columns"][i]]
        grew |= excess > 0 and not active[k]
        # A row stays in until it holds with a little to spare, or passes would flip it in and out.
        active[k] = excess > (-0.1 * slack if active[k] else 0)
    return grew


@inlined
def _number_unknowns(rows: Inequalities, active: Bools, columns: int) -> tuple[Ints, int]:
    """Places for the columns in use. Roots come first and weights last, for the least fill-in."""
    place = np.full(columns, -1)
    for k in range(len(rows)):
        if not active[k]:
            continue
        for i in range(rows[k]["size"]):
            place[rows[k]["columns"][i]] = 0
    size = 0
    for column in range(columns - 1, -1, -1):
        if place[column] == 0:
            place[column] = size
            size += 1
    return place, size


@inlined
def _normal_equations(
    rows: Inequalities, active: Bools, slack: float, place: Ints, size: int
) -> Floats:
    """The upper triangle of JᵀJ, with the right-hand side as a last column."""
    system = np.zeros((size, size + 1))
    for k in range(len(rows)):
        if not active[k]:
            continue
        row = rows[k]
        for i in range(row["size"]):
            here, slope = place[row["columns"][i]], row["slopes"][i]
            system[here, size] -= slope * (row["value"] + slack)
            if slope == 0:
                continue
            for j in range(row["size"]):
                there = place[row["columns"][j]]
                if there >= here:
                    system[here, there] += slope * row["slopes"][j]
    return system


@inlined
def _eliminate(system: Floats) -> Floats:
    """Solve by symmetric elimination that skips zeros.

    These systems are too sparse for LAPACK and too small to repay a call to SuperLU.
    """
    size = len(system)
    filled = np.empty(size + 1, np.int64)
    # Damping makes the matrix positive definite, so no pivoting is needed.
    for k in range(size):
        count = 0
        for j in range(k + 1, size + 1):
            if system[k, j] != 0:
                filled[count] = j
                count += 1
        for first in range(count):
            i = filled[first]
            if i == size:  # the right-hand side has no row of its own
                break
            factor = system[k, i] / system[k, k]
            for second in range(first, count):
                system[i, filled[second]] -= factor * system[k, filled[second]]
    solution = np.empty(size)
    for k in range(size - 1, -1, -1):
        total = system[k, size]
        for j in range(k + 1, size):
            total -= system[k, j] * solution[j]
        solution[k] = total / system[k, k]
    return solution
