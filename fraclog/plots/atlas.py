"""Where a model's clauses lie in the square, for pictures of the whole of it."""

from functools import cached_property

import numpy as np
import shapely
from matplotlib import colormaps
from matplotlib.colors import to_hex

from fraclog.explanation.names import symbol_name
from fraclog.geometry.decoder import Path
from fraclog.geometry.regions import inverse_discs
from fraclog.geometry.survey import survey
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import FACT, PART, StructureSymbol
from fraclog.iraam.unification import Unifier
from fraclog.iraam.unification.search import held_tree
from fraclog.plots.canvas import BLUE, GREEN, ORANGE, PINK, RED, SKY
from fraclog.support.arrays import Ints, groups

PREDICATE_COLORS = (
    *(BLUE, RED, GREEN, PINK, ORANGE, SKY),
    *(to_hex(colormaps["tab20b"](shade)) for shade in (1, 13, 5, 17, 9, 3, 15, 6)),
)

MOST_HEADS = 400
"""How many head discs are sorted into neighbourhoods. Asserted facts may have one each."""


class Atlas:
    """Every clause of a `model`, by a survey of its discs. Clauses are numbered in their order."""

    def __init__(self, model: Model) -> None:
        self.model = model
        heads = model.heads[model.kinds[model.heads] != PART]
        found = survey(model.attractor, model.discs, heads) if len(heads) else []
        self._shapes = [trees.shape for trees in found]
        counts = [trees.leaves.shape[1] for trees in found]
        leaves = np.full((max(map(len, self._shapes), default=1), sum(counts)), -1)
        points, start = np.zeros((2, sum(counts))), 0
        for trees, count in zip(found, counts, strict=True):
            leaves[: len(trees.shape), start : start + count] = trees.leaves
            points[:, start : start + count] = trees.witnesses
            start += count
        highest = leaves.max(axis=0)
        order = np.argsort(highest, kind="stable")
        self._highest = highest[order]
        self.leaves: Ints = leaves[:, order]
        """Each clause's discs as a column, with -1 below its last leaf."""
        self.points = points[:, order]
        """A point of each clause, as a column."""
        self._shape_of = np.repeat(np.arange(len(found)), counts)[order]
        self.is_fact = model.kinds[self.leaves[0]] == FACT

    def __len__(self) -> int:
        return len(self.is_fact)

    @cached_property
    def unifier(self) -> Unifier:
        """What follows the links."""
        return Unifier(self.model)

    @cached_property
    def uses(self) -> Ints:
        """For each disc, how many clauses have it in their own tree."""
        return np.bincount(self.leaves[self.leaves >= 0], minlength=len(self.model.radii))

    def tree(self, clause: int) -> DecodedTree:
        """The tree of the `clause` with this number."""
        shape = self._shapes[self._shape_of[clause]]
        x, y = self.points[:, clause].tolist()
        return held_tree(self.model, shape, self.leaves[: len(shape), clause], (x, y))

    def number_of(self, tree: DecodedTree) -> int | None:
        """The number of the clause whose own tree this is. None if `tree` is a part."""
        same_ends = (self.leaves[0] == tree.discs[0]) & (self._highest == max(tree.discs))
        candidates = np.flatnonzero(same_ends).tolist()
        return next((clause for clause in candidates if self.tree(clause) == tree), None)

    def discs_by_path(self, clauses: Ints) -> dict[Path, Ints]:
        """The discs that these `clauses` have at each path, with a repeat for each use."""
        found: dict[Path, list[Ints]] = {}
        for shape, rows in groups(self._shape_of[clauses]):
            for place, path in enumerate(self._shapes[shape]):
                found.setdefault(path, []).append(self.leaves[place, clauses[rows]])
        return {path: np.hstack(discs) for path, discs in sorted(found.items())}

    def predicate(self, head: int) -> str:
        """The name and arity on the `head` disc with this number."""
        symbol = self.model.symbols[self.model.labels[head]]
        assert isinstance(symbol, StructureSymbol)
        return f"{symbol_name(symbol.name)}/{symbol.size}"

    @cached_property
    def predicates(self) -> dict[str, Ints]:
        """Each predicate's clauses. Those with most facts come first."""
        found: dict[str, list[Ints]] = {}
        for _, clauses in groups(self.model.labels[self.leaves[0]]):
            found.setdefault(self.predicate(self.leaves[0, clauses[0]]), []).append(clauses)
        joined = [(name, np.sort(np.hstack(clauses))) for name, clauses in found.items()]
        return dict(sorted(joined, key=lambda entry: (-self.is_fact[entry[1]].sum(), entry[1][0])))

    @cached_property
    def colors(self) -> Ints:
        """For each clause, its predicate's place in `PREDICATE_COLORS`."""
        colors = np.zeros(len(self), dtype=np.int64)
        for number, clauses in enumerate(self.predicates.values()):
            colors[clauses] = number % len(PREDICATE_COLORS)
        return colors

    def color(self, clause: int) -> str:
        """The colour of the predicate of the `clause` with this number."""
        return PREDICATE_COLORS[self.colors.item(clause)]

    def neighbourhoods(self) -> list[Ints]:
        """Groups of facts that one panel can show, the largest first. Rules do if there are none.

        Two facts are in one group if their heads' inverse images are close, for their size.
        """
        clauses = np.flatnonzero(self.is_fact) if self.is_fact.any() else np.arange(len(self))
        heads, counts = np.unique(self.leaves[0, clauses], return_counts=True)
        heads = heads[np.argsort(-counts, kind="stable")[:MOST_HEADS]]
        inverses = inverse_discs(self.model.decoder, "L", self.model.discs[heads], 24)
        surroundings = shapely.buffer(inverses, 2 * shapely.minimum_bounding_radius(inverses))
        areas = shapely.get_parts(shapely.union_all(surroundings))
        near_heads = [heads[shapely.intersects(area, inverses)] for area in areas]
        found = [clauses[np.isin(self.leaves[0, clauses], near)] for near in near_heads]
        return sorted(found, key=lambda group: (-len(group), group[0]))

    def nearest(self, clauses: Ints, count: int) -> Ints:
        """`count` of the `clauses` that lie together, near the middle one."""
        points = self.points[:, clauses]
        distances = np.hypot(*(points - points[:, len(clauses) // 2, None]))
        return np.sort(clauses[np.argsort(distances, kind="stable")[:count]])
