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

WIDTH, LEADING = 2.6, 0.25
"""The column's width, and the distance from one name to the next, in inches."""

LETTERS_PER_SQUARE_INCH = 13
"""About a fifth of what would fill it, as names need room to stand clear of marks and leaders."""


def is_crowded(names: Sequence[str], cell: Cell) -> bool:
    """Whether the `names` would cover too much of a panel in `cell`."""
    letters = sum(len(drawable(name)) + 2 for name in names)
    return len(names) > 2 and letters > LETTERS_PER_SQUARE_INCH * cell.width * cell.height


def call_out(
    sheet: Sheet, panel: Panel, names: Sequence[str], points: Sequence[Floats], **style: Any
) -> None:
    """Name some points in a column to the right of their panel.

    Args:
        sheet: The sheet, which has `WIDTH` to spare there.
        panel: The panel.
        names: The names.
        points: Where each points to, in the unit square.
        **style: Properties of the names' matplotlib Text.
    """
    left, top, width, height = panel.cell
    bottom_left = np.array([left, top + height])
    inches_per_unit = np.array([1, -1]) / panel.inch  # the sheet's y runs downwards
    targets = [bottom_left + (point - panel.low) * inches_per_unit for point in points]
    step = min(height / len(names), LEADING)
    x, first = left + width + 0.06, top + (height - step * (len(names) - 1)) / 2
    leader: dict[str, Any] = {"lw": 0.5 * sheet.scale, "ms": 2 * sheet.scale, "mew": 0}
    waiting = list(range(len(names)))
    for y in first + step * np.arange(len(names)):
        # Taking the highest point as seen from here leaves the rest below, so no leaders cross.
        slopes = [(targets[n][1] - y) / (x - targets[n][0]) for n in waiting]
        chosen = waiting.pop(int(np.argmin(slopes)))
        target_x, target_y = targets[chosen]
        sheet.ax.plot(
            [target_x, x], [target_y, y], "o-", markevery=[0], c=MUTED, zorder=6, **leader
        )
        end = panel.low + (np.array([x, y]) - bottom_left) / inches_per_unit
        panel.keep_clear(shapely.LineString([points[chosen], end]))
        sheet.line(Cell(x + 0.04, y, WIDTH - 0.1, 0), names[chosen], 9, va="center", **style)
