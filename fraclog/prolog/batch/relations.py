"""The relations that Datalog derives: sets of rows of codes, each row packed into one integer."""

from collections.abc import Mapping, Sequence

import numpy as np

from fraclog.prolog.batch.joins import BATCH
from fraclog.prolog.store import Store
from fraclog.prolog.terms import Term
from fraclog.prolog.terms.order import sort_key
from fraclog.support.arrays import Ints, join_rows, run_starts

_ROW_BITS = 62
"""What an int64 holds while it stays positive, with a bit to spare."""


class UnsuitedError(Exception):
    """The resolver will do this better: the rounds find too little, or the rows are too wide."""


class PackedRows:
    """Rows of `arity` codes, in some runs of integers. The first code has the highest bits."""

    def __init__(self, arity: int = 0, runs: Sequence[Ints] = ()) -> None:
        self.arity = arity
        self.runs = list(runs)

    @property
    def size(self) -> int:
        """The number of rows."""
        return sum(map(len, self.runs))

    @property
    def bits(self) -> int:
        """The width of one code."""
        return _ROW_BITS // max(self.arity, 1)

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        """As `Predicate.select`."""
        packed = _end_to_end(self.runs)
        if not len(packed):
            return [packed] * (len(wanted) + 1)
        held = [self.column(packed, place) for place in bound]
        goals, rows = join_rows(count, list(bound.values()), len(packed), held)
        matches = packed[rows]
        return [goals, *(self.column(matches, place) for place in wanted)]

    def recoded(self, packed: Ints, new_codes: Ints) -> Ints:
        """Some rows, with each code replaced by its entry in `new_codes`."""
        result = np.zeros_like(packed)
        for place in range(self.arity):
            result <<= self.bits
            result |= new_codes[self.column(packed, place)]
        return result

    def column(self, packed: Ints, place: int) -> Ints:
        """The code at one place in each of some rows."""
        shift = self.bits * (self.arity - 1 - place)
        return (packed >> shift) & ((1 << self.bits) - 1)


class DerivedRelation(PackedRows):
    """A growing set of rows.

    Each run is sorted and more than twice as long as the next, so there are few runs to search,
    and a row is merged into a longer run only a logarithmic number of times.
    """

    def __init__(self) -> None:
        super().__init__()
        self._added: list[Ints] = []

    def add(self, count: int, columns: Sequence[Ints]) -> None:
        """Add those of some rows that are new.

        Args:
            count: The number of rows.
            columns: Their codes, argument by argument.

        Raises:
            UnsuitedError: A code is too large for a row of this arity.
        """
        self.arity = len(columns)
        packed = np.zeros(count, dtype=np.int64)
        for column in columns:
            if column.max(initial=0) >> self.bits:
                raise UnsuitedError
            packed = (packed << self.bits) | column
        packed.sort()
        # A constant that no clause has is coded -1, which makes its whole row negative.
        packed = packed[run_starts(packed) & (packed >= 0)]
        for run in self.runs:
            nearest = np.searchsorted(run, packed).clip(max=len(run) - 1)
            packed = packed[run[nearest] != packed]
        if len(packed):
            self._added.append(packed)
            while self.runs and len(self.runs[-1]) <= 2 * len(packed):
                packed = np.sort(np.concatenate([self.runs.pop(), packed]))
            self.runs.append(packed)

    def take_recent(self) -> list[PackedRows]:
        """What was added since this was last called, in pieces that bound the memory of a join."""
        added = _end_to_end(self._added)
        self._added = []
        piece = 2 * BATCH
        return [
            PackedRows(self.arity, [added[start : start + piece]])
            for start in range(0, len(added), piece)
        ]


def in_standard_order(relation: PackedRows, store: Store) -> PackedRows:
    """The same rows in the order in which the resolver's own tables give their answers."""
    packed = _end_to_end(relation.runs)
    places = range(relation.arity)
    largest = max((relation.column(packed, place).max(initial=-1) for place in places), default=-1)
    is_used = np.zeros(largest + 1, bool)
    for place in places:
        is_used[relation.column(packed, place)] = True
    codes = np.flatnonzero(is_used)
    code_of_rank = codes[_sorting(store.constants(codes))]
    rank_of_code = np.zeros(len(is_used), np.int64)
    rank_of_code[code_of_rank] = np.arange(len(codes))
    # No rank is larger than the largest code, so a row of ranks packs as a row of codes does.
    ranked = np.sort(relation.recoded(packed, rank_of_code))
    return PackedRows(relation.arity, [relation.recoded(ranked, code_of_rank)])


def _sorting(constants: list[Term]) -> list[int]:
    """The places of some constants, in their standard order."""
    is_uniform = set(map(type, constants)) in ({str}, {int})
    keys = constants if is_uniform else list(map(sort_key, constants))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _end_to_end(runs: Sequence[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *runs])
