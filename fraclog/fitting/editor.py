"""Changing which discs the facts use: ruin and recreate, from one exact layout to the next."""

import numpy as np
from numpy.random import Generator

from fraclog.fitting.budget import Budget
from fraclog.fitting.insertion import first_radii, proposals
from fraclog.fitting.layout import Layout
from fraclog.fitting.solver import Demands, Outcome, blame, settle
from fraclog.support.arrays import Ints

THRIFTY, LAVISH = (0.25, 1, 30, 30), (30,) * 8
"""The prices at which a fact is proposed in turn. A high one soon buys new discs."""


class Editor:
    def __init__(self, facts: Ints, demands: Demands, budget: Budget, rng: Generator) -> None:
        self.facts, self.budget, self.rng = facts, budget, rng
        self.demands, self.radii = demands._replace(patience=4), first_radii(facts)

    def completed(self, outcome: Outcome) -> Layout:
        """An exact layout of every fact, or of as many as went in before one would not."""
        layout = self._pruned(outcome)
        held = set(map(bytes, layout.facts))
        missing = [fact for fact in self.rng.permutation(self.facts) if bytes(fact) not in held]
        # Where many facts are missing, getting them all in comes before saving discs.
        prices = THRIFTY + LAVISH if len(missing) < 100 else LAVISH
        while missing:
            strangers = (np.array(missing) >= 0) & ~np.isin(missing, layout.labels)
            fact = missing.pop(strangers.sum(axis=1).argmin())
            if (larger := self._inserted(layout, fact, len(fact), prices)) is None:
                break
            layout = larger
        return layout

    def reworked(self, layout: Layout) -> Layout:
        """Take out a little-used surplus disc's facts, and put them back on no more discs."""
        uses = np.bincount(layout.trees[layout.trees >= 0])
        odds = ((np.bincount(layout.labels)[layout.labels] > 1) + 0.05) / uses**1.5
        disc = self.rng.choice(len(odds), p=odds / odds.sum())
        if self.rng.random() < 0.2 and not layout.heads[disc]:
            taken = (layout.facts == layout.labels[disc]).any(axis=1)
        else:
            taken = (layout.trees == disc).any(axis=1)
        rest = layout.without(taken)
        for fact in self.rng.permutation(layout.facts[taken]):
            spare = layout.surplus - rest.surplus
            larger = self._inserted(rest, fact, spare, THRIFTY if spare else THRIFTY[:2])
            if larger is None:
                return layout
            rest = larger
        return rest

    def _pruned(self, outcome: Outcome) -> Layout:
        """Drop the facts that are most to blame until the rest are exact."""
        layout, cost, exact = outcome
        while not exact:
            share = 0.05 if cost < len(layout.trees) / 10 else 0.3
            worst = np.argsort(-blame(layout, self.demands), kind="stable")
            dropped = np.argsort(worst) <= share * len(worst)
            layout = layout.without(dropped)
            if not len(layout.trees):
                break
            layout, cost, exact = settle(layout, self.demands, self.budget)
        return layout

    def _inserted(
        self, layout: Layout, fact: Ints, spare: int, prices: tuple[float, ...]
    ) -> Layout | None:
        for proposal in proposals(layout, fact, spare, prices, self.radii, self.rng):
            outcome = settle(proposal, self.demands, self.budget)
            if outcome.exact:
                return outcome.layout
        return None
