"""A program as the fitters see it: facts as trees of symbols, and rules set aside."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fraclog.fitting.draft import ABSENT, HEAD, INNER
from fraclog.fitting.heads import with_further_heads
from fraclog.iraam.symbols import VAR, StructureSymbol, Symbol, identity
from fraclog.iraam.trees import flatten_clause, is_rule, predicate_of
from fraclog.prolog.builtins.io.layout import portray_clause
from fraclog.prolog.terms import Key, Term
from fraclog.support.arrays import Ints
from fraclog.support.errors import FitError
from fraclog.support.limits import Limit

FITTED_FACTS = Limit("FITTED_FACTS", 1000, "the number of facts for climb or learn")
FITTED_DEPTH = Limit("FITTED_DEPTH", 6, "the depth of a fact's tree for climb or learn")


class Subtree(NamedTuple):
    """Part of a fact's tree, with its own root as node 1."""

    depth: int
    nodes: dict[int, int]
    """Symbols and INNER, by heap number."""


@dataclass(frozen=True)
class FitProblem:
    """What a fitter is asked to hold."""

    clauses: Sequence[Term]
    """In source order."""
    keeps_order: bool
    """Whether only source order will do, as it is unless the program is distinct facts alone."""
    symbols: list[Symbol]
    """A head that needs several discs is here once for each. To a fitter they are unrelated."""
    facts: Ints
    """One tree for each fact in `clauses`, whose leaves index `symbols`."""

    def predicate_under(self, head: int) -> Key:
        """The predicate of the facts that have this head.

        Args:
            head: An index into `symbols`.
        """
        symbol = self.symbols[head]
        assert isinstance(symbol, StructureSymbol)
        return symbol.name, symbol.size

    @property
    def with_placeholders(self) -> Ints:
        """The facts and, if any clause may have to be packed, two trees that keep room for it.

        With room for (X X) and (X (X X)), links can hold any clause.
        """
        if not self.keeps_order:
            return self.facts
        a, b, c, d, e = len(self.symbols) + np.arange(5)
        trees = np.full((2, self.facts.shape[1]), ABSENT)
        trees[0, :4] = INNER, INNER, a, b
        trees[1, :8] = INNER, INNER, c, INNER, ABSENT, ABSENT, d, e
        return np.vstack([self.facts, trees])

    @property
    def is_unary(self) -> bool:
        """Whether every fact has the shape (X X)."""
        return bool((self.facts[:, HEAD + 1] >= 0).all())


def pose_problem(clauses: Sequence[Term], least_depth: int = 1) -> FitProblem:
    """Set a program out for a fitter, or raise FitError if it is too large for one.

    Args:
        clauses: The program, in source order.
        least_depth: The least depth of the attractor, however shallow the facts are.
    """
    facts = [clause for clause in clauses if not is_rule(clause)]
    if len(facts) > FITTED_FACTS.value:
        raise FitError(f"{FITTED_FACTS.refusal()}, or use pack")
    symbols: list[Symbol] = []
    codes: dict[Hashable, int] = {}
    coded_facts, subtrees = [], []
    for fact in facts:
        flattened = flatten_clause(fact)
        for symbol in flattened:
            if codes.setdefault(identity(symbol), len(symbols)) == len(symbols):
                symbols.append(symbol)
        coded_facts.append(tuple(codes[identity(symbol)] for symbol in flattened))
        subtrees.append(_checked_tree(fact, flattened, coded_facts[-1]))
    keeps_order = len(set(coded_facts)) < len(clauses)
    # Packing needs the shape (X (X X)), whose depth is 2.
    depth = max([least_depth, 2 if keeps_order else 1, *(tree.depth for tree in subtrees)])
    trees = _in_heap_order(subtrees, depth)
    if keeps_order:
        remaining = iter(coded_facts)
        coded = [(predicate_of(c), None if is_rule(c) else next(remaining)) for c in clauses]
        trees[:, HEAD], copied = with_further_heads(coded, len(symbols))
        symbols += [symbols[code] for code in copied]
    return FitProblem(clauses, keeps_order, symbols, trees)


def quote(clause: Term) -> str:
    """A clause on one short line, for a message.

    Args:
        clause: A fact or a rule.
    """
    text = " ".join(portray_clause(clause).split()).removesuffix(".")
    return text if len(text) <= 60 else f"{text[:57]}..."


def _in_heap_order(subtrees: Sequence[Subtree], depth: int) -> Ints:
    trees = np.full((len(subtrees), 2 << depth), ABSENT)
    trees[:, 0] = INNER
    for tree, (_, nodes) in zip(trees, subtrees, strict=True):
        tree[list(nodes)] = list(nodes.values())
    return trees


def _checked_tree(clause: Term, flattened: Sequence[Symbol], codes: Sequence[int]) -> Subtree:
    # A tree with this many leaves cannot be shallower, and `_item` recurses once for each level.
    if (len(codes) - 1).bit_length() <= FITTED_DEPTH.value:
        tree = _item(zip(flattened, codes, strict=True))
        if tree.depth <= FITTED_DEPTH.value:
            return tree
    raise FitError(f"{quote(clause)} is too deep or wide: {FITTED_DEPTH.refusal()}, or use pack")


def _item(flattened: Iterator[tuple[Symbol, int]]) -> Subtree:
    """The tree of the next item in a flattened clause, given as symbols with their codes."""
    symbol, code = next(flattened)
    leaf = Subtree(0, {1: code})
    if not isinstance(symbol, StructureSymbol) or symbol.kind == VAR:
        return leaf
    return _pair(leaf, _bracket([_item(flattened) for _ in range(max(symbol.size, 1))]))


def _bracket(items: list[Subtree]) -> Subtree:
    """Pair the shallowest neighbours first, from the right, which keeps the tree shallow."""
    while len(items) > 1:
        depths = [max(left.depth, right.depth) for left, right in pairwise(items)]
        k = min(reversed(range(len(depths))), key=depths.__getitem__)
        items[k : k + 2] = [_pair(items[k], items[k + 1])]
    return items[0]


def _pair(left: Subtree, right: Subtree) -> Subtree:
    nodes = {1: INNER}
    for side, child in enumerate((left, right)):
        for node, content in child.nodes.items():
            # A node's number is 1 and then its path in binary. The side goes in front of the path.
            leading_one = 1 << (node.bit_length() - 1)
            nodes[node + leading_one * (side + 1)] = content
    return Subtree(1 + max(left.depth, right.depth), nodes)
