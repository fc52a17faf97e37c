"""One goal put to the facts: find its discs, intersect their inverses, and go forward."""

from dataclasses import replace
from itertools import chain, cycle
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from fraclog.explanation.lookup import FOLLOWED, Lookup, is_link, pulled_back
from fraclog.explanation.miss import Miss
from fraclog.explanation.wording import listed, name
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.regions import image, outlines, region, tree_region
from fraclog.iraam.model import Model
from fraclog.plots.canvas import BLUE, GREEN, INK, MUTED, ORANGE, PINK, RED, SKY
from fraclog.plots.iraam.callouts import call_out, is_crowded
from fraclog.plots.iraam.panel import Panel, around, darker, middle, with_context
from fraclog.plots.iraam.sheet import Cell, Sheet

SIDE = 2.55
"""A panel's side, in inches."""

WINDOWS = 4
"""The most leaves that a panel shows."""


class _Label(NamedTuple):
    text: str
    disc: Discs
    color: str

    @property
    def center(self) -> tuple[float, ...]:
        return tuple(self.disc.centers[:, 0].tolist())


class LookupPanels:
    def __init__(self, model: Model, lookup: Lookup, miss: Miss | None = None) -> None:
        self.model, self.miss, self.gap = model, miss, miss and miss.gap
        # As the paper tells it, a goal without variables is a question about its last leaf.
        self.given = lookup.given if lookup.sought else lookup.given[:-1]
        self.sought = (lookup.sought or lookup.given[-1:])[:WINDOWS]
        # The windows on the sought leaves share one panel, and their names one column.
        shown = lookup.trees[: FOLLOWED // len(self.sought)]
        self.lookup = replace(
            lookup, trees=shown, more=lookup.more or len(shown) < len(lookup.trees)
        )
        colors = chain([BLUE], cycle((ORANGE, PINK, SKY)))
        self.colors = dict(zip(self.given, colors, strict=False))
        trees = [self.gap.tree] if self.gap else self.lookup.distinct(self.given)
        self.common = shapely.union_all(
            [shapely.intersection_all([pulled_back(t, n) for n in self.given]) for t in trees]
        )
        self.inverses = {
            n: [pulled_back(t, n) for t in (trees if self.gap else self.lookup.distinct([n]))]
            for n in self.given
        }
        self.hits = [self._labels(place, GREEN) for place in self.sought]
        window = Cell(0, 0, SIDE, SIDE).split(len(self.hits))[0]
        self.crowded = any(is_crowded([hit.text for hit in hits], window) for hits in self.hits)

    @property
    def title(self) -> str:
        return f"{self.lookup.goal} fails" if self.miss else self.lookup.goal

    def draw(self, sheet: Sheet, cells: list[Cell]) -> None:
        sheet.caption(cells[0], "The square and its attractor")
        overview = Panel.overview(sheet, cells[0], self.model)
        overview.fractal()
        starts = self._find(sheet, cells[1])
        roots = self._pull_back(sheet, cells[2])
        ends = self._push_forward(sheet, cells[3])
        root = middle(self.common)
        for area, first in starts:
            end = middle(self.gap.inverse) if self.gap and first.color == RED else root
            overview.arrow(first.center, end, first.color)
            overview.mark(area, "1", first.color)
        overview.mark(roots, "2")
        for area in ends:
            overview.arrow(root, middle(area), GREEN)
            overview.mark(area, "3", GREEN)
        left, top, width, height = cells[3]
        sheet.write(left + width, top + height + 0.14, self._note(), 8, color=MUTED, ha="right")

    def _note(self) -> str:
        trees = self.lookup.trees
        linked = any(is_link(tree.symbols[place]) for tree in trees for place in self.sought)
        notes = ["A link stands for arguments held in another tree."] if linked else []
        if self.lookup.more:
            notes.append(f"There are more facts than the {len(trees)} drawn.")
        return " ".join(notes)

    def _find(self, sheet: Sheet, cell: Cell) -> list[tuple[Geometry, _Label]]:
        groups = [self._labels(place, self.colors[place]) for place in self.given][:WINDOWS]
        if self.miss and self.gap and self.miss.symbol is not None:
            groups[WINDOWS - 1 :] = [[_Label(name(self.miss.symbol), self.gap.disc, RED)]]
        names = listed(group[0].text for group in groups)
        sheet.caption(cell, f"Find {names}", "1", short="Find the goal's discs")
        found = []
        for labels, part in zip(groups, cell.split(len(groups)), strict=True):
            subject = around(outline for label in labels for outline in outlines(label.disc))
            margin = 1.6 if len(labels) > 1 else 5.5 * min(part.width, part.height) / SIDE + 0.5
            panel = Panel.zoom(sheet, part, self.model, subject, margin)
            _pick_out(panel, labels)
            _name(panel, labels[0])  # they are all one symbol's
            _name_others(panel, labels)
            found.append((subject, labels[0]))
        return found

    def _pull_back(self, sheet: Sheet, cell: Cell) -> Geometry:
        gap, trees = self.gap, [] if self.miss else self.lookup.trees
        several = len(self.given) > 1 or gap
        sheet.caption(cell, "Intersect their inverses" if several else "Take its left inverse", "2")
        core = around([self.common, gap.inverse] if gap else [self.common])
        subject = with_context(core, chain.from_iterable(self.inverses.values()))
        panel = Panel.zoom(sheet, cell, self.model, subject, 1.25)
        for place, mine in self.inverses.items():
            for area in mine:
                panel.area(area, self.colors[place], 0.22)
                panel.edge(area, self.colors[place])
        held = [tree_region(tree.attractor, tree.shape, tree.circles) for tree in trees]
        for area in held:
            panel.tree(area)
        self._show_gap(panel)
        for place in reversed(self.given):
            inner = [*held, *(a for n in self.given if n > place for a in self.inverses[n])]
            text = name(self.lookup.trees[0].symbols[place])
            area, color = shapely.union_all(self.inverses[place]), darker(self.colors[place])
            panel.name_area(text, area, inner, weight="bold", color=color)
        for tree, area in zip(trees, held, strict=True) if len(held) <= WINDOWS else ():
            text = ", ".join(name(tree.symbols[place]) for place in self.sought)
            panel.name_area(text, area, size=9)
        return core

    def _show_gap(self, panel: Panel) -> None:
        if (gap := self.gap) and self.miss and self.miss.symbol is not None:
            panel.area(gap.inverse, RED, linestyle="--")
            panel.name_area(name(self.miss.symbol), gap.inverse, weight="bold", color=darker(RED))
            panel.ax.plot(*gap.line.xy, color=INK, linewidth=1.3 * panel.scale, zorder=4)
            panel.keep_clear(gap.line)
            panel.name(f"gap {gap.line.length:.2g}", middle(gap.line), size=9)

    def _push_forward(self, sheet: Sheet, cell: Cell) -> list[Geometry]:
        shape, color = self.lookup.shape, self.colors[self.given[-1]]
        paths = [shape[place] for place in self.sought]
        way = "right forward" if paths == ["R"] else f"forward by {', '.join(paths)}"
        step = "What is hit instead" if self.miss else f"Take that {way}"
        sheet.caption(cell, step, "3", short="Take that forward")
        # A root on the attractor, or of another shape, would hit labels that are no answer.
        roots = shapely.intersection(self.common, region(self.model.attractor, shape))
        found = []
        parts = cell.split(len(paths), stacked=self.crowded)
        for path, hits, part in zip(paths, self.hits, parts, strict=True):
            area = image(self.model.decoder, path, roots)
            subject = around([area, *(outlines(hit.disc)[0] for hit in hits)])
            view = subject if self.crowded else self._with_neighbours(subject)
            panel = Panel.zoom(sheet, part, self.model, view, 1.3)
            panel.area(area, color, 0.22, zorder=2)
            panel.edge(area, color)
            panel.keep_out(area)
            self._show_hits(sheet, panel, hits)
            found.append(subject)
        return found

    def _show_hits(self, sheet: Sheet, panel: Panel, hits: list[_Label]) -> None:
        _pick_out(panel, hits)
        if self.crowded:
            centers = [hit.disc.centers[:, 0] for hit in hits]
            call_out(sheet, panel, [hit.text for hit in hits], centers, weight="bold")
            return
        for hit in hits:
            _name(panel, hit)
        _name_others(panel, hits)

    def _with_neighbours(self, subject: Geometry) -> Geometry:
        """Room for the nearest labels that are not hit, if that costs little magnification."""
        size, discs = shapely.length(subject) / 4, self.model.discs
        low, high = shapely.bounds(subject).reshape(2, 2, 1)
        apart = np.maximum(low - discs.centers, discs.centers - high).max(axis=0)
        near = np.flatnonzero((apart > 0) & (apart + discs.radii < size))
        return around([subject, *outlines(discs[near[apart[near].argsort()[:2]]])])

    def _labels(self, place: int, color: str) -> list[_Label]:
        trees = self.lookup.distinct([place])
        return [_Label(name(t.symbols[place]), t.circles[place : place + 1], color) for t in trees]


def _pick_out(panel: Panel, labels: list[_Label]) -> None:
    """Some labels in colour, among their neighbours in grey."""
    panel.labels(faint=True)
    for label in labels:
        panel.area(outlines(label.disc)[0], label.color, 0.5, zorder=3)


def _name(panel: Panel, label: _Label) -> None:
    panel.name(label.text, label.center, label.disc.radii[0], weight="bold")


def _name_others(panel: Panel, labels: list[_Label]) -> None:
    panel.name_bystanders({label.center for label in labels}, size=9, color=MUTED)
