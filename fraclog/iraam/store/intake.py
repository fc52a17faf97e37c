"""Sorting the clauses that a survey has found into their predicates, and giving them ids."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from fraclog.iraam.predicates.entries import ClauseEntry
from fraclog.iraam.predicates.holdings import NO_IDS, Holdings, PackedClauses
from fraclog.iraam.symbols import RULE, identity
from fraclog.iraam.trees import flatten_clause, unflatten
from fraclog.iraam.witnesses.registration import Registered
from fraclog.prolog.store import StoredRule
from fraclog.prolog.terms import Key, Term, key_of
from fraclog.support.arrays import Ints, groups
from fraclog.support.errors import ModelError


class NewClauses(NamedTuple):
    """What one table holds of one predicate."""

    facts: list[PackedClauses]
    rules: list[ClauseEntry]


def by_predicate(
    registered: Registered, clause_ids: Ints, known_rules: Mapping[int, StoredRule]
) -> dict[Key, NewClauses]:
    """Each predicate's facts, and its rules decoded.

    Args:
        registered: What was found.
        clause_ids: The id to give each clause. They ascend within each predicate.
        known_rules: By their ids, rules that have only moved. They keep their compiled code.
    """
    table, trees, heads = registered
    found = defaultdict[Key, NewClauses](lambda: NewClauses([], []))
    is_rule = table.symbols.kinds.array[heads] == RULE
    facts = np.flatnonzero(~is_rule)
    for code, rows in groups(heads[facts]):
        _, name, arity = table.symbols.values.item(code)
        rows = facts[rows]
        found[name, arity].facts.append(PackedClauses(table, clause_ids[rows], trees[rows]))

    labels = table.symbols.values.array[heads[is_rule]]
    places = zip(clause_ids[is_rule].tolist(), trees[is_rule].tolist(), strict=True)
    bodies = table.read_all(trees[is_rule])
    for (_, name, arity), (clause_id, tree), body in zip(labels, places, bodies, strict=True):
        entry = ClauseEntry(clause_id, (), packed=(table, tree))
        entry.rule = known_rules.get(clause_id) or StoredRule(clause_id, *unflatten(body))
        if key_of(entry.rule.head) != (name, arity):
            raise ModelError(f"a rule labelled {name}/{arity} has another head")
        found[name, arity].rules.append(entry)
    return dict(found)


def carry_ids_over(
    old: Mapping[Key, Holdings], registered: Registered, fresh_ids: Ints, trust_order: bool
) -> tuple[Ints, dict[Key, tuple[Ints, Ints]]]:
    """Ids for the clauses of a new model of the same program.

    A predicate that has the same clauses in the same order keeps its ids. Others get fresh ones.

    Args:
        old: Each predicate's clauses as they are held now.
        registered: What the new model holds.
        fresh_ids: An unused id for each of those, ascending.
        trust_order: Whether the model is known to keep the order, so that it need not be read.

    Returns:
        An id for each clause; and for each predicate that has fresh ids, its old ids and the new
        id of each.
    """
    table, trees, heads = registered
    rows_of = defaultdict[Key, list[Ints]](list)
    for code, rows in groups(heads):
        rows_of[table.symbols.values.item(code)[1:]].append(rows)
    clause_ids = fresh_ids.copy()
    renumbered = {}
    for key in rows_of.keys() & old.keys():
        rows = np.sort(np.concatenate(rows_of[key]))
        old_ids = old[key].clause_ids()
        is_same = trust_order and len(rows) == len(old_ids)
        if not is_same:
            before, after = _spellings(old[key].clauses()), _spellings(table.clauses(trees[rows]))
            is_same = before == after
        if is_same:
            clause_ids[rows] = old_ids
        elif len(old_ids):
            new_id_of = dict(zip(after, fresh_ids[rows].tolist(), strict=True))
            stays = [spelling in new_id_of for spelling in before]
            new_ids = [new_id_of[spelling] for spelling in before if spelling in new_id_of]
            renumbered[key] = old_ids[stays], np.array(new_ids, dtype=NO_IDS.dtype)
    return clause_ids, renumbered


def _spellings(clauses: Iterable[Term]) -> list[tuple[Hashable, ...]]:
    return [tuple(map(identity, flatten_clause(clause))) for clause in clauses]
