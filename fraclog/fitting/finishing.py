"""The last touches before the judge sees a layout: a finer outline, and then a wider margin."""

import numpy as np

from fraclog.fitting.budget import Budget
from fraclog.fitting.judge import Judge
from fraclog.fitting.layout import Layout
from fraclog.fitting.solver import Demands, settle

FINE_SEGMENTS = 96
OCTAGON = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(8) * np.pi / 4])


def finish(layout: Layout, demands: Demands, judge: Judge, budget: Budget) -> None:
    """Offer a layout if it could be the best, and again as its margin grows.

    The margin grows by demanding a ring of points round each root, in ever smaller strides.
    """

    def offer(margin: float) -> None:
        # Certifying costs as much as a hundred steps, so the ring serves as a first estimate.
        if judge.best is None or (layout.surplus, -margin) < judge.best.rank:
            judge.offer(layout)

    if judge.best and layout.surplus > judge.best.surplus:
        return
    demands = demands._replace(segments=FINE_SEGMENTS)
    layout, _, exact = settle(layout, demands, budget)
    if not exact:
        return
    offer(0)
    margin, stride = layout.discs[:, 2].min() / 8, 2.0
    while stride > (1.3 if layout.surplus else 1.03):
        outcome = settle(layout, demands._replace(ring=margin * stride * OCTAGON), budget)
        if outcome.exact:
            layout, margin = outcome.layout, margin * stride
            offer(margin / 4)  # in case the budget ends midway
        else:
            stride **= 0.5
    offer(1.2 * margin)
