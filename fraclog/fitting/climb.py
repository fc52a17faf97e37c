"""Hill-climbing one circle for each symbol under fixed weights (Levy and Pollack, section 7).

As in the paper, each label in turn is mutated by noise in proportion to its error. The paper's
error only draws together the labels that must unify. Ours also parts those that must not, and
keeps discs apart and on the attractor; without that, the result is not exact. It puts out a
draft on a fixed decoder, as in the paper's figure 5.
"""

from functools import cache

import numpy as np
import shapely
from numpy.random import Generator

from fraclog.fitting.budget import StepBudget
from fraclog.fitting.draft import HEAD, Draft
from fraclog.fitting.judge import Judge
from fraclog.fitting.problem import quote
from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import SIDES
from fraclog.geometry.presets import PEBBLE
from fraclog.geometry.regions import image, region
from fraclog.geometry.shapes import LEAF, pair
from fraclog.iraam.trees import is_rule
from fraclog.support.arrays import Bools, Floats
from fraclog.support.errors import FitError

DECODER = PEBBLE.decoder
"""Its attractor is solid, so a label can wander without falling into a hole."""

DEPTH = 2
"""The least at which rules can be packed beside the facts."""

CLEARANCE = 0.005
"""Every condition must hold by this much, to cover the error of sampling a disc at SAMPLES."""

TOLERANCE = 2 * CLEARANCE
"""The error at which labels go to the judge. Both labels of a pair count their shortfall."""

SPREADS = np.geomspace(0.1, 3, 32)[:, None] * [1, 1, 0.5]
"""The noise in x, y and radius, per unit of error, of the mutants that a label tries at once."""

SWEEPS = 5
"""A climb that is not exact after this many sweeps, and one more for each label, starts again."""

RIM = np.exp(2j * np.pi * np.arange(12) / 12)
SAMPLES = np.concatenate([[0], 0.6 * RIM[::2], RIM])
"""Points of the unit disc, as complex numbers."""


def climb(judge: Judge, budget: StepBudget, rng: Generator) -> None:
    """Climb until the judge has a model. A step is one label's turn.

    Args:
        judge: Has the facts, each of one argument, and is offered the labels when their error is
            small.
        budget: Is charged for each step.
        rng: Draws the starts and the mutations.
    """
    problem = judge.problem
    heads, arguments = problem.facts[:, HEAD], problem.facts[:, HEAD + 1]
    if not problem.is_unary:
        facts = [clause for clause in problem.clauses if not is_rule(clause)]
        example = quote(facts[arguments.argmin()])
        raise FitError(f"climb holds only facts like male(albert), not {example}; use learn")
    weights = np.dstack([DECODER.weights, DECODER.biases])
    wanted = np.zeros((len(problem.symbols),) * 2, dtype=bool)
    wanted[heads, arguments] = True
    roots = np.full((len(problem.facts), 2), np.nan)  # the judge finds its own
    while judge.best is None:
        labels = Labels(wanted, rng)
        if any(labels.sweep(budget) < TOLERANCE for _ in range(SWEEPS + len(wanted))):
            judge.offer(Draft(weights, labels.discs, np.arange(len(wanted)), problem.facts, roots))


class Labels:
    """One disc for each symbol, all near the two images of one random point at first.

    Args:
        wanted: `wanted[p, a]` says whether p(a) is a fact.
        rng: Draws the start and the mutations.
    """

    def __init__(self, wanted: Bools, rng: Generator) -> None:
        self.wanted, self.rng = wanted, rng
        self.is_head = np.asarray(wanted.any(axis=1))
        x, y = _random_root(rng)
        left, right = (np.ravel(DECODER.forward(side, x, y)) for side in SIDES)
        centers = np.where(self.is_head[:, None], left, right)
        centers += rng.normal(0, 0.03, centers.shape)
        self.discs = np.column_stack([centers, np.full(len(centers), 0.02)])

    def sweep(self, budget: StepBudget) -> float:
        """Give each label its best mutant, and return the sum of the errors that they had.

        Args:
            budget: Is charged a step for each label.
        """
        total = 0.0
        for label in range(len(self.discs)):
            budget.step()
            error = self.errors(label, self.discs[label, None])[0]
            # The clearance keeps a label without error moving, so that it can make way for others.
            spread = (error + CLEARANCE) * SPREADS
            mutants = self.discs[label] + self.rng.normal(0, spread)
            mutants[:, 2] = np.maximum(mutants[:, 2], 2 * CLEARANCE)
            errors = self.errors(label, mutants)
            if errors.min() <= error:
                self.discs[label] = mutants[errors.argmin()]
            total += error
        return total

    def errors(self, label: int, mutants: Floats) -> Floats:
        """The error that a label would have as each of these discs, with the others fixed.

        Args:
            label: The symbol's number.
            mutants: Discs as rows of x, y and radius.
        """
        others = np.delete(self.discs, label, axis=0)
        if self.is_head[label]:
            gaps = _gaps(mutants, others)
            wanted = np.delete(self.wanted[label], label)
        else:
            gaps = _gaps(self.discs[self.is_head], mutants).T
            wanted = self.wanted[self.is_head, label]
        x, y, r = mutants.T[:, :, None]
        overlaps = r + others[:, 2] - np.hypot(x - others[:, 0], y - others[:, 1])
        off_range = r - _distance_into_range("L" if self.is_head[label] else "R", x, y)
        # Each is positive where its condition fails. A gap is wrong in a fact, and needed
        # elsewhere.
        faults = np.hstack([np.where(wanted, gaps, -gaps), overlaps, off_range])
        return np.asarray(np.maximum(faults + CLEARANCE, 0).sum(axis=1))


def _gaps(heads: Floats, arguments: Floats) -> Floats:
    """How far T_R T_L⁻¹ of each head's disc is from each argument's; negative if they meet."""
    points = heads[:, :1] + 1j * heads[:, 1:2] + heads[:, 2:] * SAMPLES
    # A mutant may stick out of the square, where the sigmoid has no inverse.
    inside = np.clip([points.real, points.imag], 1e-6, 1 - 1e-6)
    x, y = DECODER.forward("R", *DECODER.inverse("L", *inside))
    squares = (x[:, :, None] - arguments[:, 0]) ** 2 + (y[:, :, None] - arguments[:, 1]) ** 2
    return np.asarray(np.sqrt(squares.min(axis=1)) - arguments[:, 2])


def _distance_into_range(side: str, x: Floats, y: Floats) -> Floats:
    """How far inside a side's range each point is; negative outside."""
    area, edge = _range(side)
    distance = shapely.distance(edge, shapely.points(x, y))
    return np.where(shapely.contains_xy(area, x, y), distance, -distance)


@cache
def _range(side: str) -> tuple[shapely.Geometry, shapely.Geometry]:
    """The part of the attractor that trees (X X) reach on one side, and its edge."""
    area = shapely.simplify(image(DECODER, side, _region_of_pairs()), CLEARANCE / 4)
    shapely.prepare(area)
    return area, shapely.boundary(area)


def _region_of_pairs() -> shapely.Geometry:
    return region(Attractor(DECODER, DEPTH), pair(LEAF, LEAF))


def _random_root(rng: Generator) -> Floats:
    """Of a few random points, the one whose images are furthest inside their ranges."""
    x, y = rng.random((2, 30))
    depths = [_distance_into_range(side, *DECODER.forward(side, x, y)) for side in SIDES]
    return np.array([x, y])[:, np.minimum(*depths).argmax(), None]
