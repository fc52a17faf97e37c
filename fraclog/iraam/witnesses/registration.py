"""Taking discs in: survey what they hold, check that it spells clauses, and keep the witnesses."""

from typing import NamedTuple

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import LEAF, Shape, bracket, children
from fraclog.geometry.survey import survey
from fraclog.iraam.model import Model
from fraclog.iraam.order import clause_order
from fraclog.iraam.symbols import CONSTANT, FACT, FUNCTOR, LINK, LIST, PART, RULE, VAR, SymbolTable
from fraclog.iraam.trees import symbol_text
from fraclog.iraam.witnesses.table import DIRECT, LINKED, NESTED, WitnessTable
from fraclog.support.arrays import Bools, Ints, offsets, sort_with_order, spans
from fraclog.support.errors import ModelError
from fraclog.support.limits import Limit

CLAUSE_SYMBOLS = Limit("CLAUSE_SYMBOLS", 20_000_000, "the number of symbols that links expand to")

ILL_FORMED = -(1 << 52)
"""As a count of items: so low that no sum with it can be an arity."""


class Registered(NamedTuple):
    """The clauses that some discs hold, in order."""

    trees: Ints
    heads: Ints
    """The code of each one's head symbol."""


NO_CLAUSES = Registered(*np.zeros((2, 0), dtype=np.int64))


def register_model(witnesses: WitnessTable, model: Model) -> Registered:
    """Enter the trees that `model` holds in `witnesses`. Raises ModelError if it is not valid."""
    model.check_discs()
    labels = witnesses.symbols.intern_all(model.symbols)[model.labels]
    return register_discs(witnesses, model.attractor, model.discs, labels)


def register_discs(
    witnesses: WitnessTable, attractor: Attractor, discs: Discs, labels: Ints
) -> Registered:
    """Survey some discs, and enter the trees that they hold in clause order.

    Args:
        witnesses: The table to enter them in.
        attractor: The terminal test.
        discs: The discs, which must be disjoint and on the attractor.
        labels: The code that each carries, in the table's symbols.

    Raises:
        ModelError: If a tree under a head is not a clause, or a link is broken.
    """
    symbols = witnesses.symbols
    head_discs = np.flatnonzero(symbols.kinds.array[labels] >= FACT)
    held = survey(attractor, discs, head_discs) if len(discs) else []
    layer = witnesses.add_layer(attractor, discs, labels)
    if not held:
        return NO_CLAUSES
    labelled = [labels[trees.leaves] for trees in held]
    for trees, codes in zip(held, labelled, strict=True):
        _check_items(symbols, trees.shape, codes)
    heads = np.concatenate([codes[0] for codes in labelled])
    links = _Links(symbols, labelled, heads)

    readers = [witnesses.add_reader(layer, trees.shape) for trees in held]
    reader_of = np.repeat(readers, [codes.shape[1] for codes in labelled])
    order = clause_order(held)
    x, y = np.hstack([trees.witnesses for trees in held]).take(order, axis=1)
    numbers = np.empty(len(order), dtype=np.int64)
    numbers[order] = witnesses.extend(x, y, reader_of[order], links.nestings()[order])
    if len(links.codes):
        witnesses.parts.put(int(links.codes.max()), 0)  # makes room
        witnesses.parts.array[links.codes] = numbers[links.targets]
    clauses = order[symbols.kinds.array[heads[order]] != PART]
    return Registered(numbers[clauses], heads[clauses])


def _check_items(symbols: SymbolTable, shape: Shape, codes: Ints) -> None:
    """Raise unless each fact and rule has as many items in its body as its head says."""
    kinds, sizes = symbols.kinds.array[codes], symbols.sizes.array[codes]
    items = _count_items(children(shape)[1], kinds[1:], sizes[1:])
    wanted = np.where(kinds[0] == RULE, 2, np.maximum(sizes[0], 1))
    for tree in np.flatnonzero(np.where(kinds[0] == PART, items < 1, items != wanted)):
        names = map(symbol_text, symbols.values.array[codes[:, tree]])
        raise ModelError(f"it holds the tree {bracket(shape, names)}, which is not a clause")


def _count_items(shape: Shape, kinds: Ints, sizes: Ints) -> Ints:
    """The number of items in each subtree of this shape, or a negative number."""
    if shape == LEAF:
        is_link = (kinds[0] == LINK) & (sizes[0] > 0)
        return np.where(kinds[0] <= VAR, 1, np.where(is_link, sizes[0], ILL_FORMED))
    left, right = children(shape)
    rest = _count_items(right, kinds[len(left) :], sizes[len(left) :])
    items: Ints = np.maximum(_count_items(left, kinds, sizes) + rest, ILL_FORMED)
    if left == LEAF:
        items[((kinds[0] == FUNCTOR) | (kinds[0] == LIST)) & (sizes[0] == rest)] = 1
    return items


class _Links:
    """The links in some trees, checked to lead each to one part of the size that it promises."""

    def __init__(self, symbols: SymbolTable, labelled: list[Ints], heads: Ints) -> None:
        self.symbols, self.labelled = symbols, labelled
        self.kinds = [symbols.kinds.array[codes[1:]] for codes in labelled]
        starts = offsets(np.array([codes.shape[1] for codes in labelled]))
        found = [np.nonzero(kinds == LINK) for kinds in self.kinds]
        self.sources = np.concatenate([f[1] + at for f, at in zip(found, starts, strict=True)])
        self.codes = np.concatenate(
            [codes[1:][f] for codes, f in zip(labelled, found, strict=True)]
        )
        self.targets = self._resolve(heads) if len(self.codes) else self.sources

    def _resolve(self, heads: Ints) -> Ints:
        parts = np.flatnonzero(self.symbols.kinds.array[heads] == PART)
        numbers, order = sort_with_order(self._numbers(heads[parts]))
        wanted = self._numbers(self.codes)
        first, stop = (np.searchsorted(numbers, wanted + step) for step in (0, 1))
        for link in np.flatnonzero(stop - first != 1):
            count = stop[link] - first[link]
            raise ModelError(f"link {wanted[link]} leads to {count} parts, not one")
        targets: Ints = parts[order[first]]
        items = np.concatenate(
            [self._items(*pair) for pair in zip(self.labelled, self.kinds, strict=True)]
        )
        for link in np.flatnonzero(items[targets] != self.symbols.sizes.array[self.codes]):
            raise ModelError(f"link {wanted[link]} and its part differ in their number of items")
        return targets

    def _numbers(self, codes: Ints) -> Ints:
        return np.array([mark.name for mark in self.symbols.values.array[codes]], dtype=np.int64)

    def _items(self, codes: Ints, kinds: Ints) -> Ints:
        """The items in bodies that are well formed: each compound takes in its arguments."""
        sizes = self.symbols.sizes.array[codes[1:]]
        items: Ints = np.where(kinds == LINK, sizes, 1 - sizes).sum(axis=0)
        return items

    def nestings(self) -> Ints:
        """Each tree's nesting, worked out from the parts up, which also finds any loop."""
        nested: Bools = np.hstack([((k != CONSTANT) & (k != LINK)).any(axis=0) for k in self.kinds])
        waiting = np.bincount(self.sources, minlength=len(nested))
        nestings = np.where(nested, NESTED, np.where(waiting, LINKED, DIRECT))
        if not len(self.codes):
            return nestings
        sizes = np.concatenate([np.full(k.shape[1], float(len(k))) for k in self.kinds])
        _, by_target = sort_with_order(self.targets)
        uses = np.bincount(self.targets, minlength=len(nested))
        first_use, ready, most = offsets(uses), np.flatnonzero(waiting == 0), CLAUSE_SYMBOLS.value
        while len(ready) and sizes[ready].max() <= most:
            links = by_target[spans(first_use[ready], uses[ready])[1]]
            sources, targets = self.sources[links], self.targets[links]
            np.maximum.at(nestings, sources, nestings[targets])
            np.add.at(sizes, sources, sizes[targets])
            np.subtract.at(waiting, sources, 1)
            ready = np.unique(sources[waiting[sources] == 0])
        CLAUSE_SYMBOLS.check(sizes.max())
        # Parts that are used many times over can make a small file spell an enormous program.
        CLAUSE_SYMBOLS.check(sizes[uses > 1] @ (uses[uses > 1] - 1))
        if waiting.any():
            raise ModelError("its links reader a loop")
        return nestings
