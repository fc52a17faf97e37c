"""What a table rests on, and so when it must be filled again.

A table follows every change to the predicates that its rules read, with one exception. Where those
rules change a predicate themselves, as they may a counter, it follows only the changes that come
from outside tabled rules. Otherwise such a table would be out of date as soon as it was complete.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.state import EngineState
from fraclog.prolog.terms import Key

_MOST_COPIED = 32
"""A table that has read more predicates than this shares its record with its caller's, and is
dropped with that. To copy the records up a long chain of predicates would be quadratic."""

T = TypeVar("T")


class Dependencies(NamedTuple):
    """What the rules of a table have done, with those of the tables that they called.

    Attributes:
        reads: Each predicate or store that they read, with the version that it first had.
        changes: Each predicate that they changed, with its `_outside_version`. It is never altered.
    """

    reads: dict[Any, int]
    changes: Mapping[Any, int]

    def are_current(self, engine: EngineState) -> bool:
        """Whether nothing that the table follows has changed in `engine`."""
        # Another thread may still be adding to a record that is shared.
        changed = [source for source, then in self.reads.copy().items() if source.version != then]
        return all(self.changes.get(each) == _outside_version(engine, each) for each in changed)


def rest_on(m: PrologMachine, inner: Dependencies, *, is_new: bool = False) -> None:
    """Have the table that is being filled, if any, depend on all that another does.

    Args:
        m: The machine.
        inner: The other's dependencies.
        is_new: Whether that one's generator has only just returned.
    """
    if m.reads is None:
        return
    reads, changes = inner
    if changes:
        m.changes = {**changes, **m.changes}
    if is_new and len(reads) > max(len(m.reads), _MOST_COPIED):
        m.reads, reads = reads, m.reads
    if reads is not m.reads and not reads.items() <= m.reads.items():
        both = reads.keys() & m.reads.keys()
        m.reads.update(reads | {source: min(reads[source], m.reads[source]) for source in both})


def changing(m: PrologMachine, key: Key, change: Callable[[], T]) -> T:
    """Have the machine `m` make a `change` to the clauses of `key`, and give its result."""
    if m.reads is None or key not in m.engine.store.predicates:
        return change()
    engine = m.engine
    predicate = engine.store.predicates[key]
    if predicate not in m.changes:
        m.changes = {**m.changes, predicate: _outside_version(engine, predicate)}
    version = predicate.version
    result = change()
    engine.changes_in_tables[predicate] += predicate.version - version
    return result


def _outside_version(engine: EngineState, source: Any) -> int:
    """A version that is raised by every change but those that tabled rules make."""
    version: int = source.version
    return version - engine.changes_in_tables[source]
