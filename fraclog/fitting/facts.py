"""A program as the fitters see it: distinct facts as trees of symbols, and rules set aside."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fraclog.fitting.layout import ABSENT, INNER
from fraclog.iraam.symbols import VAR, StructureSymbol, Symbol, identity
from fraclog.iraam.trees import flatten_clause, is_rule
from fraclog.prolog.builtins.listing import portray_clause
from fraclog.prolog.terms import Term
from fraclog.support.arrays import Ints
from fraclog.support.errors import FitError
from fraclog.support.limits import Limit

FITTED_FACTS = Limit("FITTED_FACTS", 1000, "the number of facts for climb or learn")
FITTED_DEPTH = Limit("FITTED_DEPTH", 6, "the depth of a fact's tree for climb or learn")


class Subtree(NamedTuple):
    depth: int
    nodes: dict[int, int]
    """Symbols and INNER, by heap number."""


@dataclass(frozen=True)
class Problem:
    clauses: Sequence[Term]
    """In source order, less repeated facts."""
    repeats: int
    symbols: list[Symbol]
    facts: Ints
    """One tree for each fact in `clauses`, whose leaves index `symbols`."""

    @property
    def rules(self) -> list[Term]:
        return list(filter(is_rule, self.clauses))

    @property
    def with_stand_ins(self) -> Ints:
        """The facts, and where there are rules two trees of new symbols that keep room for them.

        With room for (X X) and (X (X X)), links can hold any clause.
        """
        if not self.rules:
            return self.facts
        trees = np.full((2, self.facts.shape[1]), ABSENT)
        trees[:, :2] = trees[1, 3] = INNER
        trees[[0, 0, 1, 1, 1], [2, 3, 2, 6, 7]] = len(self.symbols) + np.arange(5)
        return np.vstack([self.facts, trees])

    @property
    def is_unary(self) -> bool:
        """Whether every fact has the shape (X X)."""
        return bool((self.facts[:, 3] >= 0).all())


def pose(clauses: Sequence[Term], least_depth: int = 1) -> Problem:
    """Raises FitError for facts that are too many, too deep or too wide."""
    kept: list[Term] = []
    symbols: dict[Hashable, tuple[int, Symbol]] = {}
    trees: dict[tuple[int, ...], Subtree] = {}
    for clause in clauses:
        if not is_rule(clause):
            spelling = flatten_clause(clause)
            codes = tuple(symbols.setdefault(identity(s), (len(symbols), s))[0] for s in spelling)
            if codes in trees:
                continue
            trees[codes] = _checked_tree(clause, spelling, codes)
            if len(trees) > FITTED_FACTS.value:
                raise FitError(f"{FITTED_FACTS.refusal()}, or use pack")
        kept.append(clause)
    least_depth = max(least_depth, 2 if len(kept) > len(trees) else 1)
    depth = max([least_depth, *(tree.depth for tree in trees.values())])
    facts = np.full((len(trees), 2 << depth), ABSENT)
    facts[:, 0] = INNER
    for row, (_, nodes) in zip(facts, trees.values(), strict=True):
        row[list(nodes)] = list(nodes.values())
    return Problem(kept, len(clauses) - len(kept), [s for _, s in symbols.values()], facts)


def quote(clause: Term) -> str:
    text = " ".join(portray_clause(clause).split()).removesuffix(".")
    return text if len(text) <= 60 else f"{text[:57]}..."


def _checked_tree(clause: Term, spelling: Sequence[Symbol], codes: Sequence[int]) -> Subtree:
    if (len(codes) - 1).bit_length() <= FITTED_DEPTH.value:
        tree = _item(zip(spelling, codes, strict=True))
        if tree.depth <= FITTED_DEPTH.value:
            return tree
    raise FitError(f"{quote(clause)} is too deep or wide: {FITTED_DEPTH.refusal()}, or use pack")


def _item(spelling: Iterator[tuple[Symbol, int]]) -> Subtree:
    symbol, code = next(spelling)
    leaf = Subtree(0, {1: code})
    if not isinstance(symbol, StructureSymbol) or symbol.kind == VAR:
        return leaf
    return _pair(leaf, _bracket([_item(spelling) for _ in range(max(symbol.size, 1))]))


def _bracket(items: list[Subtree]) -> Subtree:
    """Pair the shallowest neighbours first, from the right, which keeps the tree shallow."""
    while len(items) > 1:
        k = min(range(len(items) - 1, 0, -1), key=lambda k: max(items[k - 1][0], items[k][0]))
        items[k - 1 : k + 1] = [_pair(items[k - 1], items[k])]
    return items[0]


def _pair(left: Subtree, right: Subtree) -> Subtree:
    nodes = {1: INNER}
    for side, child in enumerate((left, right), start=1):
        nodes |= {node + (side << node.bit_length() - 1): k for node, k in child.nodes.items()}
    return Subtree(1 + max(left.depth, right.depth), nodes)
