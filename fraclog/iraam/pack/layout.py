"""Laying clauses out as trees of symbol codes, ready to be given discs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from fraclog.geometry.shapes import Shape
from fraclog.iraam.pack.cutting import ClauseCut, CutTree, Skeleton, skeleton_of
from fraclog.iraam.symbols import FACT, StructureSymbol, Symbol, SymbolTable
from fraclog.iraam.trees import flatten_clause
from fraclog.prolog.store import Clauses, FactRun
from fraclog.prolog.terms import NIL
from fraclog.support.arrays import Ints, distinct, groups, offsets
from fraclog.support.progress import progress


class TreeBatch(NamedTuple):
    """Trees of one shape."""

    labels: Ints
    """Their leaves' codes, of shape (leaves, trees)."""
    clauses: Ints
    """The number of the clause that each is, or is a part of."""


class _Alike(NamedTuple):
    """Clauses of one skeleton, which are all cut alike."""

    skeleton: Skeleton
    spellings: Ints
    """Their symbols' codes, of shape (symbols, clauses)."""
    numbers: Ints


class ClauseLayout:
    """Lays clauses out in trees (head body), where every body has one of the shapes `bodies`."""

    def __init__(self, symbols: SymbolTable, bodies: frozenset[Shape]) -> None:
        self._symbols = symbols
        self._cut = lru_cache(64)(partial(ClauseCut, bodies=bodies))

    def clause(self, spelling: Sequence[Symbol]) -> list[CutTree]:
        """The trees of one clause, with codes for leaves: its parts, then its own."""
        cut, codes = self._cut(skeleton_of(spelling)), list(map(self._symbols.intern, spelling))
        if cut.links:
            codes += self._symbols.new_links(cut.links)
        return [CutTree(shape, [codes[leaf] for leaf in leaves]) for shape, leaves, _ in cut.trees]

    def program(self, clauses: Clauses) -> dict[Shape, TreeBatch]:
        """The trees of all of `clauses`, by their shapes."""
        found = defaultdict[Shape, list[TreeBatch]](list)
        for alike in self._by_skeleton(clauses):
            for shape, trees in self._trees(alike):
                found[shape].append(trees)
        return {
            s: TreeBatch(*map(np.hstack, zip(*parts, strict=True))) for s, parts in found.items()
        }

    def _trees(self, alike: _Alike) -> Iterator[tuple[Shape, TreeBatch]]:
        cut, codes, count = self._cut(alike.skeleton), alike.spellings, len(alike.numbers)
        if cut.links:
            links = self._symbols.new_links(cut.links * count)
            codes = np.vstack([codes, np.arange(links.start, links.stop).reshape(count, -1).T])
        places = defaultdict[Shape, list[list[int]]](list)
        for shape, leaves, _ in cut.trees:
            places[shape].append(leaves)
        for shape, rows in places.items():
            labels = codes[np.transpose(rows)].reshape(len(shape), -1)
            yield shape, TreeBatch(labels, np.tile(alike.numbers, len(rows)))

    def _by_skeleton(self, clauses: Clauses) -> Iterator[_Alike]:
        singles = defaultdict[Skeleton, list[list[int]]](list)
        runs, places, number = [], [], 0
        with progress("laying out", len(clauses.items), "clause") as advance:
            for item in clauses.items:
                if isinstance(item, FactRun):
                    runs.append(item)
                    places.append(np.arange(number, number + len(item.names)))
                    number += len(item.names)
                else:
                    spelling = flatten_clause(item)
                    row = [number, *map(self._symbols.intern, spelling)]
                    singles[skeleton_of(spelling)].append(row)
                    number += 1
                advance()
        tables = ((skeleton, np.array(rows).T) for skeleton, rows in singles.items())
        flat = self._flat(runs, np.hstack(places), clauses.constants) if runs else ()
        return chain((_Alike(skeleton, table[1:], table[0]) for skeleton, table in tables), flat)

    def _flat(
        self, runs: list[FactRun], numbers: Ints, constants: list[Symbol]
    ) -> Iterator[_Alike]:
        run = FactRun(*map(np.concatenate, zip(*runs, strict=True)))
        codes, starts = self._symbols.intern_all(constants), offsets(run.arities)
        for arity, rows in groups(run.arities):
            first, which = distinct(run.names[rows])
            names = run.names[rows[first]].tolist()
            heads = self._symbols.intern_all(
                [StructureSymbol(FACT, constants[n], arity) for n in names]
            )
            body = [codes[run.arguments[starts[rows] + place]] for place in range(arity)]
            body = body or [np.full(len(rows), self._symbols.intern(NIL))]
            yield _Alike((0,) * len(body), np.array([heads[which], *body]), numbers[rows])
