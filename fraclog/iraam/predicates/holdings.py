"""Some of a store's clauses, by where their trees are."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from fraclog.iraam.pack.spelling import Spellings, from_codes, from_symbols, joined
from fraclog.iraam.predicates.entries import ClauseEntry
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.trees import clause_of, unflatten
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.terms import Term
from fraclog.support.arrays import Ints, chunks

NO_IDS: Ints = np.zeros(0, dtype=np.int64)


class PackedClauses(NamedTuple):
    """Clauses of one table: their ids, ascending, and their trees."""

    table: WitnessTable
    clause_ids: Ints
    trees: Ints


class Holdings(NamedTuple):
    """Clauses that were packed, and clauses that are written on spare trees."""

    packed: list[PackedClauses]
    asserted: list[ClauseEntry]

    @staticmethod
    def of(facts: list[PackedClauses], entries: list[ClauseEntry]) -> "Holdings":
        """Some packed `facts`, and the clauses of some `entries`, which are in order."""
        # Flat lists, since a tuple for each of many rules would set the cycle collector going.
        rules_of = defaultdict[WitnessTable, list[int]](list)
        for entry in entries:
            if entry.packed is not None:
                table, tree = entry.packed
                rules_of[table] += entry.clause_id, tree
        rules = [
            PackedClauses(table, np.array(places[::2]), np.array(places[1::2]))
            for table, places in rules_of.items()
        ]
        return Holdings(facts + rules, [entry for entry in entries if entry.packed is None])

    @staticmethod
    def joined(parts: Iterable["Holdings"]) -> "Holdings":
        """The clauses of all the `parts`, with those of each table together."""
        by_table = defaultdict[WitnessTable, list[PackedClauses]](list)
        asserted = []
        for part in parts:
            asserted += part.asserted
            for clauses in part.packed:
                by_table[clauses.table].append(clauses)
        packed = []
        for table, pieces in by_table.items():
            clause_ids = np.concatenate([piece.clause_ids for piece in pieces])
            order = np.argsort(clause_ids, kind="stable")
            trees = np.concatenate([piece.trees for piece in pieces])
            packed.append(PackedClauses(table, clause_ids[order], trees[order]))
        return Holdings(packed, asserted)

    def only(self, wanted: Ints) -> "Holdings":
        """Those whose ids are among `wanted`."""
        packed = []
        for table, clause_ids, trees in self.packed:
            is_wanted = np.isin(clause_ids, wanted)
            packed.append(PackedClauses(table, clause_ids[is_wanted], trees[is_wanted]))
        is_wanted = np.isin([entry.clause_id for entry in self.asserted], wanted)
        return Holdings(packed, [self.asserted[row] for row in np.flatnonzero(is_wanted)])

    def clause_ids(self) -> Ints:
        """All their ids, ascending."""
        if len(self.packed) == 1 and not self.asserted:
            return self.packed[0].clause_ids
        asserted = np.array([entry.clause_id for entry in self.asserted], dtype=np.int64)
        clause_ids = np.concatenate([asserted, *(part.clause_ids for part in self.packed)])
        clause_ids.sort(kind="stable")  # which only merges the runs
        return clause_ids

    def clauses(self) -> Iterator[Term]:
        """Each as a term, in the order of their ids.

        The store's lock must be held for the call, which reads the asserted ones. A table never
        changes, so the others are read as they are asked for.
        """
        asserted = sorted((entry.clause_id, entry.spelling()) for entry in self.asserted)
        streams: list[Iterator[tuple[int, Term]]] = [map(_with_term, asserted)] if asserted else []
        for table, clause_ids, trees in self.packed:
            streams.append(zip(clause_ids.data, table.clauses(trees), strict=True))
        return map(itemgetter(1), heapq.merge(*streams))

    def spellings(self, symbols: SymbolTable) -> Spellings:
        """Them decoded for packing again, with no term made. `symbols` is their store's table."""
        all_ids, found = self.clause_ids(), []
        for table, clause_ids, trees in self.packed:
            numbers = all_ids.searchsorted(clause_ids)
            for part in chunks(len(trees)) if len(trees) else ():
                found.append(from_codes(*table.codes(trees[part]), numbers[part], symbols))
        if self.asserted:
            numbers = all_ids.searchsorted([entry.clause_id for entry in self.asserted])
            flattened = [entry.spelling() for entry in self.asserted]
            found.append(from_symbols(flattened, numbers, symbols))
        return joined(found)


def _with_term(spelt: tuple[int, list[Any]]) -> tuple[int, Term]:
    clause_id, (head, *body) = spelt
    return clause_id, clause_of(head, unflatten(body))
