"""Reading registered trees in full, for certificates, explanations and pictures."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.discs import Discs
from fraclog.geometry.shapes import Shape, bracket
from fraclog.iraam.symbols import Symbol
from fraclog.iraam.trees import clause_of, parse, symbol_text
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.terms import Term
from fraclog.support.arrays import Ints


@dataclass(frozen=True)
class HeldTree:
    """A tree's shape, the disc and symbol at each leaf, and a point that decodes to it."""

    attractor: Attractor
    shape: Shape
    discs: Discs
    symbols: list[Symbol]
    witness: tuple[float, float]

    @property
    def circles(self) -> Discs:
        """The centre and radius of each leaf's disc."""
        return self.discs

    def __str__(self) -> str:
        return bracket(self.shape, map(symbol_text, self.symbols))


def held_trees(witnesses: WitnessTable, trees: Ints, *, with_parts: bool = False) -> list[HeldTree]:
    """Each tree's shape, discs and symbols.

    Args:
        witnesses: The table that the trees are in.
        trees: Their numbers.
        with_parts: Whether the parts that they link to follow them, level by level.
    """
    found = []
    for leaves, links in witnesses.descend(trees):
        codes = witnesses.labels.array[leaves.discs]
        stop = 0
        for tree in trees.tolist():
            reader = witnesses.readers[witnesses.reader_of.item(tree)]
            layer, shape = reader.layer, reader.shape
            start, stop = stop, stop + len(shape)
            numbers = leaves.discs[start:stop]
            circles = layer.discs[numbers - layer.offset]
            symbols = witnesses.symbols.values.array[codes[start:stop]].tolist()
            witness = witnesses.x.item(tree), witnesses.y.item(tree)
            found.append(HeldTree(layer.attractor, shape, circles, symbols, witness))
        if not with_parts:
            break
        trees = witnesses.parts.array[codes[links]]
    return found


def read_clauses(witnesses: WitnessTable, trees: Ints) -> Iterator[Term]:
    """The clauses that the numbered `trees` of `witnesses` spell, decoded from their points."""
    heads = witnesses.symbols.values.array[witnesses.heads(np.asarray(trees))]
    return map(clause_of, heads, map(parse, witnesses.read_all(trees)))
