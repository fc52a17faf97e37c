"""Finding the facts that have a symbol in an argument, by geometry.

A fact has a disc at a leaf exactly when its witness lies in that disc's inverse image, that is,
when the witness's forward image lies in the disc. So the index for an argument holds shapes and
nothing else: the discs in that argument by label, and a spatial index of the forward images.
"""

from bisect import bisect_left
from collections.abc import Hashable

import numpy as np

from fraclog.geometry.index.discs import Discs
from fraclog.geometry.index.points import PointIndex
from fraclog.iraam.symbol_table import ANY_VARIABLE
from fraclog.iraam.symbols import FUNCTOR, identity
from fraclog.iraam.witnesses.table import Leaves, WitnessTable
from fraclog.prolog.terms import NIL, Ref, Term, deref
from fraclog.support.arrays import Ints, distinct, run_starts, search, sort_with_order, spans

FEW = 4
"""So few candidates that reading them is quicker than looking for a rarer symbol."""

_MOST_PROBES = 32
"""The most symbols of a compound argument among which the rarest is sought."""

_NO_STRETCHES = range(0)


class ArgumentIndex:
    """The index for one argument of some facts, which it knows by their row numbers.

    Args:
        table: The table that the facts are in.
        leaves: The leaves that spell the argument in each fact.
    """

    def __init__(self, table: WitnessTable, leaves: Leaves) -> None:
        self._symbols = table.symbols
        discs, labels, first_discs, leaves_before = _by_label(table, leaves)
        self._points = PointIndex(np.array([leaves.x, leaves.y]), leaves.trees, discs)
        first_stretches = self._points.starts[first_discs]
        # Both numbers of a label lie side by side, so that a probe waits for memory once.
        starts: Ints = np.stack([first_stretches, leaves_before], axis=1, dtype=np.int32)
        self._is_dense = len(labels) > 0 and labels.item(-1) < 2 * len(labels)
        if self._is_dense:
            labels, starts = _with_every_code(labels, starts)
        self._labels = labels
        self._starts, self._leaves_before = starts.T
        self._views = labels.data, self._starts.data, self._leaves_before.data
        self._has_repeats = bool((leaves.trees[1:] == leaves.trees[:-1]).any())
        """Whether some fact has several leaves here."""
        # A fact with a variable in this argument may match any goal.
        self._variable_count = 0
        self._variable_count, self._variable_stretches = self._probe_code(ANY_VARIABLE)

    def probe(self, term: Term) -> tuple[int, range]:
        """A bound on the facts that may unify with `term` here, and where to look for them.

        Such a fact has the term's rarest symbol, or a variable, at some leaf of this argument. The
        range is of the stretches that the symbol's discs have in the `PointIndex`.
        """
        if type(term) is str or type(term) is int:
            return self._probe_code(self._symbols.plain_codes.get(term))
        code_of = self._symbols.code_of
        if type(term) is not tuple:
            return self._probe_code(code_of(identity(term)))
        rarest = self._probe_code(code_of(_functor(term)))
        subterms = list(term[1 : _MOST_PROBES + 1])
        for place, subterm in enumerate(subterms):  # breadth first: the list grows
            if rarest[0] - self._variable_count <= FEW or place == _MOST_PROBES:
                break
            subterm = deref(subterm)
            if type(subterm) is Ref or subterm is NIL:  # a stored list does not spell out its end
                continue
            if type(subterm) is tuple:
                subterms += subterm[1 : _MOST_PROBES + 1]
            key = _functor(subterm) if type(subterm) is tuple else identity(subterm)
            found = self._probe_code(code_of(key))
            if found[0] < rarest[0]:
                rarest = found
        return rarest

    def few_rows(self, stretches: range) -> list[int]:
        """In order, the rows that the `stretches` of a probe lead to, found in plain Python."""
        rows = self._points.few_inside(stretches)
        if self._variable_count:
            rows += self._points.few_inside(self._variable_stretches)
        rows.sort()
        return list(dict.fromkeys(rows)) if self._has_repeats else rows

    def many_rows(self, stretches: range) -> Ints:
        """What `few_rows` gives for `stretches`, found by numpy."""
        variables = self._variable_stretches
        chosen = np.r_[stretches.start : stretches.stop, variables.start : variables.stop]
        _, rows = self._points.inside(chosen)
        in_order, _ = distinct(rows)
        return rows[in_order]

    def count(self, codes: Ints) -> int:
        """How many leaves carry the symbols `codes`, in all."""
        first, stop = self._label_ranges(codes)
        return int((self._leaves_before[stop] - self._leaves_before[first]).sum())

    def matches(self, codes: Ints) -> tuple[Ints, Ints]:
        """Every (i, row) such that the row's fact has the symbol `codes[i]` here."""
        first, stop = (self._starts[label] for label in self._label_ranges(codes))
        owner, stretches = spans(first, stop - first)
        which, rows = self._points.inside(stretches)
        return owner[which], rows

    def _label_ranges(self, codes: Ints) -> tuple[Ints, Ints]:
        """Each code's place among the labels, as a range that is empty if it has none."""
        if self._is_dense:
            return codes.clip(max=len(self._labels)), (codes + 1).clip(max=len(self._labels))
        first = search(self._labels, codes.astype(np.int32))
        return first, first + (self._labels.take(first, mode="clip") == codes)

    def _probe_code(self, code: int | None) -> tuple[int, range]:
        """How many leaves carry a symbol or a variable, and the stretches of the symbol's discs."""
        if code is not None:
            labels, starts, leaves_before = self._views
            at = code if self._is_dense else bisect_left(labels, code)
            if at < len(labels) and (self._is_dense or labels[at] == code):
                count = leaves_before[at + 1] - leaves_before[at]
                return count + self._variable_count, range(starts[at], starts[at + 1])
        return self._variable_count, _NO_STRETCHES


def _by_label(table: WitnessTable, leaves: Leaves) -> tuple[Discs, Ints, Ints, Ints]:
    """The discs that `leaves` lie in, sorted by label.

    Returns:
        The discs; their different labels; where each label's discs start; and how many leaves lie
        in the discs before those. The last two have one more entry, for the end.
    """
    numbers = np.sort(leaves.discs.astype(np.int32))
    firsts = np.flatnonzero(run_starts(numbers))
    numbers, counts = numbers[firsts], np.diff(firsts, append=len(numbers))
    labels, order = sort_with_order(table.symbols.families(table.labels[numbers]))
    starts = np.append(np.flatnonzero(run_starts(labels)), len(labels))
    leaves_before = np.append(0, counts[order].cumsum())
    different = labels[starts[:-1]].astype(np.int32)
    discs = table.discs[numbers[order]]
    return discs, different, starts.astype(np.int32), leaves_before[starts].astype(np.int32)


def _with_every_code(labels: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """`labels` with the codes between them, and their `starts` with an empty range for each.

    A code is then its own place. Among a million facts, that saves a search that waits for memory.
    """
    repeats = np.diff(labels, prepend=-1, append=labels[-1] + 1)
    return np.arange(labels[-1] + 1, dtype=np.int32), starts.repeat(repeats, axis=0)


def _functor(term: Term) -> Hashable:
    """A compound term's functor symbol, as a plain tuple, which is quicker to make."""
    return FUNCTOR, term[0], len(term) - 1
