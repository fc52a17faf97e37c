"""How many facts survive against the noise that is added to their points."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fraclog.plots.canvas import PALE, PALETTE, new_figure, on_white_paper
from fraclog.plots.lettering import literal
from fraclog.support.arrays import Floats
from fraclog.support.errors import FraclogError


@on_white_paper
def plot_noise(
    noises: Sequence[float] | Floats,
    curves: Mapping[str, Sequence[float] | Floats],
    *,
    ax: Axes | None = None,
) -> Figure:
    """Plot the share of facts that survive each amount of noise.

    Args:
        noises: The standard deviations of the noise.
        curves: For each line's name, what `fraclog.iraam.noise.survival` gave for `noises`.
        ax: Where to draw. By default the picture gets a figure of its own.
    """
    if not curves or any(len(shares) != len(noises) for shares in curves.values()):
        raise FraclogError("give at least one curve, each with one share for each noise")
    if not any(noise > 0 for noise in noises):
        raise FraclogError("noise is drawn on a logarithmic scale, so some must be above 0")
    ax = ax or new_figure(7, 4).add_subplot()
    lines = [
        ax.plot(noises, shares, color=color, marker=marker, markersize=4)[0]
        for shares, color, marker in zip(curves.values(), cycle(PALETTE), cycle("os^Dv"))
    ]
    # The names go in afterwards, as matplotlib would drop any that starts with an underscore.
    legend = ax.legend(
        lines,
        [""] * len(lines),
        frameon=False,
        loc="lower center",
        ncols=3 if max(map(len, curves)) <= 18 else 1,
        bbox_to_anchor=(0.5, 1),
    )
    for text, name in zip(legend.get_texts(), curves, strict=True):
        text.set(**literal(name if len(name) <= 60 else f"…{name[-59:]}"))  # a path's end says most
    ax.set_xscale("log", nonpositive="mask")
    ax.set_xlabel("noise added to a fact's point (standard deviation)")
    ax.set(ylabel="facts that still decode", ylim=(-0.03, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(color=PALE)
    ax.spines[["top", "right"]].set_visible(False)
    return ax.figure.figure
