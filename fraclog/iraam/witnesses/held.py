"""Held trees spelt out in full, for certificates, explanations and pictures."""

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


def held_trees(forest: WitnessTable, trees: Ints, *, with_parts: bool = False) -> list[HeldTree]:
    found = []
    for leaves, links in forest.descend(trees):
        codes, start = forest.labels.array[leaves.discs], 0
        for tree in trees.tolist():
            form = forest.forms[forest.form.array[tree]]
            (attractor, discs, offset, _), mine = form.layer, slice(start, start + len(form.shape))
            symbols = forest.symbols.values.array[codes[mine]].tolist()
            witness = forest.x.array.item(tree), forest.y.array.item(tree)
            discs, start = discs[leaves.discs[mine] - offset], mine.stop
            found.append(HeldTree(attractor, form.shape, discs, symbols, witness))
        if not with_parts:
            break
        trees = forest.parts.array[codes[links]]
    return found


def read_clauses(forest: WitnessTable, trees: Ints) -> Iterator[Term]:
    heads = forest.symbols.values.array[forest.heads(np.asarray(trees))]
    return map(clause_of, heads, map(parse, forest.read_all(trees)))
