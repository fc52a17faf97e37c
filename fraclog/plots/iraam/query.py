"""A query as panels that follow Levy and Pollack's section 7.

Each goal that is put to the facts gets a row: an overview, the discs that the goal names, their
inverse images, and what those hit when they are taken forward.
"""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fraclog.explanation import Explanation
from fraclog.explanation.wording import outline_table, verdict
from fraclog.plots.canvas import MUTED, on_white_paper
from fraclog.plots.iraam import callouts
from fraclog.plots.iraam.lookup import SIDE, LookupPanels
from fraclog.plots.iraam.sheet import Cell, Sheet, room_in

ACROSS, DOWN, LINE = SIDE + 0.17, SIDE + 0.45, 0.19
"""The distances from one panel to the next, and between lines of a proof, in inches."""


@on_white_paper
def plot_query(explanation: Explanation, *, ax: Axes | None = None) -> Figure:
    """The steps to a goal's first answer, or to the first fact that it lacks."""
    steps = explanation.answers[0].steps if explanation else explanation.failure
    misses = [step.miss for step in steps if step.miss][:1]
    rows = [LookupPanels(explanation.model, lookup) for lookup in explanation.lookups]
    rows += [LookupPanels(explanation.model, miss.lookup, miss) for miss in misses]
    direct = len(rows) == 1 and rows[0].lookup.goal == explanation.goal
    room = room_in(ax)
    columns = 2 if room and len(rows) <= 1 and room[0] < 1.7 * room[1] else 4
    width = 0.1 + columns * ACROSS + callouts.WIDTH * any(row.crowded for row in rows)
    height = 4 // columns * DOWN + (0 if direct else 0.35)
    proof = [] if direct else outline_table(steps, {})
    top = 0.7 + LINE * len(proof) + (0.1 if proof else 0)
    sheet = Sheet(width, top + (height * len(rows) or 0.3) + 0.1, ax)
    sheet.heading(f"?- {explanation.goal}.", _outcome(explanation))
    for number, line in enumerate(proof):
        text = sheet.line(Cell(0.2, 0.85 + LINE * number, sheet.width * 0.7, 0), line, 9.5)
        text.set_fontfamily(["DejaVu Sans Mono", *text.get_fontfamily()])
    if not rows:
        sheet.write(0.05, top + 0.25, "No fact was looked up, so no disc is drawn.", color=MUTED)
    for number, row in enumerate(rows):
        y = top + height * number + (0.33 if direct else 0.68)
        if not direct:
            sheet.line(Cell(0.2, y - 0.4, sheet.width - 0.3, 0), row.title, 11, weight="bold")
        corners = ((0.2 + n % columns * ACROSS, y + n // columns * DOWN) for n in range(4))
        row.draw(sheet, [Cell(*corner, SIDE, SIDE) for corner in corners])
    return sheet.figure


def _outcome(explanation: Explanation) -> str:
    if not explanation:
        return "false" + "".join(f": {verdict(miss)}" for miss in explanation.misses[:1])
    answers = [answer.bindings or "true" for answer in explanation.answers]
    return " ;  ".join([*answers, "…"] if explanation.more else answers)
