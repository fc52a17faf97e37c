"""A sheet of panels inside one Axes, so that any picture can be part of a user's own figure."""

from math import ceil
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from fraclog.plots.canvas import INK, MUTED, new_figure
from fraclog.plots.lettering import drawable, literal
from fraclog.support.errors import FraclogError

GUTTER = 0.07
"""The space between the windows of one panel, in inches."""

LONGEST_LINE = 200
"""No sheet is wider than this many characters, and measuring more would be slow."""


class Cell(NamedTuple):
    """A rectangle of the sheet, in inches from its top left corner."""

    left: float
    top: float
    width: float
    height: float

    def split(self, count: int, *, stacked: bool = False) -> list["Cell"]:
        """`count` cells that fill this one, in reading order; in one column if `stacked`."""
        if stacked:
            columns = 1
        elif self.width > 1.5 * self.height:
            columns = count if count <= 3 else 2
        else:
            columns = 1 if count <= 3 else 2
        rows = ceil(count / columns)
        width, height = (self.width + GUTTER) / columns, (self.height + GUTTER) / rows
        places = (divmod(number, columns) for number in range(count))
        return [
            Cell(
                self.left + column * width, self.top + row * height, width - GUTTER, height - GUTTER
            )
            for row, column in places
        ]


class Sheet:
    """A drawing surface that is measured in inches from its top left corner.

    Args:
        width: Its width in inches.
        height: Its height.
        ax: An Axes to fit it into, type and all. With None it gets a figure of its own size.
    """

    def __init__(self, width: float, height: float, ax: Axes | None) -> None:
        self.width, self.height = width, height
        self.scale = 1.0
        """What the sizes of type, lines and marks are multiplied by."""
        if room := room_in(ax):
            fitting = min(room[0] / width, room[1] / height)
            self.scale = min(max(fitting, 0.3), 1.5)
        self.ax = ax or new_figure(width + 0.1, height + 0.1).add_subplot()
        self.ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        self.ax.set_axis_off()

    @property
    def figure(self) -> Figure:
        """The figure that the sheet is in, past any subfigure."""
        return self.ax.figure.figure

    def inset(self, cell: Cell) -> Axes:
        """A bare Axes that covers `cell`."""
        ax = self.ax.inset_axes(cell, transform=self.ax.transData)
        ax.set(xticks=[], yticks=[], in_layout=False)
        return ax

    def write(self, x: float, y: float, text: str, size: float = 10, **style: Any) -> Text:
        """Write `text` at (`x`, `y`), in type of this `size` and any other `style`."""
        style = literal(text, **{"color": INK, "va": "baseline", "in_layout": False} | style)
        return self.ax.text(x, y, style.pop("text"), fontsize=size * self.scale, **style)

    def line(self, cell: Cell, text: str, size: float = 10.5, **style: Any) -> Text:
        """As `write`, on the top edge of `cell`, and cut short to fit its width."""
        text = text[:LONGEST_LINE]
        line = self.write(cell.left, cell.top, text, size, **style)
        room = cell.width * self.scale * self.figure.dpi
        while (width := line.get_window_extent().width) > room and len(text) > 1:
            text = text[: max(int(len(text) * room / width) - 1, 1)]
            line.set_text(drawable(text + "…"))
        return line

    def heading(self, title: str, subtitle: str) -> None:
        """Write the `title` and `subtitle`, which take the top 0.7 inches."""
        self.line(Cell(0.05, 0.27, self.width - 0.1, 0), title, 14, weight="bold")
        self.line(Cell(0.05, 0.54, self.width - 0.1, 0), subtitle, color=MUTED)

    def caption(self, cell: Cell, text: str, key: str | None = None, short: str = "") -> None:
        """Write a line above a panel.

        Args:
            cell: The panel.
            text: The line.
            key: The letter or digit that marks the panel's place in an overview.
            short: What to write if `text` does not fit.
        """
        indent = 0.28 if key else 0
        if key:
            disc = {"boxstyle": "circle,pad=0.22", "facecolor": INK, "linewidth": 0}
            style = {"color": "white", "weight": "bold", "ha": "center", "va": "center_baseline"}
            self.write(cell.left + 0.11, cell.top - 0.15, key, 9, bbox=disc, **style)
        line = self.line(Cell(cell.left + indent, cell.top - 0.1, cell.width - indent, 0), text)
        if short and line.get_text().endswith("…"):
            line.set_text(short)


def grid(count: int, ax: Axes | None, spare_width: float = 0) -> tuple[Sheet, list[Cell]]:
    """A sheet with room for a heading, and its square cells, each with room for a caption.

    Args:
        count: The number of cells, from one to six.
        ax: An Axes to fit the sheet into, or None.
        spare_width: Inches to leave free on the right.
    """
    columns = {1: 1, 2: 2, 4: 2}.get(count, 3)
    side = {1: 6.4, 2: 5.0, 3: 3.9}[columns]
    across, down = side + 0.2, side + 0.45
    places = (divmod(number, columns) for number in range(count))
    cells = [Cell(0.2 + column * across, 1.05 + row * down, side, side) for row, column in places]
    return Sheet(0.1 + columns * across + spare_width, cells[-1].top + side + 0.5, ax), cells


def room_in(ax: Axes | None) -> tuple[float, float] | None:
    """The width and height of `ax` in inches, if there is one."""
    if ax is None:
        return None
    if not isinstance(ax, Axes):
        raise FraclogError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
