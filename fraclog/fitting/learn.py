"""Learning weights and discs together (the future work of Levy and Pollack, section 8).

The search goes in rounds. Each tries several kinds of start. While none of them settles at one
disc for each symbol, the nearest of each kind is made exact with further discs, which are then
worked off. Once one does, the search goes on a little longer for the sake of the margin alone.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from fraclog.fitting.budget import Budget
from fraclog.fitting.contacts import in_contact
from fraclog.fitting.editor import Editor
from fraclog.fitting.judge import Judge
from fraclog.fitting.koebe import circle_packing
from fraclog.fitting.layout import Layout, depth_of
from fraclog.fitting.solver import Demands, Outcome, settle
from fraclog.fitting.starts import clusters
from fraclog.fitting.weave import woven

ENCORE = 30_000
"""Steps × facts that may go to the margin after one disc for each symbol is reached."""

PERSISTENCE = 300
"""Reworking ends after this many fruitless moves ÷ (2 + the discs that it is behind the best)."""

OCTAGON = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(8) * np.pi / 4])


class _ContentError(Exception):
    """Ends the search once it has one disc for each symbol and has had its encore."""


def learn(judge: Judge, budget: Budget, rng: Generator) -> None:
    search = _Search(judge, budget, rng)
    try:
        while True:
            search.round()
    except _ContentError:
        return


class _Search:
    def __init__(self, judge: Judge, budget: Budget, rng: Generator) -> None:
        self.judge, self.budget, self.rng = judge, budget, rng
        self.facts = judge.problem.with_stand_ins
        self.demands = Demands(least_radius=0.02 / max(len(self.facts), 10))
        self.editor = Editor(self.facts, self.demands, budget, rng)
        self.last_step = np.inf
        self.kinds = self._kinds()

    @property
    def is_ideal(self) -> bool:
        return self.judge.best is not None and not self.judge.best.surplus

    def round(self) -> None:
        nearest = []
        for starts, tries in self.kinds:
            outcome = self._nearest(islice(starts, tries))
            if outcome and not self.is_ideal and (layout := self._completed(outcome)):
                nearest.append(layout)
        for layout in sorted(nearest, key=lambda layout: layout.surplus):
            self._rework(layout)

    def _kinds(self) -> list[tuple[Iterator[Layout | None], int]]:
        """Each kind of start that applies, and how many of it a round tries."""
        problem, facts, rng = self.judge.problem, self.facts, self.rng
        tries = int(np.clip(12_000 // len(facts) ** 2, 1, 48))
        kinds: list[tuple[Iterator[Layout | None], int]] = [(clusters(facts, rng), tries)]
        if depth_of(facts) <= 2:
            kinds.insert(len(facts) < 16, (iter(lambda: woven(facts, rng), ...), 4))
        circles = circle_packing(problem.facts[:, 2:4], self.budget) if problem.is_unary else None
        if circles is not None:
            kinds.insert(0, (iter(lambda: in_contact(problem.facts, circles, facts, rng), ...), 4))
        return kinds

    def _nearest(self, starts: Iterator[Layout | None]) -> Outcome | None:
        """Settle each start, submit those that are ideal, and return the nearest to exact."""
        outcomes = []
        for start in starts:
            self.budget.step()
            if start is not None and not (self.is_ideal and start.surplus):
                outcome = settle(start, self._demands_on(start), self.budget)
                if outcome.exact and not start.surplus:
                    self._completed(outcome)
                outcomes.append(outcome)
            if self.budget.taken > self.last_step:
                raise _ContentError
        return min(outcomes, key=lambda outcome: outcome.cost, default=None)

    def _completed(self, outcome: Outcome) -> Layout | None:
        self.editor.demands = self._demands_on(outcome.layout)._replace(patience=4)
        layout = self.editor.completed(outcome)
        if len(layout.trees) < len(self.facts):
            held = f"{len(layout.trees):,} of the {len(self.facts):,} trees"
            self.judge.objection = f"its last try found places for only {held}"
            return None
        self._submit(layout)
        return layout

    def _rework(self, layout: Layout) -> None:
        self.editor.demands = self._demands_on(layout)._replace(patience=4)
        fruitless = 0
        while not self.is_ideal and layout.surplus and fruitless < self._persistence(layout):
            reworked = self.editor.reworked(layout)
            fruitless += 1
            if reworked.surplus < layout.surplus:
                fruitless = 0
                self._submit(reworked)
            layout = reworked

    def _persistence(self, layout: Layout) -> float:
        behind = layout.surplus - self.judge.best.surplus if self.judge.best else 0
        return PERSISTENCE / (2 + max(behind, 0))

    def _submit(self, layout: Layout) -> None:
        """If a layout could be the best, have it certified; then again with a wider margin."""
        best = self.judge.best
        if best and layout.surplus > best.surplus:
            return
        fine = self._demands_on(layout)._replace(segments=96)
        layout, _, exact = settle(layout, fine, self.budget)
        if not exact:
            return
        if not best or layout.surplus < best.surplus:
            self.judge.offer(layout)
        widened, margin = self._widened(layout, fine)
        best = self.judge.best
        if not best or (layout.surplus, -1.2 * margin) < best.rank:
            self.judge.offer(widened)
        if self.is_ideal:
            self.last_step = min(
                self.last_step, self.budget.taken + ENCORE / max(len(self.facts), 6)
            )

    def _widened(self, layout: Layout, demands: Demands) -> tuple[Layout, float]:
        """Demand a growing ring of points round each root, in ever smaller strides."""
        margin, stride = layout.discs[:, 2].min() / 8, 2.0
        while stride > (1.3 if layout.surplus else 1.03):
            outcome = settle(layout, demands._replace(ring=margin * stride * OCTAGON), self.budget)
            if outcome.exact:
                layout, margin = outcome.layout, margin * stride
            else:
                stride **= 0.5
        return layout, margin

    def _demands_on(self, layout: Layout) -> Demands:
        """A start that needs small discs may keep them."""
        least = min(self.demands.least_radius, max(layout.discs[:, 2].min() / 2, 1e-7))
        return self.demands._replace(least_radius=least)
