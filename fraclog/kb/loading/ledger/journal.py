"""Undoing changes to dicts, at a cost that follows the changes and not the size of the dicts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_ABSENT = object()

_Savepoint: TypeAlias = dict[tuple[int, Any], tuple[dict[Any, Any], Any]]
"""Under the id of a dict and a key that has changed in it: the dict, and the key's old value."""


class Journal:
    """Changes dicts, and can put their entries back.

    A value must be replaced, and never altered in place.

    >>> journal, ages = Journal(), {"ann": 30}
    >>> with journal.remembering() as undo:
    ...     journal.put(ages, "bob", 40)
    ...     journal.remove(ages, "ann")
    ...     undo()
    >>> ages
    {'ann': 30}
    """

    def __init__(self) -> None:
        self._savepoints: list[_Savepoint] = []

    @property
    def is_open(self) -> bool:
        """Whether it is `remembering`."""
        return bool(self._savepoints)

    @contextmanager
    def remembering(self) -> Iterator[Callable[[], None]]:
        """Yield a function that undoes each `put` and `remove` made inside it. They nest."""
        outer = self._savepoints
        savepoint: _Savepoint = {}
        try:
            self._savepoints = [*outer, savepoint]
            yield partial(_restore, savepoint)
        finally:
            self._savepoints = outer

    def put(self, table: dict[K, V], key: K, value: V) -> None:
        """Give `key` this `value` in `table`."""
        self._note(table, key)
        table[key] = value

    def remove(self, table: dict[K, V], key: K) -> None:
        """Take `key` out of `table`, if it is there."""
        if key in table:
            self._note(table, key)
            del table[key]

    def _note(self, table: dict[K, V], key: K) -> None:
        for savepoint in self._savepoints:
            savepoint.setdefault((id(table), key), (table, table.get(key, _ABSENT)))


def _restore(savepoint: _Savepoint) -> None:
    for (_, key), (table, old) in savepoint.items():
        if old is _ABSENT:
            table.pop(key, None)
        else:
            table[key] = old
