"""Pictures of the learned planes: a goal's disc among its candidates', and a map of the symbols."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch

from fraclog.planes.gaps import RADIUS, Singles
from fraclog.plots.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MUTED,
    ORANGE,
    SKY,
    new_figure,
    on_white_paper,
)
from fraclog.plots.lettering import literal
from fraclog.plots.names import NamePlacer
from fraclog.support.arrays import Floats
from fraclog.support.text import counted

SUGGESTED, KNOWN, OTHER = "suggested", "known answer", "other symbol"
COLORS = {SUGGESTED: ORANGE, KNOWN: GREEN, OTHER: GREY}
PANELS = 4
NAMES_ON_A_MAP = 150
LONGEST_NAME = 30


class DrawnSymbol(NamedTuple):
    """A symbol's name, its role (SUGGESTED, KNOWN or OTHER), and its discs, shaped (3, planes)."""

    name: str
    role: str
    discs: Singles


@on_white_paper
def plot_goal(title: str, hole: Singles, symbols: Sequence[DrawnSymbol]) -> Figure:
    """A goal's disc among those of some symbols, in the planes that most favour the first symbol.

    Args:
        title: What the goal is.
        hole: The goal's discs, shaped (3, planes).
        symbols: The symbols to draw, the most important first.
    """
    discs = np.array([symbol.discs for symbol in symbols])
    distances = np.linalg.norm(discs[:, :RADIUS] - hole[:RADIUS], axis=1)
    gaps = np.maximum(distances - discs[:, RADIUS] - hole[RADIUS], 0)
    planes = np.argsort(gaps[0] - gaps.mean(axis=0), kind="stable")[:PANELS]
    columns = min(len(planes), 2)
    rows = -(-len(planes) // columns)
    figure = new_figure(max(4.6 * columns, 7), 4.6 * rows + 1)
    for place, plane in enumerate(planes, 1):
        ax = figure.add_subplot(rows, columns, place)
        _draw_plane(ax, hole[:, plane], discs[:, :, plane], symbols)
        ax.set_title(f"plane {plane}", color=MUTED, fontsize=10)
    note = f"{len(planes)} of {counted(hole.shape[1], 'plane')}; a gap is summed over them all"
    figure.suptitle("").set(**literal(title))
    key = [Patch(color=BLUE, label="the goal")]
    key += [Patch(color=color, label=role) for role, color in COLORS.items()]
    figure.legend(handles=key, loc="outside lower center", ncols=4, frameon=False, title=note)
    return figure


def _draw_plane(ax: Axes, hole: Singles, discs: Singles, symbols: Sequence[DrawnSymbol]) -> None:
    circles = np.vstack([hole, discs]).astype(float)
    _frame(ax, circles)
    names = NamePlacer(ax)
    names.marks.append(circles * [1, 1, 0])  # discs overlap here, so names avoid only centres
    _draw_disc(ax, circles[0], BLUE, opacity=0.2, layer=2)
    for (name, role, _), circle in zip(symbols, circles[1:], strict=True):
        minor = role == OTHER
        _draw_disc(
            ax, circle, COLORS[role], opacity=0.04 if minor else 0.15, layer=1 if minor else 3
        )
        color = MUTED if minor else INK
        names.add(_short(name), circle[:2], optional=minor, color=color, size=7 if minor else 9)


def _draw_disc(ax: Axes, circle: Floats, color: str, opacity: float, layer: int) -> None:
    x, y, radius = circle
    edge = color, min(5 * opacity, 1)
    ax.add_patch(Circle((x, y), radius, facecolor=(color, opacity), edgecolor=edge, zorder=layer))
    ax.plot(x, y, "o", color=color, markersize=1 + layer, zorder=layer + 3)


@on_white_paper
def plot_symbols(
    names: Sequence[str], vectors: Singles, marked: int = 0, ax: Axes | None = None
) -> Figure:
    """A map on which symbols with like discs lie close: their first two principal components.

    Args:
        names: The symbols' names. Where there is no room for all, the earlier are written.
        vectors: A row for each symbol.
        marked: How many of the first symbols to pick out in colour.
        ax: The axes to draw on. By default a new figure is made.
    """
    directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    directions -= directions.mean(axis=0)
    _, components = np.linalg.eigh(directions.T @ directions)
    points = (directions @ components[:, :-3:-1]).astype(float)
    ax = ax or new_figure(9, 9).add_subplot()
    _frame(ax, np.column_stack([points, np.zeros(len(points))]))
    x, y = points.T
    named = slice(marked, NAMES_ON_A_MAP)
    nameless = slice(max(marked, NAMES_ON_A_MAP), None)
    ax.scatter(x[nameless], y[nameless], s=3, color=SKY, alpha=0.3, linewidths=0, rasterized=True)
    ax.scatter(x[named], y[named], s=14, color=BLUE, linewidths=0)
    ax.scatter(x[:marked], y[:marked], s=32, color=ORANGE, linewidths=0)
    placer = NamePlacer(ax)
    placer.marks.append(np.column_stack([points, np.zeros(len(points))])[:NAMES_ON_A_MAP])
    for place, name in enumerate(names[:NAMES_ON_A_MAP]):
        optional = place >= marked and len(names) > NAMES_ON_A_MAP // 2
        placer.add(_short(name), points[place], optional=optional, color=INK, size=8)
    ax.set_title(f"{counted(len(names), 'symbol')}, by the two main directions of their discs")
    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    return figure


def _frame(ax: Axes, circles: Floats) -> None:
    """Make the axes a square without ticks that has room for the circles and their names."""
    low = (circles[:, :2] - circles[:, 2:]).min(axis=0)
    high = (circles[:, :2] + circles[:, 2:]).max(axis=0)
    (x, y), reach = (low + high) / 2, 0.58 * max((high - low).max(), 1e-6)
    ax.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), xticks=[], yticks=[], aspect=1)


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
