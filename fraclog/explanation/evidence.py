"""What shows that a fact is held: its discs, their inverse images, and a point where they meet."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, log10

from shapely import Geometry

from fraclog.geometry.regions import inverse_images, tree_region
from fraclog.iraam.decoding import DecodedTree, decode
from fraclog.iraam.margin import best_point
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import identity

MOST_DIGITS = 17


@dataclass(frozen=True)
class Evidence:
    """A fact and its tree. Whatever did not fit in that tree is in its `parts`."""

    fact: str
    tree: DecodedTree
    parts: list[DecodedTree]
    model: Model

    @cached_property
    def inverse_images(self) -> list[Geometry]:
        return inverse_images(self.model.decoder, self.tree.shape, self.tree.circles)

    @cached_property
    def intersection(self) -> Geometry:
        """The points that decode to the tree."""
        return tree_region(self.tree.attractor, self.tree.shape, self.tree.circles)

    @cached_property
    def point(self) -> tuple[float, float] | None:
        return short_point(self.model, self.tree)


def short_point(model: Model, tree: DecodedTree) -> tuple[float, float] | None:
    """The tree's best point, in no more digits than it needs. None if its discs have gone."""
    (x, y), margin = best_point(tree)
    rounded = ((round(x, n), round(y, n)) for n in range(digits_for(margin), MOST_DIGITS))
    return next((p for p in (*rounded, tree.witness) if _decodes_to(model, p, tree)), None)


def digits_for(size: float) -> int:
    """How many decimals place a point well within something of this size."""
    return min(ceil(-log10(size)) + 1, MOST_DIGITS) if size > 0 else MOST_DIGITS


def _decodes_to(model: Model, point: tuple[float, float], tree: DecodedTree) -> bool:
    decoded = decode(model, *point)
    symbols = [None if symbol is None else identity(symbol) for symbol in decoded.symbols]
    return decoded.shape == tree.shape and symbols == list(map(identity, tree.symbols))
