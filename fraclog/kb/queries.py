"""Goals as users give them: text with values for some variables, answered as Python values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from copy import copy
from itertools import tee
from threading import get_ident
from typing import Any

from fraclog.prolog.batch.plan import Answer, Plan, answer_of
from fraclog.prolog.batch.tabled import TabledDatalog
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Ref, String, Term
from fraclog.prolog.terms.walks import Renaming, substitute
from fraclog.prolog.values import Compound, Value, Var, from_python
from fraclog.support.budget import Budget
from fraclog.support.checks import positive_seconds
from fraclog.support.errors import FraclogError
from fraclog.support.gate import Gate
from fraclog.support.notebook import html_table

CONSTANTS = frozenset({str, int, float, String})


class Goal:
    """A goal that has been read once and may be asked many times, with different values."""

    def __init__(self, text: str, tabled: TabledDatalog, gate: Gate) -> None:
        self._tabled, self._engine, self._gate = tabled, tabled.engine, gate
        with gate:
            self._term, self._variables = read_term(text, self._engine.declarations)
        self._outputs = {name: ref for name, ref in self._variables.items() if name[0] != "_"}
        self._planned: tuple[object, Plan | None] = None, None

    @property
    def names(self) -> list[str]:
        """The variables that an answer shows, in order of appearance."""
        return list(self._outputs)

    def instance(self, values: Mapping[str, Value]) -> tuple[Term, dict[str, Term]]:
        """A fresh copy of the goal, and the term behind each variable that an answer shows.

        Args:
            values: What to put in place of the variables of those names.
        """
        shared: dict[Var, Ref] = {}
        given = {self._variable(name): from_python(v, shared) for name, v in values.items()}
        renaming = Renaming(given)
        term = substitute(self._term, renaming.__getitem__)
        return term, {name: renaming[ref] for name, ref in self._outputs.items()}

    def ask(self, values: Mapping[str, Value], timeout: float | None) -> "Answers":
        """The answers, as `KnowledgeBase.query` gives them.

        Args:
            values: Values for the variables of those names.
            timeout: The most seconds to spend finding answers, or None.
        """
        if self._gate.only_thread == get_ident():
            answers = self.answers(values)
        else:
            with self._gate:
                answers = _behind(self._gate, self.answers(values))
        return Answers(answers if timeout is None else within(budget(timeout), answers))

    def answers(self, values: Mapping[str, Value]) -> Iterator[Answer]:
        """The answers, from the batch evaluator if it can take the goal, or else the resolver.

        Args:
            values: Values for the variables of those names.
        """
        given = {}
        for name, value in values.items():
            if type(value) not in CONSTANTS:
                break
            given[self._variable(name)] = value
        else:
            if plan := self._plan():
                return plan.answers(given)
        return self._resolved(*self.instance(values))

    def columns(self, values: Mapping[str, Any]) -> dict[str, list[Value]]:
        """Every answer, as a list for each variable.

        Args:
            values: For the variables of those names, one value or a column with one for each goal.
        """
        count, given = _broadcast(values)
        refs = {self._variable(name): column for name, column in given.items()}
        constant = all(CONSTANTS.issuperset(map(type, column)) for column in given.values())
        found: dict[str, list[Value]] = {name: [] for name in self._outputs}
        with self._gate:
            if constant and (plan := self._plan()):
                return plan.columns(count, refs)
            for row in range(count):
                for answer in self.answers({name: column[row] for name, column in given.items()}):
                    for name, value in answer.items():
                        found[name].append(value)
        return found

    def _resolved(self, term: Term, outputs: Mapping[str, Term]) -> Iterator[Answer]:
        """Dropping this iterator closes the query, which runs its pending cleanups."""
        with closing(self._engine.solve(term)) as solutions:
            for _ in solutions:
                yield answer_of(outputs)

    def _variable(self, name: str) -> Ref:
        try:
            return self._variables[name]
        except KeyError:
            has = f"it has {', '.join(self._variables)}" if self._variables else "it has none"
            raise FraclogError(f"the goal has no variable {name}; {has}") from None

    def _plan(self) -> Plan | None:
        state = self._engine.store.version, self._engine.generation
        if self._planned[0] != state:
            self._planned = state, Plan.of(self._term, self._outputs, self._tabled)
        return self._planned[1]


def _behind(gate: Gate, answers: Iterator[Answer]) -> Iterator[Answer]:
    """Yield `answers`, finding none while another thread is reloading the program."""
    while True:
        with gate:
            answer = next(answers, None)
        if answer is None:
            return
        yield answer


def _broadcast(values: Mapping[str, Any]) -> tuple[int, dict[str, Sequence[Value]]]:
    """How many goals the values make, and each variable's value in each."""
    many = {name: _items(value) for name, value in values.items() if _is_column(value)}
    lengths = {len(column) for column in many.values()}
    if len(lengths) > 1:
        sizes = ", ".join(f"{name} has {len(column)}" for name, column in many.items())
        raise FraclogError(f"each list needs one value for each goal, but {sizes}")
    count = lengths.pop() if lengths else 1
    return count, {name: many.get(name) or [value] * count for name, value in values.items()}


def _is_column(value: Any) -> bool:
    if hasattr(type(value), "columns"):  # iterating over a frame gives its columns' names
        raise FraclogError("a variable cannot take a whole table; give it one of the columns")
    if getattr(value, "ndim", None) == 0:  # numpy's array of one number claims to be iterable
        return False
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _items(column: Any) -> list[Value]:
    """numpy's and pandas' `tolist` gives Python's own numbers and strings."""
    return list(column.tolist() if hasattr(column, "tolist") else column)


def budget(timeout: float | None) -> Budget:
    """A budget of `timeout` seconds, as a user gave it. None sets no limit on time."""
    return Budget(None if timeout is None else positive_seconds(timeout, "the timeout"))


def within(allowance: Budget, answers: Iterator[Answer]) -> Iterator[Answer]:
    """Yield `answers` until finding them has used up `allowance`. The caller's time is free."""
    while True:
        with allowance:
            allowance.check()
            answer = next(answers, None)
        if answer is None:
            return
        yield answer


class Answers:
    """A lazy iterator of answers, each a dict. It is true while there is one to come."""

    __slots__ = ("_stream",)

    def __init__(self, answers: Iterator[Answer]) -> None:
        (self._stream,) = tee(answers, 1)  # a copy of a tee looks ahead without using anything up

    def __iter__(self) -> Iterator[Answer]:
        return self._stream

    def __next__(self) -> Answer:
        return next(self._stream)

    def __bool__(self) -> bool:
        return next(copy(self._stream), None) is not None

    def __repr__(self) -> str:
        return "<Answers: iterate over them, or call list() on them>"

    def _repr_html_(self) -> str:
        first = next(copy(self._stream), None)
        if not first:
            return f"<code>{'false' if first is None else 'true'}</code>"
        rows = (map(value_text, answer.values()) for answer in copy(self._stream))
        return html_table(first, rows)


def value_text(value: Value) -> str:
    """The text of `value`, as `writeq` writes it."""
    if isinstance(value, Var | Compound):
        return str(value)
    return write_term(from_python(value))
