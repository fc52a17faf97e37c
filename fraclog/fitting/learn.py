"""Learning weights and discs together (the future work of Levy and Pollack, section 8).

The search goes in rounds, each of which tries several kinds of start. Until one settles at a disc
for each symbol, the nearest of each kind is made exact with further discs, which are then worked
off. Once one does, further starts are tried for a while for the sake of the margin alone.
"""

from collections.abc import Iterator
from itertools import count, islice, takewhile
from math import inf
from typing import TypeAlias

from numpy.random import Generator

from fraclog.fitting.budget import Budget
from fraclog.fitting.contacts import in_contact
from fraclog.fitting.editor import Editor
from fraclog.fitting.finishing import finish
from fraclog.fitting.judge import Judge
from fraclog.fitting.koebe import circle_packing
from fraclog.fitting.layout import Layout, depth_of
from fraclog.fitting.solver import Demands, Outcome, settle
from fraclog.fitting.starts import clusters
from fraclog.fitting.weave import woven

Starts: TypeAlias = Iterator[Layout | None]

ENCORE_WORK, ENCORE_LAYOUTS = 8_000, 40
"""After the first ideal model, the search ends at this many steps × √facts, or ideal layouts."""

PERSISTENCE = 300
"""Reworking ends after this many fruitless moves ÷ (2 + the discs that it is behind the best)."""


def learn(judge: Judge, budget: Budget, rng: Generator) -> None:
    search = _Search(judge, budget, rng)
    kinds = search.kinds_of_start()
    while not search.is_content:
        layouts = [search.best_of(islice(starts, tries)) for starts, tries in kinds]
        for layout in sorted(filter(None, layouts), key=lambda layout: layout.surplus):
            search.rework(layout)


class _Search:
    def __init__(self, judge: Judge, budget: Budget, rng: Generator) -> None:
        self.judge, self.budget, self.rng = judge, budget, rng
        self.facts = judge.problem.with_stand_ins
        self.last_step, self.ideal_layouts = inf, 0

    @property
    def is_ideal(self) -> bool:
        return self.judge.best is not None and not self.judge.best.surplus

    @property
    def is_content(self) -> bool:
        return self.budget.taken > self.last_step or self.ideal_layouts >= ENCORE_LAYOUTS

    def kinds_of_start(self) -> list[tuple[Starts, int]]:
        """Each kind that applies, likeliest first, and how many of it a round tries."""
        problem, facts, rng = self.judge.problem, self.facts, self.rng
        kinds: list[tuple[Starts, int]] = []
        edges = problem.facts[:, 2:4]
        circles = circle_packing(edges, self.budget, rng) if problem.is_unary else None
        if circles is not None:
            kinds.append(((in_contact(problem.facts, circles, facts, rng) for _ in count()), 4))
        if depth_of(facts) <= 2 and len(facts) > 8:
            kinds.append(((woven(facts, rng) for _ in count()), min(2 + len(facts) // 12, 12)))
        return [*kinds, (clusters(facts, rng), min(1 + 12_000 // len(facts) ** 2, 48))]

    def best_of(self, starts: Starts) -> Layout | None:
        """Settle each start. Unless one is ideal, complete the one that came nearest to exact."""
        outcomes = []
        for start in takewhile(lambda _: not self.is_content, starts):
            self.budget.step()
            if start is None or (self.is_ideal and start.surplus):
                continue
            outcome = settle(start, self._demands_on(start), self.budget)
            if outcome.exact and not start.surplus:
                self._completed(outcome)
            outcomes.append(outcome)
        for outcome in () if self.is_ideal else sorted(outcomes, key=lambda outcome: outcome.cost):
            layout, best = self._completed(outcome), self.judge.best
            # One that seemed exact and was turned down hides a false fact, which reworking keeps.
            if not outcome.exact or (best and best.surplus <= outcome.layout.surplus):
                return layout
        return None

    def rework(self, layout: Layout) -> None:
        editor, fruitless = self._editor(layout), 0
        submitted, due = layout.surplus, self.budget.taken
        while not self.is_ideal and layout.surplus and fruitless < self._persistence(layout):
            before, layout = layout, editor.reworked(layout)
            fruitless = 0 if layout.surplus < before.surplus else fruitless + 1
            # Certifying every small gain of a large model would take most of the time.
            if layout.surplus < submitted and self.budget.taken >= due:
                self._submit(layout)
                submitted, due = layout.surplus, self.budget.taken + 8 * len(self.facts)
        if layout.surplus < submitted:
            self._submit(layout)

    def _persistence(self, layout: Layout) -> float:
        behind = layout.surplus - self.judge.best.surplus if self.judge.best else 0
        return PERSISTENCE / (2 + max(behind, 0))

    def _completed(self, outcome: Outcome) -> Layout | None:
        layout = self._editor(outcome.layout).completed(outcome)
        if len(layout.trees) < len(self.facts):
            self.judge.objection = f"its last try found room for only {len(layout.trees):,}"
            return None
        self._submit(layout)
        return layout

    def _submit(self, layout: Layout) -> None:
        finish(layout, self._demands_on(layout), self.judge, self.budget)
        if self.is_ideal:
            encore = ENCORE_WORK / len(self.facts) ** 0.5
            self.last_step = min(self.last_step, self.budget.taken + encore)
            self.ideal_layouts += 1

    def _editor(self, layout: Layout) -> Editor:
        return Editor(self.facts, self._demands_on(layout), self.budget, self.rng)

    def _demands_on(self, layout: Layout) -> Demands:
        """Discs may be smaller where there are many, or where the start needs them to be."""
        least = min(0.02 / max(len(self.facts), 10), max(layout.discs[:, 2].min() / 2, 1e-7))
        return Demands(least_radius=least)
