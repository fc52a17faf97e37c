"""Pictures for Levy and Pollack's terminal tests (section 4) and copy machine (figure 4)."""

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from shapely.plotting import plot_polygon

from fraclog.geometry.decoder import SIDES, Decoder
from fraclog.geometry.regions import approximant, image
from fraclog.plots.canvas import BLUE, INK, ORANGE, PALE, RED, SKY, new_figure, on_white_paper
from fraclog.plots.pixels import square
from fraclog.raam import PixelDecoder, Raam
from fraclog.support.arrays import Floats

ENDINGS = {"a terminal": INK, "a tree": SKY, "no termination": RED}


@on_white_paper
def plot_terminal_tests(raam: Raam, resolution: int = 64) -> Figure:
    """What each point of the square decodes to under the threshold test and the attractor test.

    Args:
        raam: A trained classic RAAM.
        resolution: The number of points along the side of the square.
    """
    figure = new_figure(9, 5)
    left, right = figure.subplots(1, 2)
    grid = PixelDecoder(raam.ifs(), resolution)
    _draw_endings(left, "threshold test", raam.tree_sizes(resolution))
    _draw_endings(right, "attractor test", grid.lengths.reshape(resolution, -1).astype(float))
    key = [Patch(color=color, label=name) for name, color in ENDINGS.items()]
    figure.legend(handles=key, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _draw_endings(ax: Axes, title: str, leaf_counts: Floats) -> None:
    square(ax)
    # One leaf is a terminal, and infinitely many mean that decoding never ends.
    kinds = np.digitize(leaf_counts, (2, np.inf))
    colors = ListedColormap(list(ENDINGS.values()))
    ax.imshow(kinds, colors, vmin=0, vmax=2, origin="lower", extent=(0, 1, 0, 1))
    ax.set_title(f"{title}: {np.isinf(leaf_counts).mean():.0%} never end")


@on_white_paper
def plot_iterations(decoder: Decoder, depth: int = 2) -> Figure:
    """A row for each iteration: the two maps' copies of the last approximant, and their union.

    The attractor that the approximants close in on is drawn inside each union.

    Args:
        decoder: The two maps.
        depth: The number of iterations.
    """
    grid = PixelDecoder(decoder, 512)
    figure = new_figure(7, 3.5 * depth + 0.3)
    for step, (copies, union) in enumerate(figure.subplots(depth, 2, squeeze=False)):
        before = approximant(decoder, step)
        for side, color in zip(SIDES, (BLUE, ORANGE), strict=True):
            _fill(copies, image(decoder, side, before), color)
        _fill(union, approximant(decoder, step + 1), PALE)
        union.plot(*grid.centres(grid.attractor), ".", c=INK, ms=1, mew=0, rasterized=True)
        copies.set_title(f"the two copies of $A_{{{step}}}$")
        union.set_title(f"their union, $A_{{{step + 1}}}$")
    key = [
        Patch(color=BLUE, alpha=0.6, label="left"),
        Patch(color=ORANGE, alpha=0.6, label="right"),
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _fill(ax: Axes, area: shapely.Geometry, color: str) -> None:
    for part in shapely.get_parts(area):
        plot_polygon(part, ax, add_points=False, facecolor=(color, 0.6), edgecolor=INK)
    square(ax)
