"""Decoding some arguments of many facts, without the parts that only their other arguments use."""

from collections.abc import Iterator, Sequence

import numpy as np

from fraclog.iraam.symbols import LINK
from fraclog.iraam.witnesses.table import DIRECT, Leaves, WitnessTable
from fraclog.support.arrays import Bools, Ints, chunks, run_starts, sort_with_order


def argument_leaves(
    table: WitnessTable, trees: Ints, arity: int, wanted: Sequence[int]
) -> list[Leaves]:
    """For each of some arguments of some facts, the leaves that spell it.

    Args:
        table: The table that the facts are in.
        trees: Their trees.
        arity: How many arguments each fact has.
        wanted: The arguments' positions, from 0.
    """
    if table.nesting[trees].max(initial=DIRECT) == DIRECT:
        return table.leaves_at(trees, [place + 1 for place in wanted])
    found: list[tuple[Leaves, Ints]] = []
    facts = np.arange(len(trees))
    for part in chunks(len(trees)):
        found += _by_level(table, trees, facts[part], arity, wanted)
    fields = map(np.concatenate, zip(*(leaves for leaves, _ in found), strict=True))
    leaves, places = Leaves(*fields), np.concatenate([places for _, places in found])
    _, by_fact = sort_with_order(leaves.trees)
    return [leaves.take(by_fact[places[by_fact] == place]) for place in wanted]


def _by_level(
    table: WitnessTable, trees: Ints, facts: Ints, arity: int, wanted: Sequence[int]
) -> Iterator[tuple[Leaves, Ints]]:
    """Level by level, leaves of the facts `trees[facts]`, and the argument that each is in.

    Only the links that lead into a `wanted` argument are followed.
    """
    wanted_before = np.bincount(np.add(wanted, 1), minlength=arity + 1).cumsum()
    # The trees of the present level, and the first and last argument that each lies in.
    trees, first, last = trees[facts], np.zeros_like(facts), np.full_like(facts, arity - 1)
    while len(trees):
        leaves = table.leaves_of(trees, first=1)
        codes, owners = table.labels[leaves.discs], leaves.trees
        is_link = table.symbols.kinds.array[codes] == LINK
        before, after = _items_finished(owners, table.symbols.sizes.array[codes], is_link)
        facts, limit = facts[owners], last[owners]
        last = np.minimum(first[owners] + np.maximum(before, after - 1), limit)
        first = np.minimum(first[owners] + before, limit)
        is_wanted = wanted_before[last + 1] > wanted_before[first]
        ends, links = np.flatnonzero(is_wanted & ~is_link), np.flatnonzero(is_wanted & is_link)
        yield leaves._replace(trees=facts).take(ends), first[ends]
        trees = table.parts[leaves.discs[links]]
        facts, first, last = facts[links], first[links], last[links]


def _items_finished(owners: Ints, sizes: Ints, is_link: Bools) -> tuple[Ints, Ints]:
    """How many items of its tree's body are finished before each leaf, and how many after it."""
    # A link supplies its size in items. Any other symbol supplies one, and asks for its size. An
    # item is finished whenever the running surplus reaches a new high.
    after = np.maximum.accumulate(np.cumsum(np.where(is_link, sizes, 1 - sizes)).clip(min=0))
    before = np.append(0, after[:-1])
    in_earlier_trees = before[run_starts(owners)][owners]
    return before - in_earlier_trees, after - in_earlier_trees
