"""The labels on the attractor, magnified until their names can be read."""

from collections.abc import Iterator
from itertools import islice
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fraclog.explanation.names import leaf_name
from fraclog.geometry.decoder import Path
from fraclog.geometry.regions import outlines
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import CONSTANT, FACT, RULE
from fraclog.iraam.unification.links import Links
from fraclog.plots.atlas import Atlas
from fraclog.plots.canvas import BLUE, GREY, MUTED, ORANGE, PINK
from fraclog.plots.iraam.framing import around_discs
from fraclog.plots.iraam.panel import CROWD, Panel
from fraclog.plots.iraam.sheet import Cell, Sheet, grid
from fraclog.support.arrays import Ints
from fraclog.support.text import counted

KIND_COLORS = {"predicate": BLUE, "constant": ORANGE, "functor, list, variable or link": PINK}

MOST_PANELS = 5
"""With the overview, these fill a grid of six."""

MOST_NAMED, IN_A_DETAIL = 14, 7
"""Of a cluster with more discs than the first, a panel names only the second number."""

VISIBLE_RADIUS = 0.003
"""A smaller disc is a speck unless it is magnified."""


def plot_labels(model: Model, ax: Axes | None) -> Sheet:
    """Every disc of `model`, and its largest clusters magnified. `ax` may be None."""
    atlas = Atlas(model)
    clusters: list[tuple[Path, Ints]]
    if is_legible(model):  # one panel has room for them all
        clusters = [("", np.arange(len(model.radii)))]
    else:
        clusters = list(islice(_clusters(atlas), MOST_PANELS))
    sheet, cells = grid(1 + len(clusters), ax)
    sheet.heading("The labels", f"{_census(model)}.")
    sheet.caption(cells[0], "The attractor")
    overview = Panel.overview(sheet, cells[0], model)
    draw_labels(overview)
    draw_key(sheet, model)
    for (path, discs), cell, key in zip(clusters, cells[1:], ascii_uppercase, strict=False):
        overview.mark(_draw_cluster(sheet, cell, atlas, discs, path, key).frame, key)
    return sheet


def _draw_cluster(
    sheet: Sheet, cell: Cell, atlas: Atlas, discs: Ints, path: Path, key: str
) -> Panel:
    """The discs that lie at one path of some facts. The empty path stands for all the discs."""
    model = atlas.model
    named = _neighbours(model, discs) if path else discs
    margin = 1.6 if path else 1.25
    panel = Panel.zoom(sheet, cell, model, around_discs(model.discs[named]), margin)
    others = np.setdiff1d(panel.in_view(), named)[:CROWD]
    for outline in outlines(model.discs[others]):
        panel.fill(outline, facecolor=(GREY, 0.2), linewidth=0)
    draw_labels(panel, named)
    name_discs(panel, named, atlas.unifier.links, size=9)
    some = f"{len(named)} of " if len(named) < len(discs) else ""
    where = f" at {path}" if path else ""
    sheet.caption(cell, f"{some}{counted(len(discs), 'disc')}{where}, {panel.magnification}", key)
    return panel


def is_legible(model: Model) -> bool:
    """Whether the discs of `model` are few and large enough to be named all together."""
    return 0 < len(model.radii) <= 60 and bool(np.median(model.radii) > VISIBLE_RADIUS)


def draw_labels(panel: Panel, numbers: Ints | None = None) -> None:
    """Draw the discs with these `numbers`, or all that `panel` sees, coloured by kind of symbol."""
    if numbers is None:
        numbers = panel.in_view()
    kinds = panel.model.kinds[numbers]
    heads, constants = np.isin(kinds, (FACT, RULE)), kinds == CONSTANT
    others = ~(heads | constants)
    for color, mine in zip(KIND_COLORS.values(), (heads, constants, others), strict=True):
        panel.discs(panel.model.discs[numbers[mine]], color)


def draw_key(sheet: Sheet, model: Model) -> None:
    """Say, at the foot of `sheet`, what the colours of the discs of `model` mean."""
    plain = np.isin(model.kinds, (CONSTANT, FACT, RULE)).all()
    entries = list(KIND_COLORS.items())[: 2 if plain else 3]
    for number, (kind, color) in enumerate(entries):
        x, y = 0.3 + 1.2 * number, sheet.height - 0.15
        sheet.ax.plot(x, y, "o", mec=color, mfc=(color, 0.45), ms=9 * sheet.scale)
        sheet.write(x + 0.15, y + 0.05, kind, color=MUTED)


def name_discs(panel: Panel, discs: Ints, links: Links, **style: Any) -> None:
    """Name some discs, the largest first.

    Args:
        panel: Where they are drawn.
        discs: Their numbers.
        links: The model's links.
        **style: As for `Panel.name`.
    """
    model = panel.model
    for disc in discs[np.argsort(-model.radii[discs], kind="stable")]:
        name = leaf_name(model.symbols[model.labels[disc]], links)
        panel.name(name, model.centers[disc], model.radii[disc], **style)


def _clusters(atlas: Atlas) -> Iterator[tuple[Path, Ints]]:
    """Facts that lie together have their discs together too: one cluster for each path."""
    for clauses in atlas.neighbourhoods():
        for path, discs in atlas.discs_by_path(clauses).items():
            yield path, np.unique(discs)


def _neighbours(model: Model, discs: Ints) -> Ints:
    """All of a few discs. Of many, one of middling size and the nearest of the others."""
    if len(discs) <= MOST_NAMED:
        return discs
    typical = discs[np.argsort(model.radii[discs], kind="stable")[len(discs) // 2]]
    distances = np.abs(model.centers[discs] - model.centers[typical]).max(axis=1)
    return discs[np.argsort(distances, kind="stable")[:IN_A_DETAIL]]


def _census(model: Model) -> str:
    if not len(model.radii):
        return "The model has no discs"
    symbols = counted(len(np.unique(model.labels)), "symbol")
    radii = dict.fromkeys(f"{radius:.1g}" for radius in (model.radii.min(), model.radii.max()))
    return f"{counted(len(model.radii), 'disc')} of radius {' to '.join(radii)}, for {symbols}"
