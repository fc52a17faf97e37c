"""Taking a model in: survey what it holds, check that it spells clauses, and keep the witnesses."""

from typing import NamedTuple

import numpy as np

from fraclog.geometry.shapes import LEAF, Shape, bracket, children
from fraclog.geometry.survey import survey
from fraclog.iraam.model import Model
from fraclog.iraam.order import clause_order
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import FACT, FUNCTOR, LINK, LIST, PART, RULE, VAR
from fraclog.iraam.trees import symbol_text
from fraclog.iraam.witnesses.links import follow_links
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.support.arrays import Ints
from fraclog.support.errors import ModelError

_ILL_FORMED = -(1 << 52)
"""As a count of items: so low that no sum with it can be an arity."""

_NONE = np.zeros(0, dtype=np.int64)


class Registered(NamedTuple):
    """The clauses that some discs hold, in order."""

    table: WitnessTable
    trees: Ints
    heads: Ints
    """The code of each one's head symbol."""


def register_model(symbols: SymbolTable, model: Model) -> Registered:
    """Survey `model`, keep a witness for each tree, and enter its symbols in `symbols`.

    Raises:
        ModelError: If its discs are unsound, a tree under a head is no clause, or a link is broken.
    """
    model.check_discs()
    attractor, discs = model.attractor, model.discs
    labels, link_numbers = _codes_and_link_numbers(symbols, model)
    head_discs = np.flatnonzero(symbols.kinds.array[labels] >= FACT)
    held = survey(attractor, discs, head_discs) if len(discs) else []
    for trees in held:
        _check_items(symbols, trees.shape, labels[trees.leaves])
    nesting, parts = follow_links(symbols, held, labels, link_numbers)

    # So far trees are counted one shape after another. The table numbers them in clause order.
    order = clause_order(held)
    if len(parts):
        number_of = np.append(np.argsort(order), -1).astype(np.int32)  # -1 stays -1
        parts = number_of[parts]
    counts = [trees.leaves.shape[1] for trees in held]
    shape_of = np.repeat(np.arange(len(held), dtype=np.int32), counts)[order]
    witnesses = np.hstack([np.zeros((2, 0)), *(trees.witnesses for trees in held)])
    heads = labels[np.concatenate([_NONE, *(trees.leaves[0] for trees in held)])[order]]
    clauses = np.flatnonzero(symbols.kinds.array[heads] != PART)
    table = WitnessTable(
        attractor,
        discs,
        symbols,
        labels,
        parts,
        shapes=[trees.shape for trees in held],
        shape_of=shape_of,
        witnesses=np.ascontiguousarray(witnesses.take(order, axis=1).T),
        nesting=nesting[order],
        clause_count=len(clauses),
    )
    return Registered(table, clauses.astype(np.int32), heads[clauses])


def _codes_and_link_numbers(symbols: SymbolTable, model: Model) -> tuple[Ints, Ints]:
    """Each disc's code, and the number of its link or part; no numbers if no disc has one."""
    unnumbered = list(model.symbols)
    numbers = np.zeros(len(unnumbered), dtype=np.int64)
    has_links = False
    for place, symbol in model.structure_symbols.items():
        if symbol.kind in (LINK, PART):
            numbers[place] = symbol.name
            unnumbered[place] = type(symbol)(symbol.kind, None, symbol.size)
            has_links = True
    labels = symbols.intern(unnumbered).astype(np.int32)[model.labels]
    link_numbers = numbers[model.labels] if has_links else _NONE
    return labels, link_numbers


def _check_items(symbols: SymbolTable, shape: Shape, codes: Ints) -> None:
    """Raise unless each fact and rule has as many items in its body as its head says."""
    kinds, sizes = symbols.kinds.array[codes], symbols.sizes.array[codes]
    _, body = children(shape)
    items = _count_items(body, kinds[1:], sizes[1:])
    # A rule has Head and Body, and a fact of no arguments has `nil`.
    wanted = np.where(kinds[0] == RULE, 2, np.maximum(sizes[0], 1))
    is_wrong = np.where(kinds[0] == PART, items < 1, items != wanted)
    if is_wrong.any():
        names = map(symbol_text, symbols.values.array[codes[:, is_wrong.argmax()]])
        raise ModelError(f"it holds the tree {bracket(shape, names)}, which is not a clause")


def _count_items(shape: Shape, kinds: Ints, sizes: Ints) -> Ints:
    """The number of items in each subtree of this shape, or a negative number."""
    if shape == LEAF:
        is_link = (kinds[0] == LINK) & (sizes[0] > 0)
        return np.where(kinds[0] <= VAR, 1, np.where(is_link, sizes[0], _ILL_FORMED))
    left, right = children(shape)
    on_right = _count_items(right, kinds[len(left) :], sizes[len(left) :])
    items: Ints = np.maximum(_count_items(left, kinds, sizes) + on_right, _ILL_FORMED)
    if left == LEAF:  # a functor over as many items as it takes is one item
        is_compound = (kinds[0] == FUNCTOR) | (kinds[0] == LIST)
        items[is_compound & (sizes[0] == on_right)] = 1
    return items
