"""What all pictures share: colours, figures that need no display, and saving."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from fraclog.support.errors import FileError
from fraclog.support.files import PathLike, replacing

# Okabe and Ito's palette, whose colours stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, RED, YELLOW = "#56B4E9", "#D55E00", "#F0E442"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW)
INK, MUTED, GREY, PALE = "#222222", "#595959", "#999999", "#E4E4E4"

GROUND, GROUND_EDGE = "#F0F1F3", "#CDD0D4"
"""The colours of an approximant, on which the attractor and the discs are drawn."""

FORMATS = ("png", "svg", "pdf")


Parameters = ParamSpec("Parameters")

_WHITE_PAPER: dict[Any, Any] = {
    name: value
    for name, value in matplotlib.rcParamsDefault.items()
    if "color" in name or name in ("axes.prop_cycle", "axes.grid", "image.cmap", "text.usetex")
}
"""The settings that a user's style may not change, as our colours are chosen for white paper."""


class Picture(Figure):
    """A figure that a notebook shows whether or not pyplot has been set up."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """As `Figure.savefig`. Ticks are made, and the background chosen, only at this point."""
        with matplotlib.rc_context(_WHITE_PAPER):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


class _Paper(Artist):
    """A white sheet under a user's Axes and all its lettering."""

    zorder = -1

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        """Fill the box that `renderer` measures round the Axes."""
        box = (self._ax.get_tightbbox(renderer) or self._ax.bbox).padded(4)
        Rectangle((box.x0, box.y0), box.width, box.height, color="white").draw(renderer)


def on_white_paper(plot: Callable[Parameters, Figure]) -> Callable[Parameters, Figure]:
    """Make the function `plot` draw in dark ink on white, whatever matplotlib style is in force.

    An Axes among its arguments that is dark, or lies on a dark figure, is turned white.
    """

    @wraps(plot)
    def plot_on_white(*arguments: Parameters.args, **options: Parameters.kwargs) -> Figure:
        for argument in (*arguments, *options.values()):
            if isinstance(argument, Axes):
                _whiten(argument)
        with matplotlib.rc_context(_WHITE_PAPER):
            return plot(*arguments, **options)

    return plot_on_white


def _whiten(ax: Axes) -> None:
    backgrounds = to_rgba_array([ax.get_facecolor(), ax.figure.figure.get_facecolor()])
    opaque = backgrounds[backgrounds[:, 3] > 0]
    if (opaque[:, :3].mean(axis=1) > 0.5).all():
        return
    ax.figure.add_artist(_Paper(ax))
    ax.set_facecolor("white")
    ax.spines[:].set_color(INK)
    ax.tick_params(which="both", colors=INK)
    for text in ax.title, ax.xaxis.label, ax.yaxis.label:
        text.set_color(INK)


def new_figure(width: float, height: float) -> Figure:
    """A figure `width` by `height` inches. pyplot does not keep it from being freed."""
    return Picture(figsize=(width, height), dpi=120, layout="constrained", facecolor="white")


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write `figure` to `path`, in the format that the name's extension gives."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise FileError(f"cannot write {path}: a picture's name must end in .png, .svg or .pdf")
    with replacing(path) as file:
        figure.savefig(file, format=kind)
