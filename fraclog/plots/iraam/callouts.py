"""Names too many to stand among their discs: a column beside the panel, with leaders."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from fraclog.plots.canvas import MUTED
from fraclog.plots.iraam.panel import Panel
from fraclog.plots.iraam.sheet import Cell, Sheet
from fraclog.plots.lettering import drawable
from fraclog.support.arrays import Floats

WIDTH, LEADING = 2.2, 0.19
"""The column's width, and the distance from one name to the next, in inches."""


def is_crowded(names: Sequence[str], cell: Cell) -> bool:
    """Whether the names would cover too much of the panel."""
    letters = sum(len(drawable(name)) + 2 for name in names)
    return len(names) > 2 and letters > 13 * cell.width * cell.height


def call_out(
    sheet: Sheet, panel: Panel, names: Sequence[str], centers: Sequence[Floats], **style: Any
) -> None:
    """Name the discs at `centers` in a column to the right of their panel."""
    left, top, width, height = panel.cell
    points = [
        (left, top + height) + (center - panel.low) / panel.inch * (1, -1) for center in centers
    ]
    step = min(height / len(names), 1.3 * LEADING)
    x, first = left + width + 0.06, top + (height - step * (len(names) - 1)) / 2
    waiting = list(range(len(names)))
    for y in first + step * np.arange(len(names)):
        # Taking the highest disc as seen from here leaves the rest below, so no leaders cross.
        n = min(waiting, key=lambda n: (points[n][1] - y) / (x - points[n][0]))
        waiting.remove(n)
        end = panel.low + panel.inch * np.array([x - left, top + height - y])
        panel.keep_clear(shapely.LineString([centers[n], end]))
        line: dict[str, Any] = {"lw": 0.5 * sheet.scale, "ms": 2 * sheet.scale, "mew": 0}
        sheet.ax.plot(
            *zip(points[n], (x, y), strict=True), "o-", markevery=[0], c=MUTED, zorder=6, **line
        )
        sheet.line(Cell(x + 0.04, y, WIDTH - 0.1, 0), names[n], 9, va="center", **style)
