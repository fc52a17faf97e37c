"""Following a clause that has been given another id, for a retract/1 that knew the old one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fraclog.prolog.terms import Key
from fraclog.support.arrays import Ints


@dataclass
class RenumberingLog:
    """The changes of id from some moment on, as a linked list that grows at its end.

    A store holds only the empty end, so the rest is freed once no open call has it.
    """

    first: tuple[Key, Ints, Ints] | None = None
    """A predicate, some old ids, and the new id of each."""
    rest: "RenumberingLog | None" = None

    def add(self, key: Key, old_ids: Ints, new_ids: Ints) -> "RenumberingLog":
        """Note here that clauses of `key` have `new_ids` for `old_ids`. Return the new end."""
        self.first, self.rest = (key, old_ids, new_ids), RenumberingLog()
        return self.rest

    def later_ids(self, key: Key, clause_id: int) -> Iterator[int]:
        """The ids that the clause `clause_id` of the predicate `key` has been given since."""
        # A change may have been undone, so the next may start from any of the ids so far.
        known, link = [clause_id], self
        while link.first and link.rest:
            changed, old_ids, new_ids = link.first
            if changed == key:
                found = new_ids[np.isin(old_ids, known)].tolist()
                known += found
                yield from found
            link = link.rest
