"""A fixed set of one predicate's facts, with its indexes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from fraclog.iraam.store.index import FEW, ArgumentIndex
from fraclog.iraam.trees import unflatten
from fraclog.iraam.witnesses.table import DIRECT, NESTED, WitnessTable
from fraclog.prolog.store import Fact
from fraclog.prolog.terms import Ref, Term
from fraclog.support.arrays import CHUNK, Ints, distinct, join_rows

ALIVE = np.iinfo(np.int64).max

UNINDEXED_READS = 48
"""Facts that are read in full before an index, which costs about as much to build, is made."""

SHORT = 16
"""The most facts that a call reads before it is asked for them."""

RowNumbers = Sequence[int] | Ints


class FactBlock:
    """Facts by their ids, ascending. A fact's tree is the absolute value of its id."""

    __slots__ = (
        "_indexes",
        "_readers",
        "_reads",
        "arity",
        "clause_ids",
        "dead",
        "died",
        "first",
        "nesting",
        "witnesses",
    )

    def __init__(self, witnesses: WitnessTable, arity: int, clause_ids: Ints) -> None:
        self.witnesses, self.arity, self.clause_ids = witnesses, arity, clause_ids
        self.nesting: int = witnesses.nesting.array[np.abs(clause_ids)].max().item()
        self.died: Ints | None = None
        """The version of the predicate that took each fact away. Open queries still see it."""
        self.dead = self.first = self._reads = 0
        self._indexes: dict[int, ArgumentIndex] = {}
        self._readers: dict[int, Callable[[int, Term], list[Term]]] = {}

    def __len__(self) -> int:
        return len(self.clause_ids) - self.dead

    @property
    def living(self) -> Ints:
        return self.clause_ids if self.died is None else self.clause_ids[self.died == ALIVE]

    def erase(self, clause_id: int, version: int) -> bool:
        row = int(self.clause_ids.searchsorted(clause_id))
        if row == len(self.clause_ids) or self.clause_ids[row] != clause_id:
            return False
        if self.died is None:
            self.died = np.full(len(self.clause_ids), ALIVE)
        if self.died[row] != ALIVE:
            return False
        self.died[row] = version
        self.dead += 1
        return True

    def skip_dead(self) -> None:
        """A predicate that is used as a queue or a stack must not be scanned from a dead start."""
        assert self.died is not None
        while self.first < len(self.clause_ids) and self.died[self.first] != ALIVE:
            self.first += 1

    def index(self, place: int) -> ArgumentIndex:
        if place not in self._indexes:
            (leaves,) = self.witnesses.arguments(np.abs(self.clause_ids), self.arity, [place])
            self._indexes[place] = ArgumentIndex(self.witnesses, leaves)
        return self._indexes[place]

    def facts(self, arguments: Sequence[Term], version: int) -> Iterable[Fact]:
        """The facts alive at `version` that may unify with `arguments`, by their rarest symbol."""
        total = fewest = len(self.clause_ids)
        rows: RowNumbers = range(self.first, total)
        if self._reads + total <= UNINDEXED_READS:
            self._reads += total
            return self._read_few(rows, version)
        best = None
        for place, term in enumerate(arguments):
            while type(term) is Ref:
                term = term.value
            if term is not None:
                index = self._indexes.get(place) or self.index(place)
                count, discs = index.probe(term)
                if not count:
                    return []
                if count < fewest:
                    fewest, best = count, (index, discs, place, term)
                    if count <= FEW:
                        break
        if best:
            index, discs, place, term = best
            rows = index.rows(fewest, discs)
            if self.nesting == DIRECT and fewest <= SHORT:
                return self._read_others(rows, version, place, term)
        return self._read_few(rows, version) if len(rows) <= SHORT else self._read(rows, version)

    def _read_others(self, rows: RowNumbers, version: int, place: int, known: Term) -> list[Fact]:
        """Facts whose leaf at `place` has just been found in a disc of the constant `known`."""
        if (read := self._readers.get(place)) is None:
            read = self._readers[place] = self.witnesses.fact_reader(np.abs(self.clause_ids), place)
        clause_ids, died = self.clause_ids.data, self.died
        facts: list[Fact] = []
        for row in rows:
            if died is None or died[row] > version:
                facts.append((clause_id := clause_ids[row], read(abs(clause_id), known)))
        return facts

    def _read_few(self, rows: RowNumbers, version: int) -> list[Fact]:
        living = rows if self.died is None else [row for row in rows if self.died[row] > version]
        return [read_fact(self.witnesses, self.arity, self.clause_ids.item(row)) for row in living]

    def _read(self, rows: RowNumbers, version: int) -> Iterator[Fact]:
        """The facts in growing chunks, so that the first of a million comes at once."""
        for start in range(0, SHORT, 2):
            yield from self._read_few(rows[start : start + 2], version)
        start, size = SHORT, 64
        while len(chunk := rows[start : start + size]):
            start, size = start + size, min(4 * size, CHUNK)
            taken = np.arange(chunk.start, chunk.stop) if type(chunk) is range else np.array(chunk)
            clause_ids = self.clause_ids[
                taken if self.died is None else taken[self.died[taken] > version]
            ]
            yield from zip(clause_ids.tolist(), self._arguments(np.abs(clause_ids)), strict=False)

    def _arguments(self, trees: Ints) -> Iterator[Sequence[Term]]:
        if not self.arity:
            return iter([()] * len(trees))
        if self.nesting == NESTED or len(trees) < 32:
            return map(unflatten, self.witnesses.read_all(trees))
        values = self.witnesses.symbols.values.array
        return zip(
            *(values[c].tolist() for c in self._codes(trees, range(self.arity))), strict=True
        )

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        """For flat facts, each answer's goal, its fact's id, and its wanted arguments' codes."""
        if not bound:
            clause_ids = self.living
            goal, row = join_rows(count, [], len(clause_ids), [])
            return [
                goal,
                clause_ids[row],
                *(c[row] for c in self._codes(np.abs(clause_ids), wanted)),
            ]
        keys = {place: distinct(codes) for place, codes in bound.items()}
        key = self._best_key({place: bound[place][keys[place][0]] for place in bound})
        first, key_of_goal = keys[key]
        key_of_row, rows = self.index(key).matches(bound[key][first])
        if self.died is not None:
            key_of_row, rows = (part[self.died[rows] == ALIVE] for part in (key_of_row, rows))
        in_order = distinct(rows)[0]
        key_of_row, clause_ids = key_of_row[in_order], self.clause_ids[rows[in_order]]
        others = [place for place in bound if place != key]
        columns = self._codes(np.abs(clause_ids), [*others, *wanted])
        asked, held = (
            [key_of_goal, *(bound[p] for p in others)],
            [key_of_row, *columns[: len(others)]],
        )
        goal, row = join_rows(count, asked, len(clause_ids), held)
        return [goal, clause_ids[row], *(column[row] for column in columns[len(others) :])]

    def _best_key(self, codes: Mapping[int, Ints]) -> int:
        """The bound argument that leaves the fewest facts to read."""
        counts: dict[int, int] = {}
        for place in codes if len(codes) > 1 else ():
            counts[place] = self.index(place).count(codes[place])
            if counts[place] <= FEW * len(codes[place]):
                break
        return min(counts or codes, key=lambda place: counts.get(place, 0))

    def _codes(self, trees: Ints, places: Sequence[int]) -> list[Ints]:
        found = self.witnesses.arguments(trees, self.arity, places) if places else []
        return [self.witnesses.labels.array[leaves.discs] for leaves in found]


def read_fact(witnesses: WitnessTable, arity: int, clause_id: int) -> Fact:
    return clause_id, unflatten(witnesses.read(abs(clause_id))) if arity else ()
