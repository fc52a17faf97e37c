"""What a table rests on, and so when it must be filled again.

A table follows every change to the predicates that its rules read, with one exception. Where those
rules change a predicate themselves, as they may a counter, it follows only the changes that come
from outside tabled rules. Otherwise such a table would be out of date as soon as it was complete.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.store import Predicate
from fraclog.prolog.terms import Key

_MOST_COPIED = 32
"""Callers only refer to the dependencies of a table that has more than this many. To copy them
into each of its callers, or up a long chain of tables, would be quadratic."""

_MOST_TIMES_LARGER = 4
"""A caller still copies them if they are at most so many times its own."""

T = TypeVar("T")


@dataclass(eq=False, slots=True)
class _OutsideView:
    """A predicate whose version is raised by every change but those that tabled rules make."""

    predicate: Predicate
    changes_inside: int = 0

    @property
    def version(self) -> int:
        return self.predicate.version - self.changes_inside


@dataclass(eq=False, slots=True)
class Dependencies:
    """What the rules of a table have read, with those of the tables that they called.

    Attributes:
        reads: Each predicate, store or outside view, with the version that it first had. A key
            may also be another table's dependencies, which then count in full.
    """

    reads: dict[Any, int]

    def are_current(self) -> bool:
        """Whether nothing that the table follows has changed."""
        pending, seen = [self], set()
        while pending:
            for source, then in pending.pop().reads.items():
                if type(source) is not Dependencies:
                    if source.version != then:
                        return False
                elif source not in seen:
                    seen.add(source)
                    pending.append(source)
        return True


def rest_on(m: PrologMachine, inner: Dependencies) -> None:
    """Have the table that `m` is filling, if any, depend on all that an `inner` one does."""
    if m.reads is None:
        return
    if len(inner.reads) > _MOST_COPIED:
        m.reads[inner] = 0
    else:
        merge_reads(m.reads, inner.reads)


def absorb_references(reads: dict[Any, int]) -> None:
    """Copy into a table's `reads` those that it refers to, unless they far outnumber its own.

    Or a recursive table that reads many predicates would be checked level by level.
    """
    most = _MOST_TIMES_LARGER * len(reads)
    if most > _MOST_COPIED:
        for source in list(reads):
            if type(source) is Dependencies and len(source.reads) <= most:
                del reads[source]
                merge_reads(reads, source.reads)


def merge_reads(reads: dict[Any, int], more: dict[Any, int]) -> None:
    """Add `more` to some `reads`. Of two versions of one source, the earlier counts."""
    if not more.items() <= reads.items():
        for source, version in more.items():
            reads[source] = min(version, reads.get(source, version))


def spare_own_changes(reads: dict[Any, int], changes: dict[Any, int]) -> None:
    """Have a table's `reads` follow from outside each predicate that is among its `changes`."""
    for view, version in changes.items():
        if reads.pop(view.predicate, None) is not None:
            reads.setdefault(view, version)


def changing(m: PrologMachine, key: Key, change: Callable[[], T]) -> T:
    """Have the machine `m` make a `change` to the clauses of `key`, and give its result."""
    if m.reads is None or key not in m.engine.store.predicates:
        return change()
    predicate = m.engine.store.predicates[key]
    view = m.engine.outside_views.setdefault(predicate, _OutsideView(predicate))
    version = predicate.version
    result = change()
    if predicate.version != version:
        view.changes_inside += predicate.version - version
        m.changes.setdefault(view, view.version)
    return result
