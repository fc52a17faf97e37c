"""What a reload does to the changes that queries have made."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from fraclog.iraam.predicates.holdings import NO_IDS
from fraclog.kb.loading.ledger.ledger import Ledger
from fraclog.kb.loading.ledger.memo import Memo
from fraclog.kb.loading.ledger.records import Part, Root, added_by, is_among
from fraclog.kb.loading.ledger.shelf import Shelf, head_of
from fraclog.prolog.syntax.declarations import Declared
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.terms import Key, Term
from fraclog.prolog.terms.unify import unifier
from fraclog.support.arrays import Ints


def still_standing(queries: Part, ledger: Ledger, memo: Memo) -> Part:
    """Some queries' changes, less those that a source undoes by being consulted or edited.

    Args:
        queries: The changes.
        ledger: The program's history up to them.
        memo: What this load has taken back.
    """
    timeline = ledger.timeline()
    standing = queries.copy()
    standing.removed = {}
    for key, handles in queries.removed.items():
        untouched = [part for part in timeline.history(key) if part.source_id not in memo.renewed]
        is_there = is_among(handles, added_by(untouched, key))
        found = [(key, handles[is_there]), *memo.renamed(key, handles[~is_there], timeline)]
        for stored, retracted in found:
            if len(retracted):
                others = standing.removed.get(stored, NO_IDS)
                standing.removed[stored] = np.union1d(others, retracted)
    for part in timeline.resetting if standing.settings or standing.added else ():
        if part.source_id in memo.renewed:
            for setting in part.settings:
                standing.settings.pop(setting, None)
            for key in part.cleared.keys() & standing.added.keys():
                heads = part.cleared[key].values()
                standing.added[key] = _unmatched(ledger.shelf, key, standing.added[key], heads)
    return standing


def _unmatched(shelf: Shelf, key: Key, handles: Ints, patterns: Collection[Term]) -> Ints:
    """Those of some clauses that retractall/1 of each pattern would leave."""
    stays = [
        all(unifier(head_of(clause), pattern) is None for pattern in patterns)
        for clause in shelf.read(key, handles)
    ]
    return np.compress(stays, handles)


def new_operators(roots: Iterable[Root | Part]) -> Declared:
    """The operators that queries have made of new names. A file that is read again may use them."""
    standard = Operators().uses
    return {
        (kind, subject): value
        for root in roots
        if isinstance(root, Part)
        for (kind, subject), value in root.declared.items()
        if kind == "operator" and subject[0] not in standard
    }


def rename_asserted(ledger: Ledger, before: Declared) -> None:
    """Have asserted clauses follow a module's predicate as it enters or leaves the exports.

    Args:
        ledger: The program's history, just loaded.
        before: The declarations that were in force before that.
    """
    declared = ledger.timeline().declared
    for (kind, subject), old_name in before.items():
        name: Any = declared.get((kind, subject), old_name)
        if kind == "name" and name != old_name:
            module, (plain_name, arity) = subject
            if {old_name, name} == {plain_name, f"{module}:{plain_name}"}:
                _rename(ledger, (old_name, arity), name)


def _rename(ledger: Ledger, key: Key, name: str) -> None:
    for place, queries in enumerate(ledger.roots):
        if isinstance(queries, Part) and key in queries.changed:
            ledger.shelf.rename(key, added_by([queries], key), name)
            renamed = queries.copy()
            for handles in renamed.added, renamed.removed:
                if key in handles:
                    others = handles.get((name, key[1]), NO_IDS)
                    handles[name, key[1]] = np.concatenate([others, handles.pop(key)])
            renamed.edited.add((name, key[1]))
            ledger.replace(place, queries, renamed)
