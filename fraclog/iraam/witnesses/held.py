"""Reading registered trees in full, for certificates, explanations and pictures."""

from collections.abc import Iterator

import numpy as np

from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.trees import clause_of, unflatten
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.terms import Term
from fraclog.support.arrays import Ints


def held_trees(
    witnesses: WitnessTable, trees: Ints, *, with_parts: bool = False
) -> list[DecodedTree]:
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
            found.append(
                DecodedTree(layer.attractor, shape, numbers.tolist(), circles, symbols, witness)
            )
        if not with_parts:
            break
        trees = witnesses.parts.array[codes[links]]
    return found


def read_clauses(witnesses: WitnessTable, trees: Ints) -> Iterator[Term]:
    """The clauses that the numbered `trees` of `witnesses` spell, decoded from their points."""
    heads = witnesses.symbols.values.array[witnesses.heads(np.asarray(trees))]
    return map(clause_of, heads, map(unflatten, witnesses.read_all(trees)))
