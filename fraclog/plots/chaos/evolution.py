"""A network's way to chaos, as in Tani & Fukumura's figures 5 and 6."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from fraclog.chaos import Network, Stage
from fraclog.chaos.analysis.dynamics import TRANSIENT
from fraclog.plots.canvas import BLUE, GREY, INK, RED, new_figure, on_white_paper
from fraclog.plots.lettering import literal
from fraclog.support.arrays import Floats
from fraclog.support.errors import FraclogError

_SIDE = 36  # many periods divide it, and those show as stripes
_MOST_KEYS = 10


@on_white_paper
def plot_training(trace: Sequence[Stage]) -> Figure:
    """The error, the settled outputs and the Lyapunov exponent of a `bifurcation_trace`.

    Args:
        trace: A stage for each checkpoint.
    """
    figure = new_figure(8, 7)
    error, outputs, exponent = figure.subplots(3, sharex=True, height_ratios=(1, 2, 1))
    iterations = np.array([stage.iteration for stage in trace])
    error.plot(iterations, [stage.error for stage in trace], color=BLUE)
    error.set(ylabel="mean square error", ylim=0)
    values = np.array([stage.outputs for stage in trace])
    times = np.repeat(iterations, values.shape[1])
    outputs.plot(times, values.ravel(), ".", color=INK, markersize=2.5, mew=0, rasterized=True)
    outputs.set(ylabel="output, running free", ylim=(-0.03, 1.03))
    exponents = np.array([stage.dynamics.exponent for stage in trace])
    chaotic = [stage.dynamics.chaotic for stage in trace]
    exponent.axhline(0, color=GREY, linewidth=0.8)
    exponent.plot(iterations, exponents, color=BLUE, linewidth=1)
    exponent.plot(iterations[chaotic], exponents[chaotic], ".", color=RED, ms=3, label="chaos")
    # A fixed point's exponent is so far below zero that it would flatten the rest.
    exponent.set_ylim(bottom=max(exponent.get_ylim()[0], min(-0.5, 2 * exponents.max())))
    exponent.set(xlabel="iteration", ylabel="Lyapunov exponent", xlim=(0, iterations[-1]))
    exponent.legend(frameon=False, loc="lower right", markerscale=2)
    figure.align_ylabels()
    return figure


@on_white_paper
def plot_symbols(networks: Mapping[str, Network], seed: int = 0) -> Figure:
    """What each named network says once it has settled: a square a symbol, read like a page.

    Args:
        networks: Networks with one alphabet, by the titles of their panels.
        seed: Picks the starting state.
    """
    if len({network.alphabet for network in networks.values()}) != 1:
        raise FraclogError("give one or more networks, all with the same alphabet")
    alphabet = next(iter(networks.values())).alphabet
    colours = _colours(len(alphabet))
    figure = new_figure(max(4.5, 3 * len(networks)), 4.9 if len(networks) == 1 else 3.7)
    panels = figure.subplots(1, len(networks), squeeze=False)[0]
    for ax, (name, network) in zip(panels, networks.items(), strict=True):
        _page(ax, colours[network.orbit(_SIDE**2, seed, discard=TRANSIENT).codes])
        ax.set_title("", size=10).set(**literal(name))
    if len(alphabet) <= _MOST_KEYS:
        keys = [Patch(facecolor=colour, edgecolor=INK) for colour in colours]
        blanks = [""] * len(keys)
        legend = figure.legend(keys, blanks, loc="outside lower center", ncols=5, frameon=False)
        for text, symbol in zip(legend.get_texts(), alphabet, strict=True):
            text.set(**literal(str(symbol)))
    return figure


def _colours(count: int) -> Floats:
    """White and black for two symbols, as in the paper."""
    return colormaps["binary" if count == 2 else "turbo"](np.linspace(0, 1, count))


def _page(ax: Axes, colours: Floats) -> None:
    ax.imshow(colours.reshape(_SIDE, _SIDE, -1), interpolation="nearest")
    ax.set(xticks=[], yticks=[])
