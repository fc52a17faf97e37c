"""Decoding a few facts of constants, and only the arguments that are not known already."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from fraclog.geometry.one_point import leaf_finder
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.store import Fact
from fraclog.prolog.terms import Term
from fraclog.support.arrays import Ints

FactReader: TypeAlias = Callable[[Iterable[int], Term], list[Fact]]
"""Gives the facts at some rows. Its second argument stands for each that it does not decode."""


def fact_reader(
    table: WitnessTable, trees: Ints, clause_ids: Ints, wanted: Sequence[int]
) -> FactReader:
    """A reader for facts whose every argument is a leaf.

    Args:
        table: The table that they are in.
        trees: Their trees, ascending. A fact's row is its position here.
        clause_ids: Their ids.
        wanted: The positions of the arguments to decode.
    """
    finders: list[Any] = [None] * len(table.shapes)
    shapes = np.flatnonzero(np.bincount(table.shape_of[trees])).tolist()
    for shape in shapes:
        _, *body = table.shapes[shape]
        paths = [path if place in wanted else None for place, path in enumerate(body)]
        finders[shape] = leaf_finder(table.attractor.decoder, paths, table.discs, table.tags)
    only_finder = finders[shapes[0]] if len(shapes) == 1 else None
    xs, ys = table.witnesses[:, 0].data, table.witnesses[:, 1].data
    shape_of = table.shape_of.data
    tree_at, id_at = _quick_to_index(trees), _quick_to_index(clause_ids)

    def read(rows: Iterable[int], known: Term) -> list[Fact]:
        facts: list[Fact] = []
        for row in rows:
            tree = tree_at[row]
            find = only_finder or finders[shape_of[tree]]
            facts.append((id_at[row], find(xs[tree], ys[tree], known)))
        return facts

    return read


def _quick_to_index(ascending: Ints) -> Sequence[int]:
    """The numbers as a range if they are consecutive, which saves a look-up a wait for memory."""
    first, last = ascending.item(0), ascending.item(-1)
    return range(first, last + 1) if last - first == len(ascending) - 1 else ascending.data
