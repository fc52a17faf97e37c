"""A point's paths to the attractor, after Levy and Pollack's figure 3.

As in the paper, a step by the left map is dashed and a step by the right map is solid. Models and
pixel decoders both draw their derivations here.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from fraclog.plots.canvas import INK, RED
from fraclog.plots.names import BACKING, NamePlacer

Point = tuple[float, float]

DASHES: dict[str, Literal["dashed", "solid"]] = {"L": "dashed", "R": "solid"}
SIDE_NAMES = {"L": "left", "R": "right"}

MOST_ARROWS = 60
"""A derivation with more steps than this is drawn in faint lines, without arrows or names."""


class MapStep(NamedTuple):
    """One application of a map. If it ends on the attractor, it has that leaf's name."""

    start: Point
    end: Point
    side: str
    leaf: str | None


def draw_derivation(
    ax: Axes, root: Point, steps: Sequence[MapStep], scale: float = 1.0
) -> list[Artist]:
    """Draw a derivation, and return the entries for its legend.

    Args:
        ax: Axes in the coordinates of the unit square.
        root: The point that is decoded.
        steps: The steps from it to its leaves. Those that coincide are drawn once.
        scale: What to multiply the sizes of lines, marks and text by.
    """
    steps = list(dict.fromkeys(steps))
    if len(steps) <= MOST_ARROWS:
        _draw_arrows(ax, steps, scale)
    else:
        _draw_faintly(ax, steps, scale)
    star = ax.plot(*root, "*", color=RED, ms=14 * scale, clip_on=False, zorder=7, label="start")
    lines = [Line2D([], [], color=INK, lw=1, ls=DASHES[s], label=SIDE_NAMES[s]) for s in DASHES]
    return [*lines, *star]


def _draw_arrows(ax: Axes, steps: Sequence[MapStep], scale: float) -> None:
    names = NamePlacer(ax)
    for start, end, side, _ in steps:
        names.arrow(start, end, scale, bend=0.12, color=INK, linestyle=DASHES[side])
    for end, leaf in dict.fromkeys((step.end, step.leaf) for step in steps):
        face = INK if leaf is None else "white"
        ax.plot(*end, "o", mfc=face, mec=INK, ms=5 * scale, clip_on=False, zorder=6)
        names.marks.append(np.array([*end, 0]))
        if leaf is not None:
            names.add(leaf, end, color=INK, fontsize=10 * scale, bbox=BACKING)


def _draw_faintly(ax: Axes, steps: Sequence[MapStep], scale: float) -> None:
    # The more lines, the fainter each, so that the attractor still shows through.
    opacity = (MOST_ARROWS / len(steps)) ** 0.75
    for side, dashes in DASHES.items():
        lines = [(step.start, step.end) for step in steps if step.side == side]
        ax.add_collection(
            LineCollection(lines, color=INK, alpha=opacity, lw=scale, linestyles=dashes)
        )
