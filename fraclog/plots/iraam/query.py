"""A query as panels that follow Levy and Pollack's section 7.

Each goal that is put to the facts gets a row: an overview, the discs that the goal names, their
inverse images, and what those hit when they are taken forward.
"""

from itertools import cycle
from typing import NamedTuple

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from shapely import Geometry

from fraclog.explanation import Explanation
from fraclog.explanation.lookup import Lookup, pulled_back
from fraclog.explanation.miss import Miss
from fraclog.explanation.wording import listed, name, outline, verdict
from fraclog.geometry.discs import Discs
from fraclog.geometry.regions import image, outlines, region, tree_region
from fraclog.iraam.model import Model
from fraclog.plots.canvas import BLUE, GREEN, INK, ORANGE, PINK, RED, SKY
from fraclog.plots.iraam.lens import Lens, around, middle
from fraclog.plots.iraam.sheet import MUTED, Cell, Sheet, room_in

SIDE, ACROSS, DOWN = 2.55, 2.72, 3.0
"""A panel's side, and the distances from one panel to the next, in inches."""

WINDOWS = 4
"""The most leaves that a panel shows."""


class _Label(NamedTuple):
    text: str
    disc: Discs
    color: str


def plot_query(explanation: Explanation, *, ax: Axes | None = None) -> Figure:
    """The steps to a goal's first answer, or to the first fact that it lacks."""
    rows = [_Row(explanation.model, lookup) for lookup in explanation.lookups]
    rows += [_Row(explanation.model, miss.lookup, miss) for miss in explanation.misses[:1]]
    direct = len(rows) == 1 and rows[0].lookup.goal == explanation.goal
    room = room_in(ax)
    columns = 2 if room and len(rows) <= 1 and room[0] < 1.7 * room[1] else 4
    height = 4 // columns * DOWN + (0 if direct else 0.35)
    steps = explanation.answers[0].steps if explanation else explanation.failure
    proof = [] if direct else outline(steps, {})
    top = 0.7 + 0.19 * len(proof) + (0.1 if proof else 0)
    sheet = Sheet(0.1 + columns * ACROSS, top + height * len(rows) + 0.1, ax)
    sheet.heading(f"?- {explanation.goal}.", _outcome(explanation))
    for number, line in enumerate(proof):
        text = sheet.line(Cell(0.2, 0.85 + 0.19 * number, sheet.width * 0.7, 0), line, 9.5)
        text.set_fontfamily(["DejaVu Sans Mono", *text.get_fontfamily()])
    for number, row in enumerate(rows):
        y = top + height * number + (0.33 if direct else 0.68)
        if not direct:
            sheet.line(Cell(0.2, y - 0.4, sheet.width - 0.3, 0), row.title, 11, weight="bold")
        row.draw(
            sheet,
            [
                Cell(0.2 + n % columns * ACROSS, y + n // columns * DOWN, SIDE, SIDE)
                for n in range(4)
            ],
        )
    return sheet.figure


def _outcome(explanation: Explanation) -> str:
    if not explanation:
        return "false" + "".join(f": {verdict(miss)}" for miss in explanation.misses[:1])
    answers = [answer.bindings or "true" for answer in explanation.answers]
    return " ;  ".join([*answers, "…"] if explanation.more else answers)


class _Row:
    def __init__(self, model: Model, lookup: Lookup, miss: Miss | None = None) -> None:
        self.model, self.lookup, self.miss = model, lookup, miss
        self.gap = miss and miss.gap
        # As the paper tells it, a goal without variables is a question about its last leaf.
        self.given = lookup.given if lookup.sought else lookup.given[:-1]
        self.sought = (lookup.sought or lookup.given[-1:])[:WINDOWS]
        self.colors = dict(
            zip(
                self.given,
                [BLUE, *(c for c, _ in zip(cycle((ORANGE, PINK, SKY)), self.given))],
                strict=False,
            )
        )
        trees = [self.gap.tree] if self.gap else lookup.distinct(self.given)
        self.inverses = {n: [pulled_back(tree, n) for tree in trees] for n in self.given}
        meetings = map(shapely.intersection_all, zip(*self.inverses.values(), strict=True))
        self.common = shapely.union_all(list(meetings))

    @property
    def title(self) -> str:
        return f"{self.lookup.goal} fails" if self.miss else self.lookup.goal

    def draw(self, sheet: Sheet, cells: list[Cell]) -> None:
        sheet.caption(cells[0], "The square and its attractor")
        overview = Lens.overview(sheet, cells[0], self.model)
        overview.fractal()
        starts = self._find(sheet, cells[1])
        roots = self._pull_back(sheet, cells[2])
        ends = self._push_forward(sheet, cells[3])
        root = middle(self.common)
        for lens, labels in starts:
            color = labels[0].color
            end = middle(self.gap.inverse) if self.gap and color == RED else root
            if self.gap or color != RED:
                overview.arrow(labels[0].disc.centers[:, 0], end, color)
            overview.mark(lens, "1", color)
        overview.mark(roots, "2")
        for lens, area in ends:
            overview.arrow(root, middle(area), GREEN)
            overview.mark(lens, "3", GREEN)

    def _find(self, sheet: Sheet, cell: Cell) -> list[tuple[Lens, list[_Label]]]:
        groups = [self._labels(place, self.colors[place]) for place in self.given][:WINDOWS]
        if self.miss and self.gap and self.miss.symbol is not None:
            groups[WINDOWS - 1 :] = [[_Label(name(self.miss.symbol), self.gap.disc, RED)]]
        sheet.caption(cell, f"Find {listed(group[0].text for group in groups)}", "1")
        lenses = []
        for labels, part in zip(groups, cell.split(len(groups)), strict=True):
            subject = around(outline for label in labels for outline in outlines(label.disc))
            margin = 1.6 if len(labels) > 1 else 5.5 * min(part.width, part.height) / SIDE + 0.5
            lenses.append(self._show(Lens.zoom(sheet, part, self.model, subject, margin), labels))
        return list(zip(lenses, groups, strict=True))

    def _pull_back(self, sheet: Sheet, cell: Cell) -> Lens:
        lookup, gap, first = self.lookup, self.gap, self.lookup.trees[0]
        several = len(self.given) > 1 or gap
        sheet.caption(cell, "Intersect their inverses" if several else "Take its left inverse", "2")
        core = around([self.common, gap.inverse] if gap else [self.common])
        areas = [area for areas in self.inverses.values() for area in areas]
        subject = around(
            [core, *(a for a in areas if shapely.length(a) < 4 * shapely.length(core))]
        )
        lens = Lens.zoom(sheet, cell, self.model, subject, 1.25)
        held = (
            [] if self.miss else [tree_region(t.attractor, t.shape, t.discs) for t in lookup.trees]
        )
        for place, mine in self.inverses.items():
            for area in mine:
                lens.area(area, self.colors[place], 0.22)
        for tree, area in zip(lookup.trees, held, strict=False):
            lens.area(area, GREEN, 0.55, zorder=3)
            if len(held) <= 4:
                lens.name_area(", ".join(name(tree.symbols[n]) for n in self.sought), area, size=9)
        if gap and self.miss and self.miss.symbol is not None:
            lens.area(gap.inverse, RED, linestyle="--")
            lens.name_area(name(self.miss.symbol), gap.inverse, weight="bold")
            lens.ax.plot(*gap.line.xy, color=INK, linewidth=1.3 * sheet.scale, zorder=4)
            lens.keep_clear(gap.line)
            lens.name(f"gap {gap.line.length:.2g}", middle(gap.line), size=9)
        for place in reversed(self.given):
            inner = [*held, *(a for n in self.given if n > place for a in self.inverses[n])]
            area = shapely.union_all(self.inverses[place])
            lens.name_area(name(first.symbols[place]), area, inner, solid=False, weight="bold")
        return lens

    def _push_forward(self, sheet: Sheet, cell: Cell) -> list[tuple[Lens, Geometry]]:
        shape = self.lookup.shape
        paths = [shape[place] for place in self.sought]
        way = "right forward" if paths == ["R"] else f"forward by {', '.join(paths)}"
        step = f"Take that {way}" if len(paths) == 1 else f"Go {way}"
        sheet.caption(cell, "What is hit instead" if self.miss else step, "3")
        # A root on the attractor, or of another shape, would hit labels that are no answer.
        roots = shapely.intersection(self.common, region(self.model.attractor, shape))
        found = []
        for place, part in zip(self.sought, cell.split(len(paths)), strict=True):
            area, labels = (
                image(self.model.decoder, shape[place], roots),
                self._labels(place, GREEN),
            )
            subject = around([area, *(o for label in labels for o in outlines(label.disc))])
            lens = Lens.zoom(sheet, part, self.model, self._with_neighbours(subject), 1.3)
            lens.area(area, self.colors[self.given[-1]], 0.22)
            found.append((self._show(lens, labels), subject))
        return found

    def _with_neighbours(self, subject: Geometry) -> Geometry:
        """Room for the nearest labels that are not hit, if that costs little magnification."""
        size, discs = shapely.length(subject) / 4, self.model.discs
        low, high = shapely.bounds(subject).reshape(2, 2, 1)
        apart = np.maximum(low - discs.centers, discs.centers - high).max(axis=0)
        near = np.flatnonzero((apart > 0) & (apart + discs.radii < size))
        return around([subject, *outlines(discs[near[apart[near].argsort()[:2]]])])

    def _labels(self, place: int, color: str) -> list[_Label]:
        trees = self.lookup.distinct([place])
        return [_Label(name(t.symbols[place]), t.discs[place : place + 1], color) for t in trees]

    def _show(self, lens: Lens, labels: list[_Label]) -> Lens:
        """Some labels picked out among their neighbours."""
        lens.labels(faint=True)
        for text, disc, color in labels:
            lens.area(outlines(disc)[0], color, 0.5, zorder=3)
            lens.name(text, disc.centers[:, 0], disc.radii[0], weight="bold")
        but = {tuple(label.disc.centers[:, 0].tolist()) for label in labels}
        lens.name_labels(but, size=9, color=MUTED)
        return lens
