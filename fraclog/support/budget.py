"""The time and memory that a running query may spend.

The machine checks its budget between steps. Code that may work long within one step calls
`check_budget`, which finds the budget of the query that this thread is running.
"""

import threading
from collections.abc import Iterable, Iterator
from operator import length_hint
from time import monotonic
from typing import TypeVar

from fraclog.support.errors import LimitError
from fraclog.support.limits import Limit
from fraclog.support.memory import MemoryMeter

MEMORY_MB = Limit("MEMORY_MB", 1536, "the memory in MB that a query takes to find one answer")

LONG = 10_000
"""How many cells a loop may visit before it should check for cycles or check the budget."""

CELL_BYTES = 100
"""Roughly what a list's cell and its item take."""

_SECONDS_BETWEEN_MEASUREMENTS = 0.02

T = TypeVar("T")


class OverBudgetError(LimitError):
    """A query past its time or its memory."""


class OutOfMemoryError(OverBudgetError):
    """A query past `MEMORY_MB`."""


class _Running(threading.local):
    budget: "Budget | None" = None


_running = _Running()


class Budget:
    """The time and memory that one query may spend.

    It is a context, entered anew for each answer, so what the caller spends between answers does
    not count.

    Args:
        timeout: The seconds allowed for all answers together, or None for no limit.
    """

    __slots__ = ("_entered", "_measured", "_meter", "_outer", "_spent", "_timeout", "taken")

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._spent = 0.0

    def __enter__(self) -> None:
        self._outer = _running.budget
        self._meter: MemoryMeter | None = None
        self.taken = 0.0
        """The bytes that finding this answer had taken when they were last measured."""
        self._entered = self._measured = monotonic()
        _running.budget = self

    def __exit__(self, *_: object) -> None:
        _running.budget = self._outer
        self._spent += monotonic() - self._entered

    def check(self) -> None:
        """Raise OverBudgetError if this query, or one that it runs inside, has spent too much."""
        now = monotonic()
        if self._timeout is not None and self._spent + now - self._entered > self._timeout:
            raise OverBudgetError(f"the query was stopped at its timeout of {self._timeout:g} s")
        if now - self._measured > _SECONDS_BETWEEN_MEASUREMENTS:
            self._measured = now
            self._check_memory()
        if self._outer is not None:
            self._outer.check()

    def _check_memory(self) -> None:
        if self._meter is None:
            self._meter = MemoryMeter()
        else:
            self.taken = self._meter.read()
            _check_bytes(self.taken)


def _check_bytes(size: float) -> None:
    if size > MEMORY_MB.value << 20:
        raise OutOfMemoryError(MEMORY_MB.refusal())


def check_budget() -> None:
    """Stop the running query, if there is one and it is past its time or memory."""
    if _running.budget is not None:
        _running.budget.check()


def reserve(size: float) -> None:
    """Refuse an object of `size` bytes, before it is made, if a query may not hold so much."""
    if size > LONG:
        _check_bytes(size)
        check_budget()


def reserve_more(size: float) -> None:
    """As `reserve`, for `size` bytes that are sure to be needed beside all that the query holds."""
    reserve(size + bytes_taken())


def bytes_taken() -> float:
    """What the running query had taken when that was last measured, or 0 if none is running."""
    return _running.budget.taken if _running.budget else 0


def paced(items: Iterable[T]) -> Iterator[T]:
    """Yield `items`, and check the running query's budget now and then."""
    return iter(items) if length_hint(items, LONG) < LONG else _checking_now_and_then(items)


def _checking_now_and_then(items: Iterable[T]) -> Iterator[T]:
    for count, item in enumerate(items, 1):
        if not count % LONG:
            check_budget()
        yield item


def joined(separator: str, texts: list[str]) -> str:
    """`separator.join(texts)`, refused if the result is more than a query may hold."""
    reserve(sum(map(len, texts)) + len(separator) * len(texts))
    return separator.join(texts)
