"""Learning weights and discs together (the future work of Levy and Pollack, section 8).

The search goes in rounds, each of which solves from several kinds of start. A draft is *minimal*
if it has one disc for each symbol. Until a minimal draft is exact, the nearest miss of each kind
is made exact with surplus discs, and the editor then removes as many of them as it can. After
that, more starts are tried for a while, only to find a wider margin.

It puts out drafts, which the judge certifies.
"""

from collections.abc import Iterator
from itertools import count, islice
from math import inf
from typing import NamedTuple

from numpy.random import Generator

from fraclog.fitting.budget import StepBudget
from fraclog.fitting.draft import HEAD, Draft, depth_of
from fraclog.fitting.judge import Judge
from fraclog.fitting.learn.editor import Editor
from fraclog.fitting.learn.finishing import finish
from fraclog.fitting.learn.solver.descent import Requirements, Solution, solve
from fraclog.fitting.learn.starts.clusters import cluster_starts
from fraclog.fitting.learn.starts.contacts import contact_start
from fraclog.fitting.learn.starts.koebe import circle_packing
from fraclog.fitting.learn.starts.needles import needle_start

MARGIN_SEARCH_STEPS = 8_000
"""After its first minimal model, the search goes on for this many steps ÷ √facts."""

MOST_MINIMAL_DRAFTS = 40
"""It ends sooner if it has finished this many minimal drafts."""

PATIENCE = 300
"""Editing ends after this many fruitless moves ÷ (2 + the discs that it is behind the best)."""


class StartKind(NamedTuple):
    """One way to make first drafts."""

    starts: Iterator[Draft | None]
    """Endless. None stands for an attempt that made no draft."""
    per_round: int


def learn(judge: Judge, budget: StepBudget, rng: Generator) -> None:
    """Search until a minimal model's margin has had its share of steps, or the budget ends.

    Args:
        judge: Has the problem, and is offered each promising draft.
        budget: Is charged for every start and every step of the solver.
        rng: The source of all randomness.
    """
    search = _Rounds(judge, budget, rng)
    kinds = search.kinds_of_start()
    while not search.is_over:
        drafts = [search.best_of(kind) for kind in kinds]
        for draft in sorted(filter(None, drafts), key=lambda draft: draft.surplus):
            search.remove_surplus(draft)


class _Rounds:
    """The state of one run of `learn`."""

    def __init__(self, judge: Judge, budget: StepBudget, rng: Generator) -> None:
        self.judge, self.budget, self.rng = judge, budget, rng
        self.facts = judge.problem.with_placeholders
        self.last_step = inf
        self.minimal_drafts = 0

    @property
    def has_minimal_model(self) -> bool:
        return self.judge.best is not None and not self.judge.best.surplus

    @property
    def is_over(self) -> bool:
        return self.budget.taken > self.last_step or self.minimal_drafts >= MOST_MINIMAL_DRAFTS

    def kinds_of_start(self) -> list[StartKind]:
        """Each kind that suits the facts, likeliest first."""
        problem, facts, rng = self.judge.problem, self.facts, self.rng
        kinds = []
        if problem.is_unary:
            edges = problem.facts[:, HEAD : HEAD + 2]
            circles = circle_packing(edges, self.budget, rng)
            if circles is not None:
                contacts = (contact_start(problem.facts, circles, facts, rng) for _ in count())
                kinds.append(StartKind(contacts, per_round=4))
        # Needles pay off as facts grow many, and clusters only while they are few.
        if depth_of(facts) <= 2 and len(facts) > 8:
            needles = (needle_start(facts, rng) for _ in count())
            kinds.append(StartKind(needles, per_round=min(2 + len(facts) // 12, 12)))
        per_round = min(1 + 12_000 // len(facts) ** 2, 48)
        kinds.append(StartKind(cluster_starts(facts, rng), per_round))
        return kinds

    def best_of(self, kind: StartKind) -> Draft | None:
        """Solve from a round's starts. Unless one is minimal, complete the nearest miss."""
        solutions = []
        for start in islice(kind.starts, kind.per_round):
            if self.is_over:
                break
            self.budget.step()
            if start is None or (self.has_minimal_model and start.surplus):
                continue
            solution = solve(start, self._requirements_for(start), self.budget)
            if solution.exact and not start.surplus:
                self._complete(solution)
            solutions.append(solution)
        if self.has_minimal_model:
            return None
        for solution in sorted(solutions, key=lambda solution: solution.cost):
            draft = self._complete(solution)
            best = self.judge.best
            accepted = best is not None and best.surplus <= solution.draft.surplus
            # One that seemed exact and was turned down hides a false fact, which editing keeps.
            if accepted or not solution.exact:
                return draft
        return None

    def remove_surplus(self, draft: Draft) -> None:
        """Edit an exact draft until it is minimal, or many moves in a row have saved no disc."""
        editor = self._editor(draft)
        fruitless = 0
        submitted_surplus, next_submission = draft.surplus, self.budget.taken
        while not self.has_minimal_model and draft.surplus and fruitless < self._patience(draft):
            before, draft = draft, editor.reinsert_some(draft)
            fruitless = 0 if draft.surplus < before.surplus else fruitless + 1
            # Certifying every small gain of a large model would take most of the time.
            if draft.surplus < submitted_surplus and self.budget.taken >= next_submission:
                self._submit(draft)
                submitted_surplus = draft.surplus
                next_submission = self.budget.taken + 8 * len(self.facts)
        if draft.surplus < submitted_surplus:
            self._submit(draft)

    def _patience(self, draft: Draft) -> float:
        behind = draft.surplus - self.judge.best.surplus if self.judge.best else 0
        return PATIENCE / (2 + max(behind, 0))

    def _complete(self, solution: Solution) -> Draft | None:
        draft = self._editor(solution.draft).complete(solution)
        if len(draft.trees) < len(self.facts):
            self.judge.objection = f"its last try found room for only {len(draft.trees):,}"
            return None
        self._submit(draft)
        return draft

    def _submit(self, draft: Draft) -> None:
        finish(draft, self._requirements_for(draft), self.judge, self.budget)
        if self.has_minimal_model:
            further_steps = MARGIN_SEARCH_STEPS / len(self.facts) ** 0.5
            self.last_step = min(self.last_step, self.budget.taken + further_steps)
            self.minimal_drafts += 1

    def _editor(self, draft: Draft) -> Editor:
        return Editor(self.facts, self._requirements_for(draft), self.budget, self.rng)

    def _requirements_for(self, draft: Draft) -> Requirements:
        """Discs may be smaller where there are many, or where the start needs them to be."""
        for_the_count = 0.02 / max(len(self.facts), 10)
        for_the_start = max(draft.discs[:, 2].min() / 2, 1e-7)
        return Requirements(least_radius=min(for_the_count, for_the_start))
