"""What a reload does to the changes that queries have made."""

from collections.abc import Mapping, Sequence, Set

import numpy as np

from fraclog.iraam.predicates.holdings import NO_IDS
from fraclog.kb.loading.ledger.ledger import Ledger
from fraclog.kb.loading.ledger.records import Part, Root, SourceId, added_by, is_among
from fraclog.kb.loading.ledger.timeline import Timeline
from fraclog.prolog.syntax.declarations import Declared
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.terms import Key


def as_now_due(queries: Part, before: Timeline, renewed: Set[SourceId]) -> Part:
    """Some queries' changes, less those that a source undoes by being loaded again.

    Args:
        queries: The changes.
        before: The program before them.
        renewed: The sources that the user consults, or that have been edited.
    """
    due = queries.copy()
    standing = [part for part in before.parts if part.source_id not in renewed]
    for key, handles in queries.removed.items():
        due.removed[key] = handles[is_among(handles, added_by(standing, key))]
        if not len(due.removed[key]):
            del due.removed[key]
    for part in before.parts:
        for setting in part.settings if part.source_id in renewed else ():
            due.settings.pop(setting, None)
    return due


def new_operators(roots: Sequence[Root | Part]) -> Declared:
    """The operators that queries have made of new names. A file that is read again may use them."""
    standard = Operators().uses
    return {
        (kind, subject): value
        for root in roots
        if isinstance(root, Part)
        for (kind, subject), value in root.declared.items()
        if kind == "operator" and subject[0] not in standard
    }


def rename_asserted(ledger: Ledger, old_names: Mapping[tuple[str, Key], str]) -> None:
    """Have asserted clauses follow a module's predicate as it enters or leaves the exports.

    Args:
        ledger: The program's history, just loaded.
        old_names: The stored names of the modules' predicates before that.
    """
    declared = ledger.timeline().declared
    for (module, key), old_name in old_names.items():
        name = declared.get(("name", (module, key)), old_name)
        if {old_name, name} == {key[0], f"{module}:{key[0]}"}:
            _rename(ledger, (old_name, key[1]), name)


def _rename(ledger: Ledger, key: Key, name: str) -> None:
    for place, queries in enumerate(ledger.roots):
        if isinstance(queries, Part) and (key in queries.added or key in queries.removed):
            ledger.shelf.rename(key, added_by([queries], key), name)
            renamed = queries.copy()
            for handles in renamed.added, renamed.removed:
                if key in handles:
                    others = handles.get((name, key[1]), NO_IDS)
                    handles[name, key[1]] = np.concatenate([others, handles.pop(key)])
            renamed.edited.add((name, key[1]))
            ledger.roots[place] = ledger.steps[ledger.steps.index(queries)] = renamed
