"""The last touches before the judge sees a draft: a finer outline, and then a wider margin."""

import numpy as np

from fraclog.fitting.budget import StepBudget
from fraclog.fitting.draft import Draft
from fraclog.fitting.judge import Judge
from fraclog.fitting.learn.solver.descent import Requirements, solve

FINE_SEGMENTS = 96
"""Three times the search's, so that the solver's attractor is close to the certificate's."""

OCTAGON = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(8) * np.pi / 4])


def finish(draft: Draft, requirements: Requirements, judge: Judge, budget: StepBudget) -> None:
    """Offer a draft if it could be the best, and again as its margin grows.

    The margin grows by requiring that a ring of points round each root decode to its fact. The ring
    is enlarged by a factor, whose square root is taken at each failure.

    Args:
        draft: An exact draft of every fact.
        requirements: Those under which it is exact.
        judge: Is offered the draft.
        budget: Is charged for the solver's steps.
    """

    def offer(margin: float) -> None:
        # Certifying costs as much as a hundred steps, so the ring serves as a first estimate.
        if judge.best is None or (draft.surplus, -margin) < judge.best.rank:
            judge.offer(draft)

    if judge.best and draft.surplus > judge.best.surplus:
        return
    requirements = requirements._replace(segments=FINE_SEGMENTS)
    draft, _, exact = solve(draft, requirements, budget)
    if not exact:
        return
    offer(0)
    margin, growth = draft.discs[:, 2].min() / 8, 2.0
    # A draft with surplus discs will probably be replaced, so it gets less care.
    least_growth = 1.3 if draft.surplus else 1.03
    while growth > least_growth:
        solution = solve(draft, requirements._replace(ring=margin * growth * OCTAGON), budget)
        if solution.exact:
            draft, margin = solution.draft, margin * growth
            offer(margin / 4)  # in case the budget ends midway
        else:
            growth **= 0.5
    offer(1.2 * margin)  # the true margin may be a little wider than the last ring
