"""Going back to the clauses that a store had, when something fails or is interrupted."""

from dataclasses import dataclass, field

from fraclog.iraam.model import Model
from fraclog.iraam.pack.packer import Packer
from fraclog.iraam.predicates.entries import ALIVE, ClauseEntry
from fraclog.iraam.predicates.predicate import FractalPredicate, PredicateState
from fraclog.prolog.terms import Key


@dataclass
class Savepoint:
    """What a store was when a transaction began.

    A predicate is noted only when it is first changed. So a transaction costs no more for a million
    changes than for one, and nothing for the predicates that it leaves alone.
    """

    packer: Packer
    model: Model | None
    before: dict[Key, tuple[FractalPredicate, PredicateState] | None] = field(default_factory=dict)
    """Each predicate that has been changed, or None if it is new."""
    was_edited: dict[Key, bool] = field(default_factory=dict)
    """Each predicate that has entered or left the store's `edited`, and whether it was there."""
    loads: int = 0
    """How many loads there have been since."""

    def note(self, key: Key, predicate: FractalPredicate | None) -> None:
        """Remember `predicate`, which is about to change, under `key`, unless that is done."""
        if key not in self.before:
            self.before[key] = None if predicate is None else (predicate, predicate.state())

    def restore(self, predicates: dict[Key, FractalPredicate], packer: Packer) -> None:
        """Put `predicates` back as they were. `packer` is the one that the store has now."""
        for key, before in self.before.items():
            kept = set() if before is None else set(before[1].entries)
            if key in predicates:
                for entry in predicates[key].holdings().asserted:
                    if entry not in kept:
                        entry.wipe(packer.spares)
            if before is not None:
                predicate, state = before
                predicate.replace(predicate.blocks_at(state), map(self._revived, state.entries))
                predicates[key] = predicate
            elif key in predicates:
                predicates.pop(key).replace((), [])

    def _revived(self, entry: ClauseEntry) -> ClauseEntry:
        """The entry itself, or a new one for its clause if it has been stamped dead or wiped."""
        is_wiped = entry.packed is None and not entry.spares
        if entry.died == ALIVE and not is_wiped:
            return entry
        spares = () if entry.packed else self.packer.spares.label(entry.spelling(), entry.is_flat)
        revived = ClauseEntry(entry.clause_id, spares, entry.is_flat, entry.packed)
        revived.rule = entry.rule
        return revived
