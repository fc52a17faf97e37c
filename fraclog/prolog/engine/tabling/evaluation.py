"""Calling a tabled predicate, and filing the answers of its clauses."""

from collections.abc import Iterable, Sequence
from functools import cache

from fraclog.prolog.engine.clauses import callees
from fraclog.prolog.engine.constraints import constraints_within
from fraclog.prolog.engine.control import call, commit
from fraclog.prolog.engine.machine import Frame, PrologMachine, Step
from fraclog.prolog.engine.tabling.dependencies import rest_on
from fraclog.prolog.engine.tabling.scheduling import OpenTables, complete_answers, consume
from fraclog.prolog.engine.tabling.tables import (
    AGGREGATES,
    Table,
    TableAnswer,
    aggregation,
    is_simple,
    key_for,
)
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import Key, Ref, Term, deref, make_term
from fraclog.prolog.terms.order import FlatKey
from fraclog.prolog.terms.walks import Renaming, copy, resolve, substitute

_FEWEST_FILLS = 20
"""With only a few tables, at least this many are filled between two searches for stale ones."""


class Tabled:
    """A tabled predicate.

    Args:
        key: Its name and arity.
        clauses: The step that runs its clauses.
        modes: For each argument, how it is combined, or "_" if it is not. Empty if none is.
        tables: Where complete tables are filed.
    """

    def __init__(
        self, key: Key, clauses: Step, modes: Sequence[str], tables: dict[FlatKey, Table]
    ) -> None:
        self._key = key
        self._clauses = clauses
        self._moded = [place for place, mode in enumerate(modes) if mode != "_"]
        self._modes = [_mode(modes[place]) for place in self._moded]
        self._tables = tables
        self._fills = 0
        """The tables that it has filled since those which are out of date were last dropped."""

    def enter(self, m: PrologMachine, frame: Frame) -> Frame | None:
        """The step that runs a call."""
        m.counted += 1
        k, arguments = frame[1], frame[2:]
        plain = self._plain(arguments)
        unknowns: dict[Ref, int] = {}
        variant = key_for(plain, unknowns)
        key = (self._key, variant)
        is_flat = is_simple(variant)
        template = self._template(arguments, unknowns)
        open_tables: OpenTables | None = m.state.get(OpenTables)
        if open_tables is not None and key in open_tables.subgoals:
            return consume(k, open_tables.subgoals[key], template)
        table = self._tables.get(key)
        if table is not None and _may_use(m, table, open_tables):
            return complete_answers(k, table, template)
        if not is_flat and (rows := self._bottom_up(m, arguments)) is not None:
            return m.answers(frame, rows)
        # The generator has a goal of its own, with its moded arguments unbound.
        renaming = Renaming()
        own = list(variant if is_flat else substitute(("", *plain), renaming.__getitem__)[1:])
        for place in self._moded:
            own.insert(place, Ref())
        answer = self._template(own, map(renaming.__getitem__, unknowns))
        self._fills += 1
        if m.reads is None:
            self._drop_stale_tables_if_due(m)
        if open_tables is None:
            open_tables = m.state[OpenTables] = OpenTables(m)
        m.called = self._key
        goal = make_term(self._key[0], own)
        table = Table(key, goal, self._modes, open_tables.evaluation, self._tables)
        subgoal = open_tables.start(table, k, template)
        return (self._clauses, (_file_moded if self._moded else _file, None, subgoal, answer), *own)

    def _drop_stale_tables_if_due(self, m: PrologMachine) -> None:
        """A table whose goal is never asked again would otherwise keep its answers for ever."""
        if self._fills > len(self._tables) // 2 + _FEWEST_FILLS:
            self._fills = 0
            for key, table in list(self._tables.items()):
                if not table.is_current(m.engine):
                    self._tables.pop(key, None)

    def _plain(self, arguments: Sequence[Term]) -> Sequence[Term]:
        if not self._moded:
            return arguments
        return [term for place, term in enumerate(arguments) if place not in self._moded]

    def _template(self, arguments: Sequence[Term], unknowns: Iterable[Ref]) -> list[Term]:
        """What an answer gives values to: the plain arguments' variables, then the moded ones."""
        own = list(unknowns)
        return own + [arguments[place] for place in self._moded] if self._moded else own

    def _bottom_up(
        self, m: PrologMachine, arguments: Sequence[Term]
    ) -> Iterable[Sequence[Term]] | None:
        evaluator = m.engine.bottom_up
        if evaluator is None or self._moded or any(type(deref(a)) is not Ref for a in arguments):
            return None
        rows = evaluator.accelerate(resolve(make_term(self._key[0], arguments)))
        if rows is not None and m.reads is not None:
            for key in callees(self._key, m.engine.store.predicates) | {self._key}:
                m.note_read(key)
        return rows


@cache
def _mode(text: str) -> Term:
    mode, _ = read_term(text)
    return mode


def _may_use(m: PrologMachine, table: Table, open_tables: OpenTables | None) -> bool:
    """Whether a complete table is up to date. If so, any that is being filled now rests on it."""
    # An evaluation trusts its own tables, so that what it asserts cannot keep it from ending.
    is_own = open_tables is not None and table.evaluation is open_tables.evaluation
    if table.dependencies is None or not (is_own or table.is_current(m.engine)):
        return False
    rest_on(m, table.dependencies)
    return True


def _file(m: PrologMachine, frame: Frame) -> None:
    """A clause has succeeded. File its answer if it is new, and look for the next."""
    _, _, subgoal, values = frame
    key, table = key_for(values), subgoal.table
    is_own_key = is_simple(key)
    difs = () if is_own_key else constraints_within(m, values)
    if difs:
        key += key_for([*values, *difs])
    if key not in table.places:
        table.add(key, TableAnswer(key) if is_own_key else TableAnswer.of(values, difs))
        if subgoal.waiting:
            subgoal.wake()


def _file_moded(m: PrologMachine, frame: Frame) -> Frame | None:
    """As `_file`, but an answer is combined with the one that has the same plain values."""
    _, k, subgoal, values = frame
    table, modes = subgoal.table, subgoal.table.modes
    plain, new = values[: -len(modes)], values[-len(modes) :]
    key = key_for(plain)
    if key not in table.places:
        _improve(m, (_improve, k, subgoal, key, plain, None, new))
        return None
    held = table.answers[table.places[key]]
    old = (held.values if held.is_ground else copy(("", *held.values)))[-len(modes) :]
    if all(type(mode) is str and mode in AGGREGATES for mode in modes):
        best = [AGGREGATES[mode](*pair) for mode, *pair in zip(modes, old, new, strict=True)]
        _improve(m, (_improve, k, subgoal, key, plain, old, best))
        return None
    best = [Ref() for _ in modes]
    k = (commit, (_improve, k, subgoal, key, plain, old, best), len(m.choices))
    for mode, *triple in zip(modes, old, new, best, strict=True):
        k = (call, k, aggregation(mode, *triple))
    return k  # type: ignore[no-any-return]


def _improve(m: PrologMachine, frame: Frame) -> None:
    _, _, subgoal, key, plain, old, best = frame
    if old is not None and all(map(_is_same, old, best)):
        return
    table, values = subgoal.table, [*plain, *best]
    answer = TableAnswer.of(values, constraints_within(m, values))
    if "last" in table.modes:
        # Round a cycle, answers could replace each other for ever. Consumers get each only once.
        whole, subgoal.seen = key_for(values), subgoal.seen or set()
        if whole in subgoal.seen:
            table.answers[table.places[key]] = answer
            return
        subgoal.seen.add(whole)
    table.add(key, answer)
    subgoal.wake()


def _is_same(old: Term, best: Term) -> bool:
    return old is best or key_for([old]) == key_for([best])
