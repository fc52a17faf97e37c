"""Putting a store's tables and spare trees together as one model.

A model keeps its clauses' order in the numbers of its discs. So each disc gets a *rank*, which is
the id of a clause that uses it, and the discs are numbered by rank.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fraclog.geometry.index.discs import Discs
from fraclog.geometry.survey import survey
from fraclog.iraam.model import Model
from fraclog.iraam.pack.spare_discs import SpareBatch
from fraclog.iraam.predicates.entries import ClauseEntry
from fraclog.iraam.predicates.holdings import NO_IDS, Holdings, PackedClauses
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import FACT, LINK, PART, StructureSymbol, Symbol
from fraclog.prolog.terms import Key
from fraclog.support.arrays import Ints, distinct, row_keys, sort_with_order

_UNUSED = np.iinfo(np.int64).max


class _RankedDiscs(NamedTuple):
    discs: Discs
    ranks: Ints
    codes: Ints
    parts: Ints
    """For each disc of a link or a part's head, a number that tells that part from the others."""


def snapshot(
    holdings: Holdings, base: Model, symbols: SymbolTable, emptied: Iterable[Key]
) -> Model:
    """The model that holds some clauses, in the order of their ids.

    Args:
        holdings: The clauses, with those of each table together.
        base: The model beside whose discs the others were packed.
        symbols: What the tables' codes stand for.
        emptied: Predicates that have no clause. Their head symbols keep them known.
    """
    pieces = [_packed_discs(clauses, base) for clauses in holdings.packed]
    pieces += _asserted_discs(holdings.asserted, symbols)
    ranks = np.concatenate([NO_IDS, *(piece.ranks for piece in pieces)])
    _, order = sort_with_order(ranks - ranks.min(initial=0))
    centers = np.hstack([np.zeros((2, 0)), *(piece.discs.centers for piece in pieces)])
    radii = np.concatenate([np.zeros(0), *(piece.discs.radii for piece in pieces)])
    discs = Discs(centers, radii)[order]

    labels, values = _labels(pieces, symbols)
    values += [StructureSymbol(FACT, name, arity) for name, arity in emptied]
    provenance = base.provenance if base.discs else {"method": "pack"}
    return Model.on(base.attractor, discs.centers.T, discs.radii, labels[order], values, provenance)


def count_held(model: Model) -> int:
    """How many clauses `model` holds."""
    heads = model.heads[model.kinds[model.heads] != PART]
    return sum(trees.leaves.shape[1] for trees in survey(model.attractor, model.discs, heads))


def _packed_discs(clauses: PackedClauses, base: Model) -> _RankedDiscs:
    """The discs of a table that its living clauses use."""
    table, clause_ids, trees = clauses
    is_base = table.discs is base.discs
    is_whole = len(trees) == table.clause_count
    is_one_run = clause_ids[-1] - clause_ids[0] == len(trees) - 1
    parts = table.parts if len(table.parts) else np.zeros(len(table.discs), dtype=np.int8)
    # Discs of equal rank keep their table's numbering, which is right for its own clauses.
    if is_whole and (is_base or is_one_run):
        ranks = np.full(len(table.discs), clause_ids[0])
        return _RankedDiscs(table.discs, ranks, table.labels, parts)
    # `pack` gives each clause a disc of its own. The shared ones go with their first clause.
    ranks = np.full(len(table.discs), _UNUSED)
    owners = np.full_like(clause_ids, clause_ids[0]) if is_base else clause_ids
    for leaves, links in table.descend(trees):
        owners = owners[leaves.trees]
        np.minimum.at(ranks, leaves.discs, owners)
        owners = owners[links]
    used = np.flatnonzero(ranks != _UNUSED)
    return _RankedDiscs(table.discs[used], ranks[used], table.labels[used], parts[used])


def _asserted_discs(entries: Sequence[ClauseEntry], symbols: SymbolTable) -> list[_RankedDiscs]:
    """The discs of the spare trees that are in use."""
    numbers_in = defaultdict[SpareBatch, list[int]](list)
    positions_in = defaultdict[SpareBatch, list[int]](list)
    labels: list[Symbol] = []
    ranks: list[int] = []
    parts: list[int] = []
    first_part = 0  # a clause numbers its own parts from 0
    for entry in entries:
        for tree in entry.spares:
            numbers_in[tree.batch] += range(tree.start, tree.stop)
            positions_in[tree.batch] += range(len(labels), len(labels) + tree.stop - tree.start)
            for symbol in tree.labels():
                if isinstance(symbol, StructureSymbol) and symbol.kind in (LINK, PART):
                    labels.append(symbol._replace(name=None))
                    parts.append(first_part + symbol.name)
                else:
                    labels.append(symbol)
                    parts.append(0)
                ranks.append(entry.clause_id)
        first_part += len(entry.spares) - 1
    centers, radii = np.empty((2, len(labels))), np.empty(len(labels))
    for batch, numbers in numbers_in.items():
        centers[:, positions_in[batch]] = batch.discs.centers[:, numbers]
        radii[positions_in[batch]] = batch.discs.radii[numbers]
    codes = symbols.intern(labels)
    discs = _RankedDiscs(Discs(centers, radii), np.array(ranks), codes, np.array(parts))
    return [discs] if labels else []


def _labels(pieces: Sequence[_RankedDiscs], symbols: SymbolTable) -> tuple[Ints, list[Symbol]]:
    """Each disc's label, and the list of symbols, in which links and parts have their numbers."""
    codes = np.concatenate([NO_IDS, *(piece.codes for piece in pieces)])
    kinds = symbols.kinds.array[codes]
    numbered = np.flatnonzero((kinds == LINK) | (kinds == PART))
    keys, numbers = codes, NO_IDS
    if len(numbered):
        piece_of = np.repeat(np.arange(len(pieces)), [len(piece.codes) for piece in pieces])
        # A link or a part's head that is in no held tree has the part -1.
        parts = np.concatenate([piece.parts for piece in pieces]).astype(np.int64) + 1
        numbers = np.zeros(len(codes), dtype=np.int64)
        _, numbers[numbered] = distinct(row_keys([piece_of[numbered], parts[numbered]]))
        keys = row_keys([numbers, codes])
    first, labels = distinct(keys)
    values = symbols.values.array[codes[first]].tolist()
    for label in set(labels[numbered].tolist()):
        kind, _, size = values[label]
        values[label] = StructureSymbol(kind, numbers.item(first[label]), size)
    return labels, values
