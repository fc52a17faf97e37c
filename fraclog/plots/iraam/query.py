"""A query as panels that follow Levy and Pollack's section 7.

Each goal that is put to the facts gets an overview and three steps: the discs that the goal names,
their inverse images, and what those hit when they are taken forward.
"""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fraclog.explanation import Explanation
from fraclog.explanation.wording import outline_table
from fraclog.plots.canvas import MUTED, on_white_paper
from fraclog.plots.iraam import callouts
from fraclog.plots.iraam.lookup import SIDE, LookupPanels
from fraclog.plots.iraam.sheet import Cell, Sheet

ACROSS, DOWN, LINE = SIDE + 0.17, SIDE + 0.42, 0.19
"""The distances from one panel to the next, and between the lines of a proof, in inches."""


@on_white_paper
def plot_query(explanation: Explanation, *, ax: Axes | None = None) -> Figure:
    """The steps to a goal's first answer, or to the first fact that it lacks.

    Args:
        explanation: The goal's explanation.
        ax: Where to draw. By default the picture gets a figure of its own.
    """
    outline = explanation.answers[0].steps if explanation else explanation.failure
    misses = [line.miss for line in outline if line.miss]
    lookups = [LookupPanels(explanation.model, lookup) for lookup in explanation.lookups]
    lookups += [LookupPanels(explanation.model, miss.lookup, miss) for miss in misses[:1]]
    if len(lookups) == 1 and lookups[0].lookup.goal == explanation.goal:
        sheet = _one_lookup(lookups[0], ax)
    else:
        sheet = _proof_and_lookups(outline_table(outline, {}), lookups, ax)
    sheet.heading(f"?- {explanation.goal}.", explanation.outcome)
    return sheet.figure


def _one_lookup(panels: LookupPanels, ax: Axes | None) -> Sheet:
    """A large overview, with steps 1 and 2 beside it, and step 3 under those."""
    overview = Cell(0.2, 1.03, DOWN + SIDE, DOWN + SIDE)
    first = Cell(overview.left + overview.width + 0.2, overview.top, SIDE, SIDE)
    second = first._replace(left=first.left + ACROSS)
    third = first._replace(top=first.top + DOWN, width=SIDE if panels.crowded else ACROSS + SIDE)
    sheet = Sheet(second.left + SIDE + 0.1, overview.top + overview.height + 0.25, ax)
    panels.draw(sheet, [overview, first, second, third])
    return sheet


def _proof_and_lookups(proof: list[str], lookups: list[LookupPanels], ax: Axes | None) -> Sheet:
    """The lines of the proof, and under them a row of four panels for each lookup."""
    width = 0.1 + 4 * ACROSS + callouts.WIDTH * any(panels.crowded for panels in lookups)
    top, row_height = 0.8 + LINE * len(proof), DOWN + 0.38
    sheet = Sheet(width, top + max(row_height * len(lookups), 0.3) + 0.1, ax)
    for number, line in enumerate(proof):
        text = sheet.line(Cell(0.2, 0.85 + LINE * number, sheet.width * 0.7, 0), line, 9.5)
        text.set_fontfamily(["DejaVu Sans Mono", *text.get_fontfamily()])
    if not lookups:
        sheet.write(0.05, top + 0.25, "No fact was looked up, so no disc is drawn.", color=MUTED)
    for number, panels in enumerate(lookups):
        y = top + row_height * number + 0.68
        sheet.line(Cell(0.2, y - 0.4, sheet.width - 0.3, 0), panels.title, 11, weight="bold")
        panels.draw(sheet, [Cell(0.2 + column * ACROSS, y, SIDE, SIDE) for column in range(4)])
    return sheet
