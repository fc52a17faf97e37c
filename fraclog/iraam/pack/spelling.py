"""Spelling a whole program in arrays of codes, and setting its large subterms apart.

Clauses are cut into trees a skeleton at a time. Large nested clauses nearly all differ in their
skeletons, but once each large subterm is a part of its own, the pieces have only a few.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from fraclog.iraam.symbol_table import ANY_PART, SymbolTable
from fraclog.iraam.symbols import (
    CONSTANT,
    FACT,
    FUNCTOR,
    LINK,
    LIST,
    RULE,
    VAR,
    StructureSymbol,
    Symbol,
)
from fraclog.iraam.trees import flatten_clause
from fraclog.prolog.store import ANONYMOUS, Clauses, PrefixRun
from fraclog.prolog.terms import NIL, Term
from fraclog.support.arrays import Ints, distinct, offsets, row_keys, sort_with_order
from fraclog.support.progress import progress

LARGEST_INLINE = 4
"""The most symbols of a subterm that stays in its clause. Few shapes have room for a larger one."""


class Spellings(NamedTuple):
    """Clauses or parts, end to end. Each is its head and then its body in prefix order."""

    labels: Ints
    sizes: Ints
    """For each symbol, how many items follow it as its arguments or its body."""
    starts: Ints
    """Where each clause or part begins."""
    clauses: Ints
    """The number, in source order, of the clause that each is or belongs to."""


class LinkLabels:
    """Labels for new links, which go on from the symbols' codes: each link's, then its part's.

    Args:
        symbols: The table, which already has every other symbol of the clauses.
    """

    def __init__(self, symbols: SymbolTable) -> None:
        self._symbols = symbols
        self._first = self.next_label = symbols.end
        self._items: list[Ints] = []

    def new(self, items: Ints) -> Ints:
        """A link's label for each of `items`, which says how many items that link stands for."""
        labels = self.next_label + 2 * np.arange(len(items))
        self.next_label += 2 * len(items)
        self._items.append(items)
        return labels

    def codes(self, labels: Ints) -> Ints:
        """The code of each of `labels`. A link's or a part's tells nothing of which it is."""
        return self._code_of[labels] if self.next_label > self._first else labels.astype(np.int32)

    def targets(self, labels: Ints, heads: Ints, parts: Ints) -> Ints:
        """For each of `labels` the part that it links to or heads, or -1; empty if there is none.

        Args:
            labels: Any labels.
            heads: The labels of the heads of all the parts.
            parts: What to call each of those parts.
        """
        if not len(parts):
            return parts
        target_of = np.full(self.next_label, -1, dtype=np.int32)
        target_of[heads] = target_of[heads - 1] = parts
        return target_of[labels]

    @cached_property
    def _code_of(self) -> Ints:
        items = np.concatenate(self._items)
        first, size_of = distinct(items)
        links = [StructureSymbol(LINK, None, size) for size in items[first].tolist()]
        code_of = np.arange(self.next_label, dtype=np.int32)
        code_of[self._first :: 2] = self._symbols.intern(links)[size_of]
        code_of[self._first + 1 :: 2] = ANY_PART
        return code_of


def spell_out(clauses: Clauses, symbols: SymbolTable) -> Spellings:
    """All of `clauses`, labelled with their codes in `symbols`, where new ones are entered."""
    runs, run_numbers = [], []
    flattened, term_numbers = [], []
    count = 0
    with progress("laying out", len(clauses.items), "clause") as advance:
        for item in clauses.items:
            if isinstance(item, PrefixRun):
                runs.append(item)
                run_numbers.append(np.arange(count, count + len(item.starts)))
                count += len(item.starts)
            else:
                flattened.append(flatten_clause(item))
                term_numbers.append(count)
                count += 1
            advance()
    found = []
    if runs:
        run = PrefixRun(*_end_to_end(runs))
        codes = _codes_of_run(run, clauses.constants, symbols)
        found.append(Spellings(codes, run.sizes, run.starts, np.concatenate(run_numbers)))
    if flattened:
        found.append(from_symbols(flattened, np.array(term_numbers), symbols))
    return joined(found)


def joined(parts: Sequence[Spellings]) -> Spellings:
    """The spellings of all the `parts`, whose clauses keep their numbers."""
    return Spellings(*_end_to_end(parts), np.concatenate([part.clauses for part in parts]))


def _end_to_end(parts: Sequence[PrefixRun | Spellings]) -> tuple[Ints, Ints, Ints]:
    """The symbols, sizes and starts of all the parts as one."""
    if len(parts) == 1:
        return parts[0][:3]
    before = offsets(np.array([len(part.sizes) for part in parts]))
    starts = [part.starts + shift for part, shift in zip(parts, before, strict=True)]
    symbols = np.concatenate([part[0] for part in parts])
    return symbols, np.concatenate([part.sizes for part in parts]), np.concatenate(starts)


def _codes_of_run(run: PrefixRun, constants: list[Term], symbols: SymbolTable) -> Ints:
    # The list of constants may serve other runs too, so only those in use are entered.
    is_variable = run.symbols == ANONYMOUS
    is_used = np.zeros(len(constants), dtype=bool)
    is_used[run.symbols[(run.sizes == 0) & ~is_variable]] = True
    code_of = np.zeros(len(constants), dtype=np.int32)
    code_of[is_used] = symbols.intern(list(compress(constants, is_used.tolist())))
    codes = code_of.take(run.symbols)

    kinds = np.where(run.sizes > 0, np.int8(FUNCTOR), np.int8(CONSTANT))
    kinds[run.starts] = FACT
    names = run.symbols
    (places,) = is_variable.nonzero()
    if len(places):  # each clause numbers its own from 0
        names = names.copy()
        clause_starts = run.starts[run.starts.searchsorted(places) - 1]
        names[places] = np.arange(len(places)) - places.searchsorted(clause_starts)
        kinds[places] = VAR
    (nodes,) = (kinds != CONSTANT).nonzero()
    columns = [column[nodes] for column in (kinds, names, run.sizes)]
    first, which = distinct(row_keys(columns))
    rows = zip(*(column[first].tolist() for column in columns), strict=True)
    structural = [_structure_symbol(kind, name, size, constants) for kind, name, size in rows]
    codes[nodes] = symbols.intern(structural)[which]
    return codes


def _structure_symbol(kind: int, number: int, size: int, constants: list[Term]) -> StructureSymbol:
    """The symbol for a node of a run. `number` is a variable's own, or else that of a constant."""
    if kind == VAR:
        return StructureSymbol(VAR, number)
    name = constants[number]
    return StructureSymbol(LIST, None, size) if name is NIL else StructureSymbol(kind, name, size)


def from_symbols(flattened: list[list[Symbol]], numbers: Ints, symbols: SymbolTable) -> Spellings:
    """The `flattened` clauses, which have these `numbers`. New symbols are entered in `symbols`."""
    codes = symbols.intern([symbol for spelling in flattened for symbol in spelling])
    lengths = np.fromiter(map(len, flattened), np.int64, len(flattened))
    return from_codes(codes, lengths, numbers, symbols)


def from_codes(codes: Ints, lengths: Ints, numbers: Ints, symbols: SymbolTable) -> Spellings:
    """Clauses with these `lengths` and `numbers`, whose `codes` in `symbols` lie end to end."""
    starts = offsets(lengths)
    sizes = symbols.sizes.array[codes].astype(np.int32)
    # A rule's body is two items, and that of a fact with no arguments is `nil`.
    is_rule = symbols.kinds.array[codes[starts]] == RULE
    sizes[starts] = np.where(is_rule, 2, np.maximum(sizes[starts], 1))
    return Spellings(codes.astype(np.int32), sizes, starts, numbers)


def set_apart_large_subterms(spellings: Spellings, links: LinkLabels) -> Spellings:
    """`spellings`, with each large subterm as a part, and one of the new `links` in its place."""
    labels, sizes, starts, clauses = spellings
    count = len(labels)
    is_functor = sizes > 0
    is_functor[starts] = False
    (functors,) = is_functor.nonzero()
    if not len(functors):
        return spellings
    ends = _subterm_ends(sizes, functors)
    is_large = ends - functors > LARGEST_INLINE
    large, ends = functors[is_large], ends[is_large]
    if not len(large):
        return spellings

    # A symbol's level is the number of large subterms that it lies in. Each part is a stretch of
    # one level, so sorting by level makes it contiguous. Its link stays on the level above.
    opened = np.bincount(large, minlength=count + 1) - np.bincount(ends, minlength=count + 1)
    levels = np.add.accumulate(opened[:count])
    keys = 2 * (levels * count + np.arange(count)) + 1
    head_keys = keys[large] - 1
    link_keys = head_keys - 2 * count
    _, order = sort_with_order(np.concatenate([keys, head_keys, link_keys]))

    ones = np.ones(len(large), dtype=np.int32)
    link_labels = links.new(ones)
    labels = np.concatenate([labels, link_labels + 1, link_labels])[order]
    sizes = np.concatenate([sizes, ones, np.zeros(len(large), np.int32)])[order]
    clause_at = np.full(len(order), -1)  # only heads have one
    clause_at[starts] = clauses
    clause_at[count : count + len(large)] = clauses[starts.searchsorted(large) - 1]
    clause_at = clause_at[order]
    (starts,) = (clause_at >= 0).nonzero()
    return Spellings(labels, sizes, starts, clause_at[starts])


def _subterm_ends(sizes: Ints, functors: Ints) -> Ints:
    """For each functor, the position just after its last argument."""
    # Each symbol supplies one item and asks for its arguments. A subterm ends where the running
    # balance first falls to one less than it was before the functor.
    balance = np.add.accumulate(sizes - 1)
    count = len(sizes)
    keys = balance * count + np.arange(count)
    closing_keys = keys[functors] - sizes[functors].astype(np.int64) * count
    keys.sort()
    ends: Ints = keys[keys.searchsorted(closing_keys)] % count + 1
    return ends
