"""Learning weights and discs together (the future work of Levy and Pollack, section 8)."""

import numpy as np
from numpy.random import Generator

from fraclog.fitting.budget import Budget
from fraclog.fitting.judge import Judge
from fraclog.fitting.layout import Layout
from fraclog.fitting.solver import Demands, settle
from fraclog.fitting.starts import clustered


def learn(judge: Judge, budget: Budget, rng: Generator) -> None:
    found = 0
    while found < 8:
        outcome = settle(clustered(judge.problem.facts, rng), Demands(), budget)
        if outcome.exact and judge.offer(outcome.layout):
            judge.offer(widen(outcome.layout, budget))
            found += 1


def widen(layout: Layout, budget: Budget) -> Layout:
    turns = np.arange(8) * np.pi / 4
    ring = np.column_stack([np.cos(turns), np.sin(turns)])
    margin = 0.004
    while (outcome := settle(layout, Demands(ring=margin * ring), budget)).exact:
        layout, margin = outcome.layout, margin * 1.2
    return layout
