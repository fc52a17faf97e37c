"""One goal put to the facts: find its discs, intersect their inverses, and go forward."""

from dataclasses import replace
from itertools import chain, cycle
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from fraclog.explanation.lookup import MOST_SHOWN, Lookup, pulled_back
from fraclog.explanation.miss import Miss
from fraclog.explanation.names import LONGEST_NAME, leaf_name
from fraclog.explanation.wording import listed
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.regions import image, outlines, region, tree_region
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import CONSTANT, FACT, FUNCTOR, RULE
from fraclog.iraam.unification.links import is_link
from fraclog.plots.canvas import BLUE, GREEN, INK, MUTED, ORANGE, PINK, RED, SKY
from fraclog.plots.iraam.callouts import call_out, is_crowded
from fraclog.plots.iraam.framing import around, extent, middle, with_context
from fraclog.plots.iraam.labels import name_discs
from fraclog.plots.iraam.panel import Panel, darker
from fraclog.plots.iraam.sheet import Cell, Sheet

SIDE = 2.55
"""A panel's side, in inches."""

MOST_WINDOWS = 4
"""The most leaves that one panel shows, each in a window of its own."""

MOST_IN_PLACE = 6
"""More answers than this hem each other in, so their names stand in a column."""

MOST_BYSTANDERS = 40
"""Among more discs than this, the names of those that play no part would only hide the others."""


class _NamedDisc(NamedTuple):
    name: str
    disc: Discs
    color: str

    @property
    def center(self) -> tuple[float, ...]:
        return tuple(self.disc.centers[:, 0].tolist())


class LookupPanels:
    """The three steps of Levy and Pollack's section 7, and an overview of where they happen.

    Args:
        model: The model.
        lookup: What the unification did.
        miss: For a goal that failed, the miss that `lookup` belongs to.
    """

    def __init__(self, model: Model, lookup: Lookup, miss: Miss | None = None) -> None:
        self._model, self._miss = model, miss
        self._gap = miss.gap if miss else None
        # With no leaf left to seek, going forward confirms the last of those that were given.
        self._sought = (lookup.sought or lookup.given[-1:])[:MOST_WINDOWS]
        # The windows on the sought leaves share one panel, and their names one column.
        hits = lookup.hits[: MOST_SHOWN // len(self._sought)]
        self.lookup = replace(lookup, hits=hits, more=lookup.more or len(hits) < len(lookup.hits))
        self._colors = dict(
            zip(lookup.given, chain([BLUE], cycle((ORANGE, PINK, SKY))), strict=False)
        )
        followed = [self._gap.hit] if self._gap else hits
        self._intersection = shapely.union_all([hit.intersection for hit in followed])
        self._inverses: dict[int, list[Geometry]] = {}
        for place in lookup.given:
            distinct = followed if self._gap else self.lookup.distinct([place])
            self._inverses[place] = [pulled_back(hit.tree, place) for hit in distinct]
        # The search's polygons are coarse and lie around the true curves, so trim them to those.
        for inverses in self._inverses.values():
            self._intersection &= shapely.union_all(inverses)
        self._answers = [self._named_discs(place, GREEN) for place in self._sought]
        window = Cell(0, 0, SIDE, SIDE).split(len(self._answers))[0]
        names = ([disc.name for disc in discs] for discs in self._answers)
        self.crowded = any(len(mine) > MOST_IN_PLACE or is_crowded(mine, window) for mine in names)
        """Whether the answers' names need a column to the right of the last panel."""

    @property
    def title(self) -> str:
        """The goal, and whether it failed."""
        return f"{self.lookup.goal} fails" if self._miss else self.lookup.goal

    def draw(self, sheet: Sheet, cells: list[Cell]) -> None:
        """Draw the overview and then the three steps, in four `cells` of `sheet`."""
        sheet.caption(cells[0], "The square and its attractor")
        overview = Panel.overview(sheet, cells[0], self._model)
        starts = self._find(sheet, cells[1])
        roots = self._pull_back(sheet, cells[2])
        ends = self._push_forward(sheet, cells[3])
        root = middle(self._intersection)
        for area, disc in starts:
            end = middle(self._gap.inverse) if self._gap and disc.color == RED else root
            overview.names.arrow(disc.center, end, sheet.scale, 0.2, color=disc.color)
            overview.mark(area, "1", disc.color)
        overview.mark(roots, "2")
        for area in ends:
            overview.names.arrow(root, middle(area), sheet.scale, 0.2, color=GREEN)
            overview.mark(area, "3", GREEN)
        left, top, width, height = cells[3]
        sheet.write(left + width, top + height + 0.14, self._note(), 8, color=MUTED, ha="right")

    def _note(self) -> str:
        trees, places = self.lookup.trees, [*self.lookup.given, *self._sought]
        notes = []
        if any(is_link(tree.symbols[place]) for tree in trees for place in places):
            notes.append("<…> is a link to arguments in another tree.")
        if self.lookup.more:
            notes.append(f"There are more facts than the {len(trees)} drawn.")
        return " ".join(notes)

    def _find(self, sheet: Sheet, cell: Cell) -> list[tuple[Geometry, _NamedDisc]]:
        """Step 1. Returns what each window shows, and one of its discs."""
        windows = [self._named_discs(place, color) for place, color in self._colors.items()]
        del windows[MOST_WINDOWS:]
        if self._gap:
            windows[MOST_WINDOWS - 1 :] = [[_NamedDisc(self._missed(), self._gap.disc, RED)]]
        names = listed(discs[0].name for discs in windows)
        sheet.caption(cell, f"Find {names}", "1", short="Find the goal's discs")
        found = []
        for discs, part in zip(windows, cell.split(len(windows)), strict=True):
            subject = around(outlines(disc.disc)[0] for disc in discs)
            # A lone disc is drawn about half an inch across, among its neighbours.
            margin = 1.6 if len(discs) > 1 else 0.5 + 2.1 * min(part.width, part.height)
            panel = Panel.zoom(sheet, part, self._model, subject, margin)
            self._pick_out(panel, discs)
            self._name(panel, discs[:1], discs)  # they are all one symbol's
            found.append((subject, discs[0]))
        return found

    def _pull_back(self, sheet: Sheet, cell: Cell) -> Geometry:
        """Step 2. Returns the box around the intersection, and around any gap."""
        lookup, gap = self.lookup, self._gap
        several = len(lookup.given) > 1 or gap
        sheet.caption(cell, "Intersect their inverses" if several else "Take its left inverse", "2")
        core = around([self._intersection, gap.inverse] if gap else [self._intersection])
        subject = with_context(core, chain.from_iterable(self._inverses.values()))
        panel = Panel.zoom(sheet, cell, self._model, subject, 1.25)
        for place, inverses in self._inverses.items():
            for inverse in inverses:
                panel.area(inverse, self._colors[place], 0.22)
                panel.edge(inverse, self._colors[place])
        trees = [] if self._miss else lookup.trees
        regions = [tree_region(tree.attractor, tree.shape, tree.circles) for tree in trees]
        for area in regions:
            panel.tree(area, GREEN)
        self._show_gap(panel)
        inner: list[Geometry] = list(regions)
        for place in reversed(lookup.given):
            name, color = lookup.name(lookup.trees[0], place), darker(self._colors[place])
            union = shapely.union_all(self._inverses[place])
            panel.name_area(name, union, inner, weight="bold", color=color)
            inner.append(union)
        if lookup.sought and len(trees) <= MOST_WINDOWS:
            for tree, area in zip(trees, regions, strict=True):
                answer = ", ".join(lookup.name(tree, place) for place in self._sought)
                if len(answer) <= LONGEST_NAME:  # a longer one is left to step 3
                    panel.name_area(answer, area, size=9)
        return core

    def _show_gap(self, panel: Panel) -> None:
        if gap := self._gap:
            panel.area(gap.inverse, RED, linestyle="--")
            panel.name_area(self._missed(), gap.inverse, weight="bold", color=darker(RED))
            panel.ax.plot(*gap.line.xy, color=INK, linewidth=1.3 * panel.scale, zorder=4)
            panel.keep_clear(gap.line)
            panel.name(f"gap {gap.line.length:.2g}", middle(gap.line), size=9)

    def _push_forward(self, sheet: Sheet, cell: Cell) -> list[Geometry]:
        """Step 3. Returns what each window shows."""
        shape, color = self.lookup.shape, self._colors[self.lookup.given[-1]]
        paths = [shape[place] for place in self._sought]
        way = "right forward" if paths == ["R"] else f"forward by {', '.join(paths)}"
        caption = "What is hit instead" if self._miss else f"Take that {way}"
        sheet.caption(cell, caption, "3", short="Take that forward")
        # A root on the attractor, or of another shape, would hit labels that are no answer.
        roots = shapely.intersection(self._intersection, region(self._model.attractor, shape))
        found = []
        parts = cell.split(len(paths), stacked=self.crowded)
        for path, discs, part in zip(paths, self._answers, parts, strict=True):
            area = image(self._model.decoder, path, roots)
            hit = around(outlines(disc.disc)[0] for disc in discs)
            # The image of a large predicate would shrink the few discs shown to specks.
            subject = around([area, hit]) if extent(area) < 10 * extent(hit) else hit
            view = subject if self.crowded else self._with_neighbours(subject)
            panel = Panel.zoom(sheet, part, self._model, view, 1.3)
            panel.area(area, color, 0.22, zorder=2)
            panel.edge(area, color)
            self._pick_out(panel, discs)
            if self.crowded:
                centers = [disc.disc.centers[:, 0] for disc in discs]
                call_out(sheet, panel, [disc.name for disc in discs], centers, weight="bold")
            else:
                self._name(panel, discs, discs)
            found.append(subject)
        return found

    def _with_neighbours(self, subject: Geometry) -> Geometry:
        """Room for the two nearest discs that are not hit, if that costs little magnification."""
        discs = self._model.discs
        low, high = shapely.bounds(subject).reshape(2, 2, 1)
        outside_by = np.maximum(low - discs.centers, discs.centers - high).max(axis=0)
        near = np.flatnonzero((outside_by > 0) & (outside_by + discs.radii < extent(subject)))
        nearest = near[outside_by[near].argsort()[:2]]
        return around([subject, *outlines(discs[nearest])])

    def _missed(self) -> str:
        assert self._miss and self._miss.symbol is not None
        return leaf_name(self._miss.symbol, self.lookup.links)

    def _named_discs(self, place: int, color: str) -> list[_NamedDisc]:
        trees = (hit.tree for hit in self.lookup.distinct([place]))
        return [
            _NamedDisc(self.lookup.name(tree, place), tree.circles[place : place + 1], color)
            for tree in trees
        ]

    def _pick_out(self, panel: Panel, discs: list[_NamedDisc]) -> None:
        """Some discs in colour, among their neighbours in grey."""
        panel.discs(self._model.discs[panel.in_view()], "#ADADAD")
        for disc in discs:
            panel.area(outlines(disc.disc)[0], disc.color, 0.6, zorder=3)

    def _name(self, panel: Panel, named: list[_NamedDisc], picked: list[_NamedDisc]) -> None:
        """The names of some picked discs in bold, and then any bystanders' that find room."""
        for disc in named:
            panel.name(disc.name, disc.center, disc.disc.radii[0], weight="bold")
        in_view, model = panel.in_view(), self._model
        if len(in_view) > MOST_BYSTANDERS:
            return
        taken = {disc.center for disc in picked}
        bystanders = [
            disc
            for disc in in_view
            if model.kinds[disc] in (CONSTANT, FUNCTOR, FACT, RULE)
            and tuple(model.centers[disc].tolist()) not in taken
            and shapely.contains_xy(panel.frame, *model.centers[disc])
        ]
        discs = np.array(bystanders, dtype=np.int64)
        name_discs(panel, discs, self.lookup.links, size=9, color=MUTED, optional=True)
