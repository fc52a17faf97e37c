"""A model's facts: which predicate lives where, and which discs' inverse images meet in each."""

from itertools import islice
from string import ascii_uppercase

import numpy as np
import shapely
from matplotlib.axes import Axes
from shapely import Geometry

from fraclog.explanation.lookup import pulled_back
from fraclog.explanation.names import body_text, clipped, symbol_name
from fraclog.geometry.regions import inverse_discs, tree_region
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.plots.atlas import MOST_HEADS, PREDICATE_COLORS, Atlas
from fraclog.plots.canvas import INK, MUTED
from fraclog.plots.iraam.framing import around, is_wide
from fraclog.plots.iraam.panel import CROWD, Panel, darker
from fraclog.plots.iraam.sheet import Cell, Sheet, grid
from fraclog.plots.names import BACKING
from fraclog.support.arrays import Ints, groups
from fraclog.support.text import counted

MOST_PANELS = 5
"""With the overview, these fill a grid of six."""

MOST_LETTERS = 110
"""How much naming of facts one panel has room for. Each name counts for four letters more."""

MOST_IN_DETAIL = 6
"""With more neighbours than this, some fact is in the middle, far from room for its name."""

MOST_PREDICATES = len(PREDICATE_COLORS)
"""How many predicates one panel names, from the largest down."""

LEGEND = (
    "A predicate's left inverse is tinted, and its facts are solid. "
    "A grey ring is the inverse image of an argument."
)


def plot_facts(model: Model, ax: Axes | None) -> Sheet:
    """The square of `model`, and the places where its facts lie, magnified. `ax` may be None."""
    atlas = Atlas(model)
    plan = _plan(atlas)
    panels = 1 + len(plan) + sum(detailed for _, detailed in plan)
    sheet, cells = grid(6 if panels == 5 else panels, ax)  # five would leave a hole
    sheet.heading(_title(atlas), _subtitle(atlas, sum(len(clauses) for clauses, _ in plan)))
    sheet.caption(cells[0], "The attractor, and a fact's paths to its discs")
    overview = Panel.overview(sheet, cells.pop(0), model)
    overview.discs(model.discs, INK)
    _draw_dots(overview, atlas, np.arange(len(atlas)), 3.5)
    keys = iter(ascii_uppercase)
    for clauses, detailed in plan:
        key = next(keys)
        panel = _draw_neighbourhood(sheet, cells.pop(0), atlas, clauses, key)
        if not panel.frame.equals(overview.frame):
            overview.mark(panel.frame, key)
        if detailed:
            _draw_detail(sheet, cells.pop(0), atlas, clauses, panel, next(keys))
    if cells:
        _list_predicates(sheet, cells[0], atlas)
    if plan:
        _draw_paths(overview, atlas.tree(plan[0][0][0]))
        sheet.line(Cell(0.2, sheet.height - 0.1, sheet.width - 0.3, 0), LEGEND, 9.5, color=MUTED)
    return sheet


def _plan(atlas: Atlas) -> list[tuple[Ints, bool]]:
    """The neighbourhoods to show, and whether each gets a second panel with a few facts' names."""
    neighbourhoods = atlas.neighbourhoods()[:MOST_PANELS]
    crowded = [_nameable(atlas, clauses) < len(clauses) for clauses in neighbourhoods]
    if any(crowded):
        del neighbourhoods[MOST_PANELS - 1 :]
    spare, plan = MOST_PANELS - len(neighbourhoods), []
    for clauses, is_crowded in zip(neighbourhoods, crowded, strict=False):
        detailed = is_crowded and spare > 0
        spare -= detailed
        plan.append((clauses, detailed))
    return plan


def _title(atlas: Atlas) -> str:
    facts = int(atlas.is_fact.sum())
    rules = f" and {counted(len(atlas) - facts, 'rule')}" if facts < len(atlas) else ""
    return f"{counted(facts, 'fact')}{rules} in {counted(len(atlas.model.radii), 'disc')}"


def _subtitle(atlas: Atlas, shown: int) -> str:
    if not len(atlas):
        return "The model holds no clauses."
    some = f" {shown:,} of the {len(atlas):,} clauses are magnified." if shown < len(atlas) else ""
    return f"A fact is held where its discs' inverse images meet.{some}"


def _list_predicates(sheet: Sheet, cell: Cell, atlas: Atlas) -> None:
    sheet.caption(cell, counted(len(atlas.predicates), "predicate"))
    for row, (name, clauses) in enumerate(islice(atlas.predicates.items(), MOST_PREDICATES)):
        y = cell.top + 0.25 + 0.27 * row
        color = atlas.color(clauses[0])
        sheet.ax.plot(cell.left + 0.15, y - 0.05, "o", color=color, ms=9 * sheet.scale, mew=0)
        sheet.line(Cell(cell.left + 0.35, y, 2.2, 0), name, 10, color=darker(color))
        count = counted(len(clauses), "clause")
        sheet.write(cell.left + cell.width, y, count, color=MUTED, ha="right")


def _draw_paths(overview: Panel, tree: DecodedTree) -> None:
    for path, center in zip(tree.shape, tree.circles.centers.T, strict=True):
        overview.names.arrow(tree.witness, center, overview.scale * 0.7, bend=0.12, color=INK)
        overview.name(path, center, size=8, bbox=BACKING)


def _draw_neighbourhood(sheet: Sheet, cell: Cell, atlas: Atlas, clauses: Ints, key: str) -> Panel:
    """The inverse images of some predicates, and all the clauses in them."""
    model = atlas.model
    by_head = [clauses[rows] for _, rows in groups(atlas.leaves[0, clauses])]
    by_head = sorted(by_head, key=len, reverse=True)[:MOST_HEADS]
    heads = atlas.leaves[0, [mine[0] for mine in by_head]]
    inverses = inverse_discs(model.decoder, "L", model.discs[heads])
    subject = around(inverses)
    if is_wide(subject):
        panel = Panel.overview(sheet, cell, model, 0.3)
    else:
        panel = Panel.zoom(sheet, cell, model, subject, 1.2)
    sheet.caption(cell, f"{_count(atlas, clauses)}, {panel.magnification}", key)
    named: set[str] = set()
    size = 10 if len(heads) <= 8 else 7.5
    for head, mine, inverse in zip(heads, by_head, inverses, strict=True):
        color, name = atlas.color(mine[0]), atlas.predicate(head)
        panel.area(inverse, color, 0.13)
        if name not in named and len(named) < MOST_PREDICATES:
            named.add(name)
            taken = _taken(atlas, mine, inverse)
            panel.keep_out(taken)
            panel.name_area(name, inverse, [taken], size=size, weight="bold", color=darker(color))
    if len(clauses) <= CROWD:
        _draw_trees(panel, atlas, clauses, named=_nameable(atlas, clauses) == len(clauses))
    else:
        _draw_dots(panel, atlas, clauses, 1.6 if len(clauses) < 3000 else 0.9)
    return panel


def _taken(atlas: Atlas, clauses: Ints, inverse: Geometry) -> Geometry:
    """Roughly the part of a head's inverse image that its clauses fill."""
    sample = clauses[:: len(clauses) // 2000 + 1]
    spacing = np.sqrt(shapely.area(inverse) / len(clauses))
    return shapely.MultiPoint(atlas.points[:, sample].T).convex_hull.buffer(spacing / 4)


def _draw_detail(
    sheet: Sheet, cell: Cell, atlas: Atlas, clauses: Ints, wider: Panel, key: str
) -> None:
    """A few clauses of the neighbourhood's largest predicate, close enough for their names."""
    largest = clauses[max((rows for _, rows in groups(atlas.leaves[0, clauses])), key=len)]
    candidates = atlas.nearest(largest, MOST_IN_DETAIL)
    chosen = atlas.nearest(largest, max(_nameable(atlas, candidates), 2))
    first, color = atlas.tree(chosen[0]), atlas.color(chosen[0])
    subject = around(_region(atlas.tree(clause)) for clause in chosen)
    panel = Panel.zoom(sheet, cell, atlas.model, subject, 2.0)
    name = atlas.predicate(first.discs[0])
    sheet.caption(cell, f"{_count(atlas, chosen)} of {name}, {panel.magnification}", key)
    wider.mark(panel.frame, key)
    panel.area(pulled_back(first, 0), color, 0.13)
    others = np.setdiff1d(largest, chosen)
    for clause in others[shapely.contains_xy(panel.frame, *atlas.points[:, others])][:CROWD]:
        panel.fill(_region(atlas.tree(clause)), facecolor=(color, 0.12), linewidth=0)
    _draw_trees(panel, atlas, chosen, named=True)


def _draw_trees(panel: Panel, atlas: Atlas, clauses: Ints, *, named: bool) -> None:
    """Each clause's region, within the inverse images of its arguments."""
    trees = [atlas.tree(clause) for clause in clauses]
    regions = list(map(_region, trees))
    leaves = {
        (tree.shape[place], tree.discs[place]): (tree, place)
        for tree in trees
        for place in range(1, len(tree.shape))
    }
    shared = []
    for tree, place in leaves.values():
        inverse = pulled_back(tree, place)
        ring = panel.fill(inverse, facecolor="none", edgecolor="#777777", zorder=2)
        if atlas.uses[tree.discs[place]] > 1:
            panel.keep_clear(ring)
            shared.append((symbol_name(tree.symbols[place], atlas.unifier.links), inverse))
    for clause, region in zip(clauses, regions, strict=True):
        panel.tree(region, atlas.color(clause))
    if not named:
        return
    for tree, region in zip(trees, regions, strict=True):
        # Where every disc is shared, the rings' names tell the fact, as in a Venn diagram.
        if atlas.uses[tree.discs[1:]].min() == 1:
            panel.name_area(_arguments(atlas, tree), region, size=9)
    for name, inverse in shared:
        panel.name_area(name, inverse, regions, size=9, color=MUTED, style="italic")


def _draw_dots(panel: Panel, atlas: Atlas, clauses: Ints, size: float) -> None:
    for color, rows in groups(atlas.colors[clauses]):
        panel.dots(atlas.points[:, clauses[rows]], PREDICATE_COLORS[color], size)


def _nameable(atlas: Atlas, clauses: Ints) -> int:
    """How many of the clauses, from the first, one panel has room to name."""
    letters = 0
    for count, clause in enumerate(clauses):
        letters += len(_arguments(atlas, atlas.tree(clause))) + 4
        if letters > MOST_LETTERS:
            return count
    return len(clauses)


def _arguments(atlas: Atlas, tree: DecodedTree) -> str:
    return clipped(body_text(tree, atlas.unifier.links), 40)


def _count(atlas: Atlas, clauses: Ints) -> str:
    return counted(len(clauses), "fact" if atlas.is_fact[clauses[0]] else "rule")


def _region(tree: DecodedTree) -> Geometry:
    return tree_region(tree.attractor, tree.shape, tree.circles)
