"""The learned discs of all symbols, and what can be read from them directly."""

from functools import cached_property

import numpy as np

from fraclog.iraam.planes import Planes
from fraclog.planes.facts import Template, Vocabulary, paths_of
from fraclog.planes.gaps import (
    RADIUS,
    FactLeaves,
    Singles,
    gap_table,
    holes_of,
    paired_gaps,
    residuals_of,
    turns_along,
)
from fraclog.support.arrays import Floats, Ints, chunks

FACTS_AT_ONCE = 2048  # their residuals take 3 MB in 128 planes


class Space:
    """Planes, laid out for computing with.

    Args:
        vocabulary: The symbols that have discs.
        maps: Each plane's M_L and M_R.
        discs: Each symbol's discs, in the layout that `fraclog.planes.gaps` describes.
    """

    def __init__(self, vocabulary: Vocabulary, maps: Floats, discs: Singles) -> None:
        self.vocabulary, self.maps, self.discs = vocabulary, maps, discs

    @classmethod
    def of(cls, planes: Planes) -> "Space":
        """The space of the `planes` that a model carries."""
        discs = np.empty((len(planes.symbols), 3, len(planes.maps)), np.float32)
        discs[:, :RADIUS] = planes.centers.transpose(0, 2, 1)
        discs[:, RADIUS] = planes.radii
        return cls(Vocabulary(planes.symbols), planes.maps, discs)

    def planes(self) -> Planes:
        """The same discs, not copied, as a model carries them."""
        centers = self.discs[:, :RADIUS].transpose(0, 2, 1)
        return Planes(self.vocabulary.symbols, self.maps, centers, self.discs[:, RADIUS])

    @cached_property
    def constants(self) -> Ints:
        """The numbers of the symbols that a variable may stand for."""
        return self.vocabulary.constants()

    def kind_of(self, symbol: int) -> Ints:
        """The numbers of the symbols that could take the place of `symbol`, itself included."""
        if symbol in self.constants:
            return self.constants
        return next(kind for kind in self.vocabulary.kinds() if symbol in kind)

    def gaps(self, template: Template, rows: Ints) -> Singles:
        """The gap of each of some facts.

        Args:
            template: The facts' template.
            rows: The facts.
        """
        gaps = []
        for chunk in chunks(len(rows), FACTS_AT_ONCE):
            holes, heads = self.holes(template, rows[chunk], 0), rows[chunk, 0].copy()
            gaps.append(paired_gaps(holes, heads, self.discs))
        return np.concatenate(gaps)

    def holes(self, template: Template, rows: Ints, column: int) -> Singles:
        """The hole that one leaf leaves in each of some facts.

        Args:
            template: The facts' template.
            rows: The facts.
            column: Which leaf to take out.
        """
        count, width = rows.shape
        turns = turns_along(self.maps, paths_of(template))
        leaves = FactLeaves(
            np.arange(count).repeat(width), rows.flatten(), np.tile(np.arange(width), count)
        )
        residuals = residuals_of(leaves, count, self.discs, turns)
        taken_out = leaves.take(np.arange(count) * width + column)
        return holes_of(taken_out, residuals, self.discs, turns)

    def gaps_in_place(
        self, template: Template, rows: Ints, column: int, candidates: Ints
    ) -> Singles:
        """The gap of each fact (a row) with each candidate (a column) in place of one leaf.

        Args:
            template: The facts' template.
            rows: The facts.
            column: Which leaf to replace.
            candidates: Symbols' numbers.
        """
        return gap_table(self.holes(template, rows, column), candidates, self.discs)

    def vectors(self, symbols: Ints) -> Singles:
        """A row for each of `symbols`: its x in every plane, then its y, then its radius."""
        return self.discs[symbols].reshape(len(symbols), 3 * len(self.maps))

    def distances(self, symbol: int, others: Ints) -> Singles:
        """How unlike one symbol some others are: the cosine distance of their vectors, from 0 to 2.

        The angle is used and not the length, which mostly says how many facts a symbol is in.

        Args:
            symbol: A symbol's number.
            others: Symbols' numbers.
        """
        vectors = self.discs.reshape(len(self.discs), -1)
        lengths = self._lengths[others] * self._lengths[symbol]
        cosines = (vectors @ vectors[symbol])[others] / np.maximum(lengths, 1e-30)
        distances: Singles = np.clip(1 - cosines, 0, 2)
        return distances

    @cached_property
    def _lengths(self) -> Singles:
        lengths: Singles = np.sqrt(np.einsum("ijk,ijk->i", self.discs, self.discs))
        return lengths
