"""Cutting clauses into trees of the shapes that a decoder has.

A subterm stays a subtree wherever a shape allows it. What is too wide or too deep goes behind a
link, into a part of its own, so width and nesting cost discs and never precision.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from fraclog.arrays import Ints, distinct, groups, offsets
from fraclog.geometry.shapes import LEAF, Shape, children, pair
from fraclog.iraam.symbols import FACT, FUNCTOR, LIST, Mark, Symbol, Symbols
from fraclog.iraam.trees import spell
from fraclog.progress import progress
from fraclog.prolog.store import Clauses, FactRun
from fraclog.prolog.terms import NIL

Code = Any
"""A symbol's code, or an array of codes where many facts are laid out as one."""


class Tree(NamedTuple):
    shape: Shape
    leaves: list[Code]
    items: int = 1
    """How many items of a sequence the tree stands for."""


class Trees(NamedTuple):
    """Trees of one shape."""

    labels: Ints
    """Their leaves' codes, of shape (leaves, trees)."""
    clauses: Ints
    """The number of the clause that each is, or is a part of."""


class Layout:
    """Lays clauses out in trees (head body), where every body has one of the shapes `bodies`."""

    def __init__(self, symbols: Symbols, bodies: frozenset[Shape]) -> None:
        self.symbols, self.bodies = symbols, bodies
        # A compound term must be able to stand alone in a part, as (functor arguments).
        self.argument_lists = frozenset(
            children(body)[1] for body in bodies if body != LEAF and children(body)[0] == LEAF
        )
        widths = {len(body) for body in bodies}
        self.widest = next(width for width in count(1) if width + 1 not in widths)

    def clause(self, spelling: Sequence[Symbol]) -> list[Tree]:
        """The trees of one clause: its parts, then its own."""
        cutter = _Cutter(self, self.symbols.new_link)
        stack: list[Tree] = []
        for symbol in spelling[:0:-1]:
            code = self.symbols.intern(symbol)
            if type(symbol) is Mark and symbol.kind in (FUNCTOR, LIST):
                arguments = stack[: -symbol.size - 1 : -1]
                stack[-symbol.size :] = [cutter.under(code, arguments, self.argument_lists)]
            else:
                stack.append(Tree(LEAF, [code]))
        return cutter.finish(self.symbols.intern(spelling[0]), stack[::-1])

    def program(self, clauses: Clauses) -> dict[Shape, Trees]:
        singles: dict[Shape, list[list[int]]] = {}
        runs, places, number = [], [], 0
        with progress("laying out", len(clauses.items), "clause") as advance:
            for item in clauses.items:
                if isinstance(item, FactRun):
                    runs.append(item)
                    places.append(np.arange(number, number + len(item.names)))
                    number += len(item.names)
                else:
                    for shape, leaves, _ in self.clause(spell(item)):
                        singles.setdefault(shape, []).append([number, *leaves])
                    number += 1
                advance()
        tables = {shape: [np.array(rows).T] for shape, rows in singles.items()}
        if runs:
            run = FactRun(*map(np.concatenate, zip(*runs, strict=True)))
            for rows, (shape, leaves, _) in self._facts(run, clauses.constants):
                tables.setdefault(shape, []).append(np.array([np.hstack(places)[rows], *leaves]))
        joined = {shape: np.hstack(parts) for shape, parts in tables.items()}
        return {shape: Trees(table[1:], table[0]) for shape, table in joined.items()}

    def _facts(self, run: FactRun, constants: list[Symbol]) -> Iterable[tuple[Ints, Tree]]:
        """Flat facts of one arity are all cut alike, so they are cut once, as columns."""
        codes, starts = self.symbols.intern_all(constants), offsets(run.arities)
        for arity, rows in groups(run.arities):
            first, which = distinct(run.names[rows])
            names = run.names[rows[first]].tolist()
            heads = self.symbols.intern_all([Mark(FACT, constants[n], arity) for n in names])
            columns = [codes[run.arguments[starts[rows] + place]] for place in range(arity)]
            columns = columns or [np.full(len(rows), self.symbols.intern(NIL))]
            cutter = _Cutter(self, partial(self.symbols.new_links, count=len(rows)))
            for tree in cutter.finish(heads[which], [Tree(LEAF, [c]) for c in columns]):
                yield rows, tree


class _Cutter:
    """Builds one clause's tree from the leaves up, and collects the parts that it cuts off."""

    def __init__(self, layout: Layout, new_link: Callable[[int], tuple[Code, Code]]) -> None:
        self.layout, self.new_link = layout, new_link
        self.trees: list[Tree] = []

    def finish(self, head: Code, items: list[Tree]) -> list[Tree]:
        self.trees.append(self.under(head, items, self.layout.bodies))
        return self.trees

    def under(self, label: Code, items: list[Tree], allowed: frozenset[Shape]) -> Tree:
        """The tree (label sequence), where the sequence of `items` has an allowed shape."""
        widest = self.layout.widest
        while len(items) > widest:
            runs = (items[start : start + widest] for start in range(0, len(items), widest))
            items = [self._link(run) if len(run) > 1 else run[0] for run in runs]
        while (shape := _bracketing(tuple([item.shape for item in items]), allowed)) is None:
            largest = max(range(len(items)), key=lambda place: len(items[place].leaves))
            if items[largest].shape == LEAF or len(items) > _widest(allowed):
                items = [self._link(items)]
            else:
                items[largest] = self._link([items[largest]])
        return Tree(shape, [label, *[leaf for item in items for leaf in item.leaves]])

    def _link(self, items: list[Tree]) -> Tree:
        total = sum([item.items for item in items])
        link, head = self.new_link(total)
        self.finish(head, items)
        return Tree(LEAF, [link], total)


@lru_cache(maxsize=64)
def _widest(shapes: frozenset[Shape]) -> int:
    return max(map(len, shapes))


@lru_cache(maxsize=4096)
def _bracketing(items: tuple[Shape, ...], allowed: frozenset[Shape]) -> Shape | None:
    """The shape (X sequence), for the shallowest allowed sequence made of these subtrees."""
    width = sum(map(len, items))
    fitting = [shape for shape in allowed if len(shape) == width and _made_of(shape, items)]
    if not fitting:
        return None
    return pair(LEAF, min(fitting, key=lambda shape: (sum(map(len, shape)), len(shape[0]), shape)))


def _made_of(shape: Shape, items: tuple[Shape, ...]) -> bool:
    for item in items:
        root = shape[0].removesuffix(item[0])
        if shape[: len(item)] != tuple(root + path for path in item):
            return False
        shape = shape[len(item) :]
    return True
