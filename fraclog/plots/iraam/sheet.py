"""A page of panels inside one Axes, so that any picture can be part of a user's own figure."""

from math import ceil
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from fraclog.plots.canvas import INK, MUTED, new_figure
from fraclog.plots.lettering import drawable, literal
from fraclog.support.errors import FraclogError

GUTTER = 0.07


class Cell(NamedTuple):
    """A rectangle of the sheet, in inches from its top left corner."""

    left: float
    top: float
    width: float
    height: float

    def split(self, count: int, *, stacked: bool = False) -> list["Cell"]:
        """So many cells that fill this one, in reading order."""
        columns = 1 if stacked or count <= 3 else 2
        rows = ceil(count / columns)
        width, height = (self.width + GUTTER) / columns, (self.height + GUTTER) / rows
        corners = (
            (self.left + n % columns * width, self.top + n // columns * height)
            for n in range(count)
        )
        return [Cell(left, top, width - GUTTER, height - GUTTER) for left, top in corners]


class Sheet:
    """Drawn at its own size in a new figure, or scaled, type and all, to fit the Axes given."""

    def __init__(self, width: float, height: float, ax: Axes | None) -> None:
        self.width = width
        room = room_in(ax)
        self.scale = min(max(min(room[0] / width, room[1] / height), 0.3), 1.5) if room else 1.0
        self.ax = ax or new_figure(width + 0.1, height + 0.1).add_subplot()
        self.ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        self.ax.set_axis_off()

    @property
    def figure(self) -> Figure:
        return self.ax.figure.figure  # past a subfigure, if the Axes is in one

    def inset(self, cell: Cell) -> Axes:
        ax = self.ax.inset_axes(cell, transform=self.ax.transData)
        ax.set(xticks=[], yticks=[], in_layout=False)
        return ax

    def write(self, x: float, y: float, text: str, size: float = 10, **style: Any) -> Text:
        style = literal(text, **{"color": INK, "va": "baseline", "in_layout": False} | style)
        return self.ax.text(x, y, style.pop("text"), fontsize=size * self.scale, **style)

    def line(self, cell: Cell, text: str, size: float = 10.5, **style: Any) -> Text:
        """One line of text that stands on the cell's top edge, cut short to fit its width."""
        line = self.write(cell.left, cell.top, text[:200], size, **style)
        room = cell.width * self.scale * self.figure.dpi
        while (width := line.get_window_extent().width) > room and len(text) > 1:
            text = text[:200][: int(len(text[:200]) * room / width) - 1]
            line.set_text(drawable(text + "…"))
        return line

    def heading(self, title: str, subtitle: str) -> None:
        """Two lines at the top, which take 0.7 inches."""
        self.line(Cell(0.05, 0.27, self.width - 0.1, 0), title, 14, weight="bold")
        self.line(Cell(0.05, 0.54, self.width - 0.1, 0), subtitle, color=MUTED)

    def caption(self, cell: Cell, text: str, key: str | None = None, short: str = "") -> None:
        """A line above a panel, after the key that marks the panel's place in an overview.

        The `short` text is for when the other does not fit.
        """
        indent = 0.28 if key else 0
        if key:
            disc = {"boxstyle": "circle,pad=0.22", "facecolor": INK, "linewidth": 0}
            style = {"color": "white", "weight": "bold", "ha": "center", "va": "center_baseline"}
            self.write(cell.left + 0.11, cell.top - 0.15, key, 9, bbox=disc, **style)
        line = self.line(Cell(cell.left + indent, cell.top - 0.1, cell.width - indent, 0), text)
        if short and line.get_text().endswith("…"):
            line.set_text(short)


def room_in(ax: Axes | None) -> tuple[float, float] | None:
    """The width and height of an Axes in inches."""
    if ax is None:
        return None
    if not isinstance(ax, Axes):
        raise FraclogError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
