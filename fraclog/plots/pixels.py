"""Pictures of pixel decoders: attractors, derivations, languages and sheets of mutants."""

from collections.abc import Sequence
from typing import Literal, cast

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from fraclog.explanation.wording import clipped
from fraclog.geometry.decoder import SIDES, Decoder
from fraclog.plots.canvas import BLUE, GREEN, INK, ORANGE, PINK, RED, SKY, YELLOW, new_figure
from fraclog.plots.lettering import literal
from fraclog.raam import Derivation, PixelDecoder
from fraclog.raam.pixels import AMBIGUOUS, Node
from fraclog.support.arrays import Floats, Ints

COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, INK)
UNSURE = "#B8B8B8"
DASHES: dict[str, Literal["dashed", "solid"]] = {"L": "dashed", "R": "solid"}
NAMES = {"L": "left", "R": "right"}
CROWD = 60  # a derivation with more places than this is drawn faintly, and without its letters
SHOWN = 1024  # more pixels a side than this would not be seen, and cost gigabytes


def plot_attractor(
    decoder: PixelDecoder, digits: int | None = None, ax: Axes | None = None
) -> Figure:
    """The attractor, coloured by letter, or by the first `digits` digits of each address."""
    figure, ax = square(ax)
    _legend(ax, _paint(ax, decoder, digits))
    return figure


def plot_derivation(
    decoder: PixelDecoder, derivation: Derivation, ax: Axes | None = None
) -> Figure:
    """A point's transients over the attractor: left dashed and right solid, as in figure 3."""
    figure, ax = square(ax)
    key: list[Patch | Line2D] = [*_paint(ax, decoder)]
    nodes = derivation.nodes
    places = dict.fromkeys((node.x, node.y, node.letter) for node in nodes)
    key += (_steps(ax, nodes, side, min(1, (CROWD / len(places)) ** 0.75)) for side in SIDES)
    if len(places) <= CROWD:
        for x, y, letter in places:
            _mark(ax, x, y, letter)
    key += ax.plot(*nodes[0][:2], "*", color=RED, markersize=14, clip_on=False, label="start")
    text = str(derivation)
    ax.title.set(**literal(clipped(text, 50)))
    _legend(ax, key)
    return figure


def plot_lengths(decoder: PixelDecoder, ax: Axes | None = None) -> Figure:
    """The length of each pixel's string, with the attractor in black."""
    figure, ax = square(ax)
    step = -(-decoder.resolution // SHOWN)
    lengths = decoder.lengths.reshape(decoder.resolution, -1)[::step, ::step]
    shades = colormaps["YlGnBu"].with_extremes(under=INK)
    scale = LogNorm(1.5, 1.5 * max(lengths.max(), 2))
    picture = ax.imshow(lengths, shades, scale, origin="lower", extent=(0, 1, 0, 1))
    bar = figure.colorbar(
        picture,
        cax=ax.inset_axes((1.04, 0, 0.05, 1)),
        label="leaves (black: the attractor)",
        ticks=LogLocator(subs=(1, 2, 5) if lengths.max() < 1000 else (1,)),
        format=FuncFormatter(lambda value, _: f"{value:g}"),
    )
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    return figure


def plot_sheet(decoders: Sequence[Decoder], resolution: int = 256) -> Figure:
    """A breeder's sheet, three to a row, numbered from the parent's 0."""
    rows = -(-len(decoders) // 3)
    figure = new_figure(9, 3.2 * rows)
    for number, decoder in enumerate(decoders):
        _, ax = square(figure.add_subplot(rows, 3, number + 1))
        _paint(ax, PixelDecoder(decoder, resolution))
        ax.set(title=str(number or "0 (parent)"), xticks=[], yticks=[])
    return figure


def square(ax: Axes | None) -> tuple[Figure, Axes]:
    """Axes that show the unit square, in a figure of their own unless they are given."""
    ax = ax or new_figure(6, 6.4).add_subplot()
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    ax.set(xticks=(0, 0.25, 0.5, 0.75, 1), yticks=(0, 0.25, 0.5, 0.75, 1))
    return cast(Figure, ax.figure), ax


def _paint(ax: Axes, decoder: PixelDecoder, digits: int | None = None) -> list[Patch]:
    """Draw the attractor, and return the key to its colours."""
    names, kinds = _labels(decoder, digits)
    colours = np.vstack([_colours(len(names)), to_rgba_array(UNSURE)])
    size = min(decoder.resolution, SHOWN)
    columns, rows = ((z * size).astype(int) for z in decoder.centres(decoder.attractor))
    picture = np.zeros((size, size, 4))
    picture[rows, columns] = colours[kinds]
    ax.imshow(picture, origin="lower", extent=(0, 1, 0, 1))
    names.append(f"{AMBIGUOUS} (several)")
    present = np.unique(kinds).tolist() if len(names) <= 17 else []  # more would hide the picture
    return [Patch(color=colours[kind], label=names[kind]) for kind in present]


def _labels(decoder: PixelDecoder, digits: int | None) -> tuple[list[str], Ints]:
    """The labels, and each attractor pixel's place among them: one past the end if ambiguous."""
    if digits is None:
        return list(decoder.alphabet), decoder.letters
    addresses = decoder.addresses(digits)
    names = sorted({address for address in addresses if AMBIGUOUS not in address})
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places.get(address, len(names)) for address in addresses])


def _colours(count: int) -> Floats:
    if count <= len(COLOURS):
        return np.asarray(to_rgba_array(COLOURS))[:count]
    return np.asarray(colormaps["viridis"](np.linspace(0, 1, count)))


def _steps(ax: Axes, nodes: Sequence[Node], side: str, opacity: float) -> Line2D:
    """Draw the steps that one map takes, and return their entry in the key."""
    lines = {
        (nodes[node.parent][:2], node[:2])
        for node in nodes
        if node.parent is not None and node.side == side
    }
    ax.add_collection(
        LineCollection(sorted(lines), color=INK, alpha=opacity, lw=1, linestyles=DASHES[side])
    )
    return Line2D([], [], color=INK, lw=1, ls=DASHES[side], label=NAMES[side])


def _mark(ax: Axes, x: float, y: float, letter: str | None) -> None:
    if letter is None:
        ax.plot(x, y, "o", color=INK, markersize=4, clip_on=False)
    else:
        ring = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "edgecolor": INK}
        ax.text(x, y, "", ha="center", va="center", bbox=ring).set(**literal(letter))


def _legend(ax: Axes, key: Sequence[Patch | Line2D]) -> None:
    if not key:
        return
    legend = ax.legend(
        handles=key,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.06),
        ncols=6,
        frameon=False,
        columnspacing=1,
        handlelength=1.4,
    )
    for text in legend.get_texts():
        text.set(**literal(text.get_text()))
