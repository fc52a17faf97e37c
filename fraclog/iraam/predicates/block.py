"""The facts that one load gave one predicate, and how goals find them."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from fraclog.iraam.predicates.argument_index import FEW, ArgumentIndex
from fraclog.iraam.predicates.entries import ALIVE, MOST_KEPT, DecodedFact
from fraclog.iraam.predicates.hashed_rows import RowHashes
from fraclog.iraam.predicates.holdings import PackedClauses
from fraclog.iraam.predicates.readers import FactReader, fact_reader
from fraclog.iraam.trees import unflatten
from fraclog.iraam.witnesses.arguments import argument_leaves
from fraclog.iraam.witnesses.table import (
    DIRECT,
    FEWEST_FOR_NUMPY,
    NESTED,
    READS_BEFORE_COMPILING,
    WitnessTable,
)
from fraclog.prolog.store import Fact
from fraclog.prolog.terms import Ref, Term
from fraclog.support.arrays import CHUNK, Ints, distinct, join_rows

UNINDEXED_READS = 48
"""Facts that are read in full before an index, which costs about as much to build, is made."""

SHORT = 16
"""The most facts that a call reads before it is asked for them."""

_MOST_QUICKLY_READ = 128
"""Numpy reads more facts than this sooner than a `FactReader` does."""

RowNumbers = Sequence[int] | Ints

_Probe = tuple[ArgumentIndex, int, range, int, Term]
"""An index, the two results of its `probe`, and the position and value of the argument."""


class FactBlock:
    """Facts in order. None is ever added, and one that is erased is only stamped as dead.

    Args:
        table: The table that their trees are in.
        arity: How many arguments each has.
        clause_ids: Their ids, ascending. A fact's *row* is its position here.
        trees: Their trees.
    """

    def __init__(self, table: WitnessTable, arity: int, clause_ids: Ints, trees: Ints) -> None:
        self.table = table
        self.arity = arity
        self.clause_ids = clause_ids
        self.trees = trees
        self.nesting: int = table.nesting[trees].max().item()
        self.died: Ints | None = None
        """The version of the predicate that took each fact away. Open calls still see it."""
        self.dead = 0
        self._unindexed_reads = 0
        self._single_reads = 0
        self._decoded: dict[int, DecodedFact] = {}
        self._indexes: dict[int, ArgumentIndex] = {}
        self._readers: dict[int, FactReader] = {}
        """By the arguments that they leave undecoded, with a bit for each."""
        self._crowds: dict[Hashable, tuple[RowNumbers, int]] = {}
        """The rows of each key that has many, and how many facts were dead at its last sifting."""
        self._hashes = RowHashes(len(trees), is_flat=self.nesting != NESTED)

    def __len__(self) -> int:
        return len(self.clause_ids) - self.dead

    def living(self, version: int = ALIVE - 1) -> PackedClauses:
        """The facts that were alive at `version`, or by default are now."""
        if self.died is None:
            return PackedClauses(self.table, self.clause_ids, self.trees)
        is_alive = self.died > version
        return PackedClauses(self.table, self.clause_ids[is_alive], self.trees[is_alive])

    def erase(self, clause_id: int, version: int) -> bool:
        """Hide the fact `clause_id` from calls at `version` or later. False if it is not here."""
        row = bisect_left(self.clause_ids.data, clause_id)
        if row == len(self.clause_ids) or self.clause_ids.item(row) != clause_id:
            return False
        if self.died is None:
            self.died = np.full(len(self.clause_ids), ALIVE)
        if self.died.item(row) != ALIVE:
            return False
        self.died[row] = version
        self.dead += 1
        return True

    def facts(self, arguments: Sequence[Term], ignored: int, version: int) -> Iterable[Fact]:
        """As `Predicate.facts` for `arguments` and `ignored`, among those alive at `version`."""
        fewest = len(self.trees)
        if self._unindexed_reads + fewest <= UNINDEXED_READS:
            self._unindexed_reads += fewest
            return self._read(range(fewest), version)
        rarest, bound, place = None, 0, -1
        for term in arguments:  # on so few items, enumerate costs as much as the loop
            place += 1
            if term is None:
                continue
            while type(term) is Ref:
                term = term.value
            if term is not None:
                bound += 1
                index = self._indexes.get(place) or self._index(place)
                count, stretches = index.probe(term)
                if not count:
                    return []
                if count < fewest:
                    fewest, rarest = count, (index, count, stretches, place, term)
                    if count <= FEW:
                        break
        if rarest is None or (bound > 1 and fewest > FEW):
            return self._read(self._rows_for(arguments, rarest, version), version, ignored)
        # The leaf at `place` is found in a disc of `term`, so it need not be decoded.
        index, _, stretches, place, term = rarest
        ignored |= 1 << place
        if fewest > SHORT:
            return self._read(self._rows_for(arguments, rarest, version), version, ignored, term)
        rows = index.few_rows(stretches)
        if fewest <= FEW or ignored not in self._readers:
            return self._read_few(rows, version, ignored, term)
        return self._first_two_first(rows, version, ignored, term)

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        """As `Predicate.select` for `count`, `bound` and `wanted`, with the facts' ids second."""
        if not bound:
            _, clause_ids, trees = self.living()
            goal, row = join_rows(count, [], len(trees), [])
            return [goal, clause_ids[row], *(codes[row] for codes in self._codes(trees, wanted))]
        # One argument is looked up by geometry, once for each distinct key.
        keys = {place: distinct(codes) for place, codes in bound.items()}
        place = self._rarest_place({p: bound[p][first] for p, (first, _) in keys.items()})
        first, key_of_goal = keys[place]
        key_of_row, rows = self._index(place).matches(bound[place][first])
        if self.died is not None:
            is_alive = self.died[rows] == ALIVE
            key_of_row, rows = key_of_row[is_alive], rows[is_alive]
        in_order, _ = distinct(rows)
        key_of_row, rows = key_of_row[in_order], rows[in_order]
        # The other bound arguments are decoded, and joined on.
        others = [other for other in bound if other != place]
        columns = self._codes(self.trees[rows], [*others, *wanted])
        asked = [key_of_goal, *(bound[other] for other in others)]
        held = [key_of_row, *columns[: len(others)]]
        goal, row = join_rows(count, asked, len(rows), held)
        clause_ids = self.clause_ids[rows]
        return [goal, clause_ids[row], *(codes[row] for codes in columns[len(others) :])]

    def _index(self, place: int) -> ArgumentIndex:
        if place not in self._indexes:
            (leaves,) = argument_leaves(self.table, self.trees, self.arity, [place])
            self._indexes[place] = ArgumentIndex(self.table, leaves)
        return self._indexes[place]

    def _reader(self, ignored: int) -> FactReader | None:
        """The quick reader for all but some arguments, if the facts can have and repay one."""
        if self.nesting != DIRECT or self._single_reads < READS_BEFORE_COMPILING:
            return None
        reader = fact_reader(self.table, self.trees, self.clause_ids, self._places_but(ignored))
        return self._readers.setdefault(ignored, reader)

    def _places_but(self, ignored: int) -> list[int]:
        return [place for place in range(self.arity) if not ignored >> place & 1]

    def _rarest_place(self, codes: Mapping[int, Ints]) -> int:
        """The bound argument that leaves the fewest facts to read."""
        if len(codes) == 1:
            return next(iter(codes))
        counts = {}
        for place in codes:
            counts[place] = self._index(place).count(codes[place])
            if counts[place] <= FEW * len(codes[place]):
                break
        return min(counts, key=counts.__getitem__)

    def _rows_for(
        self, arguments: Sequence[Term], rarest: _Probe | None, version: int
    ) -> RowNumbers:
        """The rows for a goal whose `rarest` symbol, if it has one, is in more than a few facts."""
        if len(self.trees) <= SHORT:
            return range(len(self.trees))
        count = len(self.trees)
        key: Hashable = None
        find: Callable[[], RowNumbers] = partial(range, count)
        if rarest is not None:
            index, count, stretches, place, _ = rarest
            key, find = (place, stretches), partial(index.many_rows, stretches)
        # Symbols that are each common, as in a list of digits, may be rare together.
        if hashed := self._hashes.runs(arguments, count, partial(self._arguments, self.trees)):
            name, runs = hashed
            hashed_count = sum(map(len, runs))
            if hashed_count <= SHORT:
                return sorted(row for run in runs for row in run.tolist())
            if hashed_count < count:
                key, find = name, partial(_merged, runs)

        if rarest is not None and count <= SHORT:
            return index.few_rows(stretches)
        rows, dead_then = self._crowds.get(key) or (find(), 0)
        # A predicate that is used as a queue must not be searched through its dead. Those in front
        # are dropped at once, and the others when that costs less than passing over them would.
        if self.died is not None:
            if (self.dead - dead_then) ** 2 > 16 * len(rows):
                rows, dead_then = self._alive(rows, version), self.dead
            first = 0
            while first < len(rows) and self.died[rows[first]] <= version:
                first += 1
            rows = rows[first:]
        self._crowds[key] = rows, dead_then
        return rows

    def _read_few(
        self, rows: RowNumbers, version: int, ignored: int = 0, known: Term = None
    ) -> list[Fact]:
        if self.died is not None:
            rows = [row for row in rows if self.died[row] > version]
        if read := self._readers.get(ignored) or self._reader(ignored):
            return read(rows, known)
        return [(self.clause_ids.item(row), self._read_one(row)) for row in rows]

    def _first_two_first(
        self, rows: list[int], version: int, ignored: int, known: Term
    ) -> Iterator[Fact]:
        """The facts in two goes. A call that wants just one, as before a cut, looks at only two."""
        yield from self._read_few(rows[:2], version, ignored, known)
        yield from self._read_few(rows[2:], version, ignored, known)

    def _read_one(self, row: int) -> Sequence[Term]:
        if not self.arity:
            return ()
        if row in self._decoded:
            return self._decoded[row].arguments()
        symbols = self.table.read(self.trees.item(row))
        self._single_reads += 1
        # A small block that has been read through twice over is being called again and again.
        if len(self.trees) <= MOST_KEPT and self._single_reads > 2 * len(self.trees):
            self._decoded[row] = DecodedFact(symbols)
        return unflatten(symbols)

    def _read(
        self, rows: RowNumbers, version: int, ignored: int = 0, known: Term = None
    ) -> Iterable[Fact]:
        """The facts at `rows`. They may have `known` for each argument with a bit in `ignored`."""
        if len(rows) > SHORT:
            return chain.from_iterable(self._in_chunks(rows, version, ignored, known))
        return self._read_few(rows, version, ignored, known)

    def _in_chunks(
        self, rows: RowNumbers, version: int, ignored: int, known: Term
    ) -> Iterator[Iterable[Fact]]:
        """The facts in chunks that grow, so that the first of a million comes at once."""
        start, size = 0, 2
        while start < len(rows):
            alive = self._alive(rows[start : start + size], version)
            start, size = start + size, min(8 * size, CHUNK)
            is_small = len(alive) <= _MOST_QUICKLY_READ
            if is_small and (read := self._readers.get(ignored) or self._reader(ignored)):
                yield read(alive.tolist(), known)
            elif len(alive) <= SHORT:
                yield from (self._read_few([row], version) for row in alive.tolist())
            else:
                found = self._arguments(self.trees[alive], ignored, known)
                yield zip(self.clause_ids[alive].tolist(), found, strict=True)

    def _alive(self, rows: RowNumbers, version: int) -> Ints:
        numbers = np.arange(rows.start, rows.stop) if type(rows) is range else np.asarray(rows)
        return numbers if self.died is None else numbers[self.died[numbers] > version]

    def _arguments(
        self, trees: Ints, ignored: int = 0, known: Term = None
    ) -> Iterator[Sequence[Term]]:
        if not self.arity:
            return iter([()] * len(trees))
        if self.nesting == NESTED or len(trees) < FEWEST_FOR_NUMPY:
            return map(unflatten, self.table.read_all(trees))
        values, places = self.table.symbols.values.array, self._places_but(ignored)
        columns = [[known] * len(trees)] * self.arity
        for place, codes in zip(places, self._codes(trees, places), strict=True):
            columns[place] = values[codes].tolist()
        return zip(*columns, strict=True)

    def _codes(self, trees: Ints, places: Sequence[int]) -> list[Ints]:
        found = argument_leaves(self.table, trees, self.arity, places) if places else []
        return [self.table.labels[leaves.discs] for leaves in found]


def _merged(runs: list[Ints]) -> Ints:
    return np.sort(np.concatenate(runs))
