"""Changing which discs the facts use: ruin and recreate, from one exact draft to the next."""

import numpy as np
from numpy.random import Generator

from fraclog.fitting.budget import StepBudget
from fraclog.fitting.draft import Draft
from fraclog.fitting.learn.insertion import first_radii, proposals
from fraclog.fitting.learn.solver.descent import Requirements, Solution, blame, solve
from fraclog.support.arrays import Ints

# A fact is proposed at each of a series of prices for reusing a distant disc, until the solver
# makes one proposal exact. At a low price it reuses discs; at a high one it takes new ones.
REUSE_PRICES = (0.25, 1)
NEW_DISC_PRICE = 30
FEW_DISCS_FIRST = (*REUSE_PRICES, NEW_DISC_PRICE, NEW_DISC_PRICE)
ANY_DISCS = (NEW_DISC_PRICE,) * 8


class Editor:
    """Takes facts out of drafts and puts them in, solving after each change.

    Args:
        facts: Every fact that a complete draft holds, as a tree of symbols.
        requirements: What the solver is to ask of each draft.
        budget: Is charged for the solver's steps.
        rng: Chooses the facts and their order.
    """

    def __init__(
        self, facts: Ints, requirements: Requirements, budget: StepBudget, rng: Generator
    ) -> None:
        self.facts, self.budget, self.rng = facts, budget, rng
        # One new fact either settles quickly or not at all, so the solver gives up sooner.
        self.requirements = requirements._replace(patience=4)
        self.radii = first_radii(facts)

    def complete(self, solution: Solution) -> Draft:
        """An exact draft of every fact, or of as many as went in before one would not.

        Args:
            solution: Where the solver stopped, exact or not.
        """
        draft = self._drop_until_exact(solution)
        held = set(map(bytes, draft.facts))
        missing = [fact for fact in self.rng.permutation(self.facts) if bytes(fact) not in held]
        # Where many facts are missing, getting them all in comes before saving discs.
        prices = FEW_DISCS_FIRST + ANY_DISCS if len(missing) < 100 else ANY_DISCS
        while missing:
            # The fact with the fewest new symbols has the least freedom, so it goes in first.
            new_symbols = (np.array(missing) >= 0) & ~np.isin(missing, draft.labels)
            fact = missing.pop(new_symbols.sum(axis=1).argmin())
            larger = self._insert(draft, fact, len(fact), prices)
            if larger is None:
                break
            draft = larger
        return draft

    def reinsert_some(self, draft: Draft) -> Draft:
        """Take out a little-used surplus disc's facts, and put them back on no more discs.

        Args:
            draft: An exact draft, which is returned as it is if the facts will not go back.
        """
        uses = np.bincount(draft.trees[draft.trees >= 0])
        is_surplus = np.bincount(draft.labels)[draft.labels] > 1
        # A symbol's only disc is moved now and then too, since it may be what is in the way.
        odds = (is_surplus + 0.05) / uses**1.5
        disc = self.rng.choice(len(odds), p=odds / odds.sum())
        whole_symbol = self.rng.random() < 0.2 and not draft.heads[disc]
        if whole_symbol:
            taken = (draft.facts == draft.labels[disc]).any(axis=1)
        else:
            taken = (draft.trees == disc).any(axis=1)
        rest = draft.without(taken)
        for fact in self.rng.permutation(draft.facts[taken]):
            spare = draft.surplus - rest.surplus
            larger = self._insert(rest, fact, spare, FEW_DISCS_FIRST if spare else REUSE_PRICES)
            if larger is None:
                return draft
            rest = larger
        return rest

    def _drop_until_exact(self, solution: Solution) -> Draft:
        """Drop the facts that are most to blame until the rest are exact."""
        draft, cost, exact = solution
        while not exact:
            is_close = cost < len(draft.trees) / 10
            share = 0.05 if is_close else 0.3
            worst_first = np.argsort(-blame(draft, self.requirements), kind="stable")
            rank = np.argsort(worst_first)
            draft = draft.without(rank <= share * len(rank))
            if not len(draft.trees):
                break
            draft, cost, exact = solve(draft, self.requirements, self.budget)
        return draft

    def _insert(
        self, draft: Draft, fact: Ints, spare: int, prices: tuple[float, ...]
    ) -> Draft | None:
        for proposal in proposals(draft, fact, spare, prices, self.radii, self.rng):
            solution = solve(proposal, self.requirements, self.budget)
            if solution.exact:
                return solution.draft
        return None
