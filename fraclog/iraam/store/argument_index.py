"""Finding the facts that have a symbol in an argument, by geometry.

A fact has a disc at a leaf exactly when its witness lies in that disc's inverse image, that is,
when the witness's forward image lies in the disc. So the index for an argument holds shapes and
nothing else: the discs in that argument by label, and a spatial index of the forward images.
Which fact goes with which disc is worked out by each query.
"""

from bisect import bisect_left

import numpy as np

from fraclog.geometry.index.points import PointIndex
from fraclog.geometry.one_point import point_finder
from fraclog.iraam.symbol_table import ANY_VARIABLE
from fraclog.iraam.symbols import FUNCTOR, identity
from fraclog.iraam.witnesses.table import Leaves, WitnessTable
from fraclog.prolog.terms import NIL, Ref, Term, deref
from fraclog.support.arrays import Ints, distinct, run_starts, search, sort_with_order, spans

FEW = 4
"""So few candidates that reading them is quicker than looking for a rarer symbol."""

MOST_PROBES = 32
PLAIN_PYTHON = 48
"""Up to this many facts, plain Python finds them sooner than numpy does."""


class ArgumentIndex:
    """The index for one argument of some facts, which it knows by their row numbers."""

    def __init__(self, table: WitnessTable, leaves: Leaves) -> None:
        self._symbols = table.symbols
        first, disc = distinct(leaves.discs)
        numbers = leaves.discs[first]
        labels, order = sort_with_order(table.symbols.families(table.labels[numbers]))
        self._discs = table.discs[numbers[order]]
        starts = np.flatnonzero(run_starts(labels))
        self._labels = labels[starts].astype(np.int32)
        self._starts = np.append(starts, len(labels)).astype(np.int32)
        """Where each label's discs start, and where the last one's end."""
        self._cumulative_counts = np.append(0, np.bincount(disc)[order].cumsum())[
            self._starts
        ].astype(np.int32)
        """How many leaves lie in the discs before each label's."""
        self._views = self._labels.data, self._starts.data, self._cumulative_counts.data
        self._points = PointIndex(np.array([leaves.x, leaves.y]), leaves.trees)
        self._repeats = bool((leaves.trees[1:] == leaves.trees[:-1]).any())
        """Whether some fact has several leaves here."""
        self._find = point_finder(self._discs, self._points)
        self._open_count, self._open = self._discs_of(ANY_VARIABLE)

    def probe(self, term: Term) -> tuple[int, range]:
        """A bound on the facts that may unify with `term` here, and the discs of its rarest symbol.

        Such a fact has that symbol, or a variable, at some leaf of this argument.
        """
        if type(term) is not tuple:
            count, discs = self._discs_of(
                self._symbols.codes.get(term if type(term) is str else identity(term))
            )
            return count + self._open_count, discs
        count, discs = self._discs_of(self._symbols.codes.get((FUNCTOR, term[0], len(term) - 1)))
        pending = list(term[1 : MOST_PROBES + 1]) if count > FEW else []
        for place, term in enumerate(pending):
            if count <= FEW or place == MOST_PROBES:
                break
            if type(term := deref(term)) is tuple:
                pending += term[1 : MOST_PROBES + 1]
                key = (FUNCTOR, term[0], len(term) - 1)
            elif type(term) is Ref or term is NIL:  # a stored list does not spell out its end
                continue
            else:
                key = identity(term)  # type: ignore[assignment]
            count, discs = min(
                (count, discs), self._discs_of(self._symbols.codes.get(key)), key=_count
            )
        return count + self._open_count, discs

    def rows(self, count: int, discs: range) -> list[int] | Ints:
        """In order, the rows that a probe's result stands for."""
        if count > PLAIN_PYTHON:
            chosen = np.r_[discs.start : discs.stop, self._open.start : self._open.stop]
            rows = self._points.inside(self._discs[chosen])[1]
            return rows[distinct(rows)[0]]
        found = self._find((*discs, *self._open) if self._open else discs)
        found.sort()
        return list(dict.fromkeys(found)) if self._repeats else found

    def count(self, codes: Ints) -> int:
        """How many leaves these symbols have in all."""
        first, stop = self._ranges(codes)
        return int((self._cumulative_counts[stop] - self._cumulative_counts[first]).sum())

    def matches(self, codes: Ints) -> tuple[Ints, Ints]:
        """Every (i, row) such that the row's fact has the symbol `codes[i]` here."""
        first, stop = (self._starts[label] for label in self._ranges(codes))
        owner, discs = spans(first, stop - first)
        which, rows = self._points.inside(self._discs[discs])
        return owner[which], rows

    def _ranges(self, codes: Ints) -> tuple[Ints, Ints]:
        codes = codes.astype(np.int32)
        first = search(self._labels, codes)
        return first, first + (self._labels.take(first, mode="clip") == codes)

    def _discs_of(self, code: int | None) -> tuple[int, range]:
        labels, starts, cumulative = self._views
        if code is None or (at := bisect_left(labels, code)) == len(labels) or labels[at] != code:
            return 0, range(0)
        return cumulative[at + 1] - cumulative[at], range(starts[at], starts[at + 1])


def _count(found: tuple[int, range]) -> int:
    return found[0]
