"""One predicate of the store: the witnesses of its facts, and its decoded rules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter, itemgetter
from threading import RLock
from typing import NamedTuple

import numpy as np

from fraclog.iraam.predicates.block import FactBlock
from fraclog.iraam.predicates.buckets import merged
from fraclog.iraam.predicates.clause_list import ClauseList, by_clause_id
from fraclog.iraam.predicates.entries import MOST_KEPT, ClauseEntry
from fraclog.iraam.predicates.holdings import NO_IDS, Holdings, PackedClauses
from fraclog.iraam.predicates.selection import candidates, select_among
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import StructureSymbol
from fraclog.iraam.witnesses.table import NESTED
from fraclog.prolog.store import Fact, StoredRule
from fraclog.prolog.terms import Term
from fraclog.support.arrays import Ints

_MOST_READ_AT_ONCE = 4
"""A call that matches more asserted facts than this reads each only when it is asked for."""

_NO_CLAUSES = ClauseList()
"""Shared by every predicate that has no such clauses, and so never added to."""

_rule_of = attrgetter("rule")
_id_of_fact = itemgetter(0)


class PredicateState(NamedTuple):
    """A predicate's clauses at one version, to which a transaction can go back."""

    version: int
    blocks: tuple[FactBlock, ...]
    entries: list[ClauseEntry]


class FractalPredicate:
    """Implements `fraclog.prolog.store.Predicate`. Only the store changes one, under its lock.

    Facts that were loaded stand in a block for each load. Asserted facts and rules are entries.

    Args:
        arity: Its number of arguments.
        symbols: The store's symbols.
        lock: The store's lock. Reading an entry needs it, since its trees may be wiped and reused.
    """

    def __init__(self, arity: int, symbols: SymbolTable, lock: RLock) -> None:
        self._arity = arity
        self._symbols = symbols
        self._lock = lock
        self.fact_count = self.rule_count = self.version = 0
        self.last_loss = 0
        """The latest version in which a clause left, or moved to other discs."""
        self._facts: tuple[tuple[FactBlock, ...], ClauseList] = (), _NO_CLAUSES
        """The blocks and the asserted facts, replaced together so that no reader sees a gap."""
        self._rules = _NO_CLAUSES
        self._all_rules: Sequence[StoredRule] | None = ()
        self._nested_entries = 0
        self._coded_until = 0

    @property
    def rules(self) -> Sequence[StoredRule]:
        """All the rules, in order."""
        rules = self._all_rules
        if rules is None:
            with self._lock:
                rules = self._all_rules = tuple(map(_rule_of, self._rules.in_order()))
        return rules

    def rules_for(self, arguments: Sequence[Term], to_run: bool = False) -> Iterable[StoredRule]:
        """As `Predicate.rules_for`, for `arguments` and `to_run`."""
        read = ClauseEntry.guarded_arguments if to_run else ClauseEntry.arguments
        with self._lock:
            entries = self._rules.matching(arguments, self.version, read)
        rules = map(_rule_of, entries)
        return list(rules) if type(entries) is list else rules

    def facts(self, arguments: Sequence[Term], ignored: int = 0) -> Iterable[Fact]:
        """As `Predicate.facts`, for `arguments` of which some may be `ignored`."""
        blocks, asserted = self._facts
        if asserted is _NO_CLAUSES and len(blocks) == 1:
            return blocks[0].facts(arguments, ignored, self.version)
        with self._lock:
            blocks, asserted = self._facts
            found = self._read(asserted.matching(arguments, self.version))
            if not blocks:
                return found
            streams = [found] if found else []
            for block in blocks:
                if found := block.facts(arguments, ignored, self.version):
                    streams.append(found)
        return merged(streams, _id_of_fact)

    def is_flat(self) -> bool:
        """Whether every argument of every fact is a constant."""
        blocks, _ = self._facts
        return not self._nested_entries and all(block.nesting != NESTED for block in blocks)

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        """Answer `count` goals, given their `bound` codes, with the codes that are `wanted`."""
        goals = np.arange(count)
        if any(codes.min(initial=0) < 0 for codes in bound.values()):  # no clause has that constant
            goals = np.flatnonzero(np.array(list(bound.values())).min(axis=0) >= 0)
            bound = {place: codes[goals] for place, codes in bound.items()}
        with self._lock:
            blocks, asserted = self._facts
            found = []
            if asserted.by_id:
                entries = candidates(asserted, self._arity, self.version, self._symbols, bound)
                found.append(select_among(entries, self._symbols, len(goals), bound, wanted))
        found += [block.select(len(goals), bound, wanted) for block in blocks]
        if not found:
            return [NO_IDS] * (len(wanted) + 1)
        goal, clause_ids, *columns = found[0]
        if len(found) > 1:
            goal, clause_ids, *columns = map(np.concatenate, zip(*found, strict=True))
            order = np.lexsort((clause_ids, goal))
            goal, columns = goal[order], [column[order] for column in columns]
        return [goals[goal], *columns]

    def clause_ids(self) -> Ints:
        """The ids of all its clauses, ascending."""
        return self.holdings().clause_ids()

    @property
    def blocks(self) -> tuple[FactBlock, ...]:
        """The facts that were loaded."""
        return self._facts[0]

    def holdings(self) -> Holdings:
        """Where its clauses are."""
        with self._lock:
            return Holdings.of([block.living() for block in self.blocks], self._entries())

    def holdings_after(self, clause_id: int) -> Holdings:
        """Where the clauses are that came last, as far back as their ids are above `clause_id`."""
        with self._lock:
            blocks, asserted = self._facts
            packed = [block.living() for block in blocks if block.clause_ids.item(0) > clause_id]
            entries = asserted.latest(clause_id) + self._rules.latest(clause_id)
        return Holdings.of(packed, entries)

    def code_new_constants(self, next_id: int) -> None:
        """Give codes to the constants of its asserted clauses, given the store's `next_id`.

        Only batches of goals need codes, so an assert itself enters nothing in the symbol table.
        """
        labels = []
        for clauses in self._facts[1], self._rules:
            for entry in reversed(clauses.by_id.values()):  # the newest first
                if abs(entry.clause_id) < self._coded_until:
                    break
                for tree in entry.spares:
                    labels += tree.labels()
        self._symbols.intern([label for label in labels if type(label) is not StructureSymbol])
        self._coded_until = next_id

    def forget_codes(self) -> None:
        """Note that codes have been taken back, so that whatever was made of them is stale."""
        self._coded_until = 0
        self.version += 1

    def add(self, entry: ClauseEntry, arguments: Sequence[Term], first: bool) -> None:
        """Add `entry`, whose head has `arguments`, after the other clauses or else `first`."""
        # Nothing is called between a list's change and the counts', so Ctrl-C cannot part them. The
        # version rises last, so that no other thread takes the old clauses for the new version's.
        if entry.rule is not None:
            if self._rules is _NO_CLAUSES:
                self._rules = ClauseList()
            self._rules.add(entry, arguments, first)
            self._all_rules = None
            self.rule_count += 1
        else:
            blocks, asserted = self._facts
            if asserted is _NO_CLAUSES:
                asserted = ClauseList()
                self._facts = blocks, asserted
            asserted.add(entry, arguments, first)
            self.fact_count += 1
            self._nested_entries += not entry.is_flat
        self.version += 1

    def erase_entry(self, clause_id: int) -> ClauseEntry | None:
        """Remove and return the asserted fact or the rule `clause_id`, if there is one."""
        _, asserted = self._facts
        entry = asserted.by_id.get(clause_id) or self._rules.by_id.get(clause_id)
        if entry is None:
            return None
        if entry.rule is None:
            asserted.erase(entry, self.version + 1)
            self.fact_count -= 1
            self._nested_entries -= not entry.is_flat
        else:
            self._rules.erase(entry, self.version + 1)
            self._all_rules = None
            self.rule_count -= 1
        self.last_loss = self.version = self.version + 1
        return entry

    def erase_packed_fact(self, clause_id: int) -> bool:
        """Remove the loaded fact `clause_id`. False if there is none."""
        blocks, asserted = self._facts
        for block in blocks:
            if block.erase(clause_id, self.version + 1):
                self.fact_count -= 1
                self.last_loss = self.version = self.version + 1
                if block.dead > len(block):
                    others = [other for other in blocks if other is not block]
                    self._facts = (*others, *self._blocks_of([block.living()])), asserted
                return True
        return False

    def exchange(
        self, gone: Ints, facts: Sequence[PackedClauses] = (), rules: Sequence[ClauseEntry] = ()
    ) -> list[ClauseEntry]:
        """Remove some clauses and add others, in bulk. Calls that are open see neither change.

        Args:
            gone: The ids of the clauses to remove.
            facts: The facts to add. They and the rules may have ids that are in `gone`.
            rules: The rules to add.

        Returns:
            The entries that were removed.
        """
        blocks, asserted = self._facts
        if not len(gone) and (not rules or self._may_append(rules)):
            self._hold((*blocks, *self._blocks_of(facts)), asserted, self._rules)
            for entry in rules:
                self.add(entry, entry.arguments(), first=False)
            return []
        kept_blocks: list[FactBlock] = []
        for block in blocks:
            table, clause_ids, trees = block.living()
            stays = ~np.isin(clause_ids, gone, assume_unique=True)
            rest = PackedClauses(table, clause_ids[stays], trees[stays])
            kept_blocks += [block] if stays.all() else self._blocks_of([rest])
        entries = self._entries()
        gone_ids = set(gone.tolist()) if entries else set()
        kept = [entry for entry in entries if entry.clause_id not in gone_ids]
        self.replace((*kept_blocks, *self._blocks_of(facts)), [*kept, *rules])
        return [entry for entry in entries if entry.clause_id in gone_ids]

    def _may_append(self, rules: Sequence[ClauseEntry]) -> bool:
        """Whether they go last, and are too few to be worth filing all the rules anew."""
        return len(rules) < self.rule_count and rules[0].clause_id > max(self._rules.by_id)

    def state(self) -> PredicateState:
        """Its clauses as they are now."""
        return PredicateState(self.version, self.blocks, self._entries())

    def blocks_at(self, state: PredicateState) -> tuple[FactBlock, ...]:
        """The blocks of `state`, with the facts that have died since then alive again."""
        return tuple(self._blocks_of([block.living(state.version) for block in state.blocks]))

    def replace(self, blocks: tuple[FactBlock, ...], entries: Iterable[ClauseEntry]) -> None:
        """Have just these `blocks` and `entries`."""
        in_order = sorted(entries, key=by_clause_id)
        facts = [entry for entry in in_order if entry.rule is None]
        rules = [entry for entry in in_order if entry.rule is not None]
        self._nested_entries = sum(not entry.is_flat for entry in facts)
        self._coded_until = 0
        self.last_loss = self.version + 1
        self._hold(
            blocks,
            ClauseList(facts) if facts else _NO_CLAUSES,
            ClauseList(rules) if rules else _NO_CLAUSES,
        )

    def _hold(self, blocks: tuple[FactBlock, ...], asserted: ClauseList, rules: ClauseList) -> None:
        counts = sum(map(len, blocks)) + len(asserted.by_id), len(rules.by_id)
        self._facts, self._rules, self._all_rules = (blocks, asserted), rules, None
        self.fact_count, self.rule_count = counts
        self.version += 1

    def _blocks_of(self, facts: Iterable[PackedClauses]) -> list[FactBlock]:
        return [
            FactBlock(table, self._arity, ids, trees) for table, ids, trees in facts if len(ids)
        ]

    def _entries(self) -> list[ClauseEntry]:
        return self._facts[1].in_order() + self._rules.in_order()

    def _read(self, entries: Iterable[ClauseEntry]) -> Iterable[Fact]:
        if type(entries) is not list or len(entries) > _MOST_READ_AT_ONCE:
            return self._read_lazily(entries)
        facts = []
        for entry in entries:
            facts.append(entry.kept or self._decode(entry))
        return facts

    def _read_lazily(self, entries: Iterable[ClauseEntry]) -> Iterator[Fact]:
        for entry in entries:
            if entry.kept:
                yield entry.kept
                continue
            with self._lock:
                fact = self._decode(entry)
            yield fact

    def _decode(self, entry: ClauseEntry) -> Fact:
        if not self._arity:
            return entry.clause_id, ()
        is_small = self.fact_count <= MOST_KEPT
        return entry.clause_id, entry.kept_arguments() if is_small else entry.arguments()
