"""One predicate of the store: its decoded rules, and the witnesses of its facts."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter, itemgetter
from threading import RLock
from typing import Any

import numpy as np

from fraclog.iraam.store.block import FactBlock, read_fact
from fraclog.iraam.witnesses.table import NESTED, WitnessTable
from fraclog.prolog.store import Fact, StoredRule
from fraclog.prolog.terms import Term
from fraclog.support.arrays import Bools, Ints, row_keys, sort_with_order

TAIL = 8
"""The most facts that are left unindexed, to be read in full by every call."""


class FractalPredicate:
    """Facts stand in a few blocks whose sizes fall off geometrically, and a short tail of new ones.

    So an assert costs a logarithm on average, and a look-up probes a logarithm of blocks.
    """

    def __init__(self, witnesses: WitnessTable, arity: int, lock: RLock) -> None:
        self._witnesses, self._arity, self._lock = witnesses, arity, lock
        self.rules: Sequence[StoredRule] = ()
        self.fact_count = self.version = 0
        self._facts: tuple[tuple[FactBlock, ...], dict[int, None]] = (), {}
        """The blocks and the tail, which are replaced together so that no reader sees a gap."""

    def facts(self, arguments: Sequence[Term]) -> Iterable[Fact]:
        blocks, tail = self._facts
        if len(blocks) == 1 and not tail:
            return blocks[0].facts(arguments, self.version)
        if len(tail) > TAIL:
            self._fold()
            blocks, tail = self._facts
        short, long = (
            [read_fact(self._witnesses, self._arity, clause_id) for clause_id in list(tail)],
            [],
        )
        for block in blocks:
            if isinstance(found := block.facts(arguments, self.version), list):
                short += found
            else:
                long.append(found)
        short.sort(key=itemgetter(0))
        return heapq.merge(short, *long, key=itemgetter(0)) if long else short

    @property
    def rule_count(self) -> int:
        """The number of rules."""
        return len(self.rules)

    def rules_for(self, arguments: Sequence[Term]) -> Iterable[StoredRule]:
        """In order, the rules whose heads may unify with `arguments`."""
        return list(self.rules)

    def is_flat(self) -> bool:
        if len(self._facts[1]) > TAIL:
            self._fold()
        blocks, tail = self._facts
        loose = self._witnesses.nesting.array[[abs(clause_id) for clause_id in list(tail)]]
        return NESTED not in [*(block.nesting for block in blocks), loose.max(initial=0)]

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        self._fold()
        goals = np.arange(count)
        if any(codes.min(initial=0) < 0 for codes in bound.values()):
            goals = np.flatnonzero(np.array(list(bound.values())).min(axis=0) >= 0)
            bound = {place: codes[goals] for place, codes in bound.items()}
        found = [block.select(len(goals), bound, wanted) for block in self._facts[0]]
        if not found:
            return [np.zeros(0, dtype=np.int64)] * (len(wanted) + 1)
        columns = found[0]
        if len(found) > 1:
            columns = [np.concatenate(parts) for parts in zip(*found, strict=True)]
            _, order = sort_with_order(
                row_keys([columns[0], columns[1] + self._witnesses.next_tree])
            )
            columns = [column[order] for column in columns]
        return [goals[columns[0]], *columns[2:]]

    def clause_ids(self) -> Ints:
        """The clause_ids of all its clauses."""
        blocks, tail = self._facts
        few = np.array([*tail, *(rule.clause_id for rule in self.rules)], dtype=np.int64)
        return np.sort(np.concatenate([few, *(block.living for block in blocks)]))

    def state(self) -> tuple[Any, ...]:
        return self.rules, self.fact_count, self._facts

    def restore(self, state: tuple[Any, ...]) -> None:
        """Undo the bulk changes made since `state` was taken."""
        self.version += 1
        self.rules, self.fact_count, self._facts = state

    def add_fact(self, clause_id: int) -> None:
        self.version += 1
        self.fact_count += 1
        self._facts[1][clause_id] = None

    def add_facts(self, clause_ids: Ints) -> None:
        self.version += 1
        self._absorb(clause_ids, self._facts[1])
        self.fact_count += len(clause_ids)

    def add_rules(self, rules: Iterable[StoredRule]) -> None:
        self.version += 1
        self.rules = tuple(sorted([*self.rules, *rules], key=attrgetter("clause_id")))

    def erase(self, clause_id: int) -> bool:
        self.version += 1
        blocks, tail = self._facts
        if clause_id in tail:
            del tail[clause_id]
            self.fact_count -= 1
            return True
        for block in blocks:
            if block.erase(clause_id, self.version):
                self.fact_count -= 1  # before any call, at which Ctrl-C could strike
                self._tidy(block)
                return True
        rules, self.rules = (
            self.rules,
            tuple(rule for rule in self.rules if rule.clause_id != clause_id),
        )
        return len(self.rules) < len(rules)

    def keep(self, wanted: Callable[[Ints], Bools]) -> None:
        """Keep the clauses whose clause_ids are `wanted`, and drop every index."""
        self.version += 1
        self._fold()
        self._rebuild(lambda block: block.living[wanted(block.living)])
        self.fact_count = sum(map(len, self._facts[0]))
        kept = wanted(np.array([rule.clause_id for rule in self.rules], dtype=np.int64))
        self.rules = tuple(rule for rule, stays in zip(self.rules, kept, strict=True) if stays)

    def _tidy(self, block: FactBlock) -> None:
        if block.dead > len(block):
            self._rebuild(lambda other: other.living if other is block else None)
        else:
            block.skip_dead()

    def _rebuild(self, change: Callable[[FactBlock], Ints | None]) -> None:
        blocks = []
        for block in self._facts[0]:
            if (clause_ids := change(block)) is None:
                blocks.append(block)
            elif len(clause_ids):
                blocks.append(FactBlock(self._witnesses, self._arity, clause_ids))
        self._facts = tuple(blocks), self._facts[1]

    def _fold(self) -> None:
        with self._lock:
            if tail := self._facts[1]:
                self._absorb(np.sort(np.fromiter(tail, np.int64, len(tail))), {})

    def _absorb(self, clause_ids: Ints, tail: dict[int, None]) -> None:
        blocks = list(self._facts[0])
        while blocks and len(blocks[-1]) <= 3 * len(clause_ids):
            clause_ids = np.sort(np.concatenate([blocks.pop().living, clause_ids]))
        self._facts = (*blocks, FactBlock(self._witnesses, self._arity, clause_ids)), tail
