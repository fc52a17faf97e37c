"""Pictures of pixel decoders: attractors, derivations, languages and sheets of mutants."""

from collections.abc import Sequence
from math import ceil
from typing import cast

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from fraclog.explanation.names import clipped
from fraclog.geometry.decoder import Decoder
from fraclog.plots.canvas import INK, PALETTE, new_figure, on_white_paper
from fraclog.plots.derivation import MapStep, draw_derivation
from fraclog.plots.lettering import literal
from fraclog.raam import AMBIGUOUS, Derivation, PixelDecoder
from fraclog.support.arrays import Floats, Ints

COLORS = (*PALETTE, INK)
AMBIGUOUS_COLOR = "#B8B8B8"

MOST_PIXELS = 1024
"""More pixels a side than this would not be seen, and would cost gigabytes."""

MOST_KEY_ENTRIES = 17
"""Four digits of address, and the ambiguous pixels. A longer key would hide the picture."""


@on_white_paper
def plot_attractor(
    decoder: PixelDecoder, digits: int | None = None, ax: Axes | None = None
) -> Figure:
    """The attractor, coloured by letter or by address.

    Args:
        decoder: The pixel decoder.
        digits: If given, pixels are coloured by this many digits of their addresses.
        ax: Where to draw. By default the picture gets a figure of its own.
    """
    figure, ax = square(ax)
    _legend(ax, _paint(ax, decoder, digits))
    return figure


@on_white_paper
def plot_derivation(
    decoder: PixelDecoder, derivation: Derivation, ax: Axes | None = None
) -> Figure:
    """A point's transients over the attractor, as in Levy and Pollack's figure 3.

    Args:
        decoder: The pixel decoder.
        derivation: What its `derive` gave for the point.
        ax: Where to draw. By default the picture gets a figure of its own.
    """
    figure, ax = square(ax)
    attractor_key = _paint(ax, decoder)
    nodes = derivation.nodes
    points = [(node.x, node.y) for node in nodes]
    steps = [
        MapStep(points[node.parent], (node.x, node.y), node.side, node.letter)
        for node in nodes
        if node.parent is not None
    ]
    _legend(ax, [*attractor_key, *draw_derivation(ax, points[0], steps)])
    ax.title.set(**literal(clipped(str(derivation), 50)))
    return figure


@on_white_paper
def plot_lengths(decoder: PixelDecoder, ax: Axes | None = None) -> Figure:
    """The length of each pixel's string, with the attractor in black.

    Args:
        decoder: The pixel decoder.
        ax: Where to draw. By default the picture gets a figure of its own.
    """
    figure, ax = square(ax)
    step = ceil(decoder.resolution / MOST_PIXELS)
    lengths = decoder.lengths.reshape(decoder.resolution, -1)[::step, ::step]
    shades = colormaps["YlGnBu"].with_extremes(under=INK)
    # A pixel of the attractor has length 1, so it falls under the scale.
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


@on_white_paper
def plot_sheet(decoders: Sequence[Decoder], resolution: int = 256) -> Figure:
    """The Blind Watchmaker's choice of attractors, three to a row.

    Args:
        decoders: The parent, which is numbered 0, and then its mutants.
        resolution: The number of pixels along the side of each picture.
    """
    rows = ceil(len(decoders) / 3)
    figure = new_figure(9, 3.2 * rows)
    for number, decoder in enumerate(decoders):
        _, ax = square(figure.add_subplot(rows, 3, number + 1))
        _paint(ax, PixelDecoder(decoder, resolution))
        ax.set(title=str(number or "0 (parent)"), xticks=[], yticks=[])
    return figure


def square(ax: Axes | None) -> tuple[Figure, Axes]:
    """Make `ax`, or else the Axes of a new figure, show the unit square."""
    ax = ax or new_figure(6, 6.4).add_subplot()
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    ax.set(xticks=(0, 0.25, 0.5, 0.75, 1), yticks=(0, 0.25, 0.5, 0.75, 1))
    return cast(Figure, ax.figure), ax


def _paint(ax: Axes, decoder: PixelDecoder, digits: int | None = None) -> list[Patch]:
    """Draw the attractor, and return the key to its colours."""
    names, kinds = _labels(decoder, digits)
    colors = np.vstack([_colors(len(names)), to_rgba_array(AMBIGUOUS_COLOR)])
    size = min(decoder.resolution, MOST_PIXELS)
    columns, rows = ((z * size).astype(int) for z in decoder.centres(decoder.attractor))
    picture = np.zeros((size, size, 4))
    picture[rows, columns] = colors[kinds]
    ax.imshow(picture, origin="lower", extent=(0, 1, 0, 1))
    names.append(f"{AMBIGUOUS} (several)")
    present = np.unique(kinds).tolist() if len(names) <= MOST_KEY_ENTRIES else []
    return [Patch(color=colors[kind], label=names[kind]) for kind in present]


def _labels(decoder: PixelDecoder, digits: int | None) -> tuple[list[str], Ints]:
    """The labels, and each attractor pixel's place among them: one past the end if ambiguous."""
    if digits is None:
        return list(decoder.alphabet), decoder.letters
    addresses = decoder.addresses(digits)
    names = sorted({address for address in addresses if AMBIGUOUS not in address})
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places.get(address, len(names)) for address in addresses])


def _colors(count: int) -> Floats:
    if count <= len(COLORS):
        return np.asarray(to_rgba_array(COLORS))[:count]
    return np.asarray(colormaps["viridis"](np.linspace(0, 1, count)))


def _legend(ax: Axes, key: Sequence[Artist]) -> None:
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
