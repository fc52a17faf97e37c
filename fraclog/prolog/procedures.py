"""Calling a predicate: rules are picked by an index, facts are asked of the store every time."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from typing import Any

from fraclog.prolog.compiler import Code, Linker, compile_clause, is_compilable
from fraclog.prolog.control import solve
from fraclog.prolog.machine import Frame, Machine, Step, match
from fraclog.prolog.store import Fact, Predicate, Rule
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, deref, key_of
from fraclog.prolog.traversal import copy
from fraclog.prolog.unify import unify_all

RUNS_BEFORE_COMPILING = 20
"""Compiling a rule costs about as much as interpreting it this many times."""


class Procedure:
    """What a name and arity mean now. Compiled code holds this, and so follows redefinition."""

    __slots__ = ("enter",)

    def __init__(self, enter: Step) -> None:
        self.enter = enter


class _Clause:
    """A rule's code, which interprets the rule until it proves worth compiling."""

    __slots__ = ("_runs", "link", "order", "run", "term")

    def __init__(self, rule: Rule, link: Linker) -> None:
        self.order = rule.order
        self.link = link
        self.run: Code = self._interpret
        self.term = (":-", rule.head, rule.body)
        self._runs = 0

    def _interpret(self, m: Machine, call: Frame, cut: int) -> Frame | None:
        _, head, body = clause = copy(self.term)
        self._runs += 1
        if self._runs == RUNS_BEFORE_COMPILING + 1 and is_compilable(clause):
            self.run = compile_clause(head, body, self.link)
            return self.run(m, call, cut)
        if unify_all(arguments_of(head), call[2:], m.record):
            return (solve, call[1], body, cut)
        return None


class _Index(dict[Any, tuple[_Clause, ...]]):
    """The rules that may match each name or constant, in the first argument that tells any apart.

    `place` is where a call's frame holds that argument, or 0 if there is none.
    """

    __slots__ = ("_keyed", "all", "open", "place", "rules")

    def __init__(self, rules: Sequence[Rule], link: Linker) -> None:
        self.rules = rules
        self.all = tuple(_code(rule, link) for rule in rules)
        self.place = 0
        self._keyed: dict[Any, list[_Clause]] = {}
        columns = zip(*(map(deref, arguments_of(rule.head)) for rule in rules), strict=True)
        for place, column in enumerate(columns, 2):
            if any(type(argument) is not Ref for argument in column):
                self.place = place
                for argument, clause in zip(column, self.all, strict=True):
                    self._keyed.setdefault(_index_key(argument), []).append(clause)
                break
        self.open = tuple(self._keyed.pop(None, ()))

    def __missing__(self, key: Any) -> tuple[_Clause, ...]:
        if key not in self._keyed:
            return self.open
        clauses = tuple(sorted([*self._keyed[key], *self.open], key=lambda clause: clause.order))
        self[key] = clauses
        return clauses


def _index_key(argument: Term) -> Any:
    if type(argument) is tuple:
        return argument[0]
    # NaN unifies with NaN but is no use as a key.
    return None if type(argument) is Ref or argument != argument else argument


def _code(rule: Rule, link: Linker) -> _Clause:
    code: _Clause | None = rule.code
    if code is None or code.link != link:
        code = rule.code = _Clause(rule, link)
    return code


def definition(key: Key, predicate: Predicate, link: Linker) -> Step:
    """The step that resolves a call against a predicate's clauses, as they are at that call."""
    current = _Index((), link)

    def enter(m: Machine, call: Frame) -> Frame | None:
        nonlocal current
        m.inferences += 1
        if m.reads is not None:
            m.reads.setdefault(key, (predicate, predicate.version))
        index = current
        if predicate.rules is not index.rules:
            index = current = _Index(predicate.rules, link)
        clauses = index.all
        if index.place:
            argument = call[index.place]
            while type(argument) is Ref and argument.value is not None:
                argument = argument.value
            if type(argument) is not Ref:
                clauses = index[argument[0] if type(argument) is tuple else argument]
        if predicate.fact_count and (facts := predicate.facts(call[2:])):
            return _try_facts(m, call, facts, clauses)
        if not clauses:
            return None
        m.called = key
        cut = len(m.choices)
        if len(clauses) > 1:
            m.choices.append((len(m.trail), (_retry, call[1], call, clauses, 1)))
        return clauses[0].run(m, call, cut)

    return enter


def _retry(m: Machine, frame: Frame) -> Frame | None:
    _, k, call, clauses, place = frame
    cut = len(m.choices)
    if place + 1 < len(clauses):
        m.choices.append((len(m.trail), (_retry, k, call, clauses, place + 1)))
    return clauses[place].run(m, call, cut)  # type: ignore[no-any-return]


def _try_facts(
    m: Machine, call: Frame, facts: Iterable[Fact], clauses: Sequence[_Clause]
) -> Frame | None:
    k, arguments = call[1], call[2:]
    if clauses:
        return m.branch(k, _interleave(call, facts, clauses, len(m.choices)))
    if type(facts) is list and len(facts) == 1:
        return k if unify_all(facts[0][1], arguments, m.record) else None
    return m.branch(k, ((match, k, row, arguments) for _, row in facts))


def _interleave(
    call: Frame, facts: Iterable[Fact], clauses: Sequence[_Clause], cut: int
) -> Iterator[Frame]:
    """A frame for each fact and each rule, in the order of the program."""
    k, arguments = call[1], call[2:]
    fact_frames = ((order, (match, k, row, arguments)) for order, row in facts)
    rule_frames = ((clause.order, (_run, k, clause, call, cut)) for clause in clauses)
    return (frame for _, frame in merge(fact_frames, rule_frames))


def _run(m: Machine, frame: Frame) -> Frame | None:
    _, _, clause, call, cut = frame
    m.called = key_of(clause.term[1])
    return clause.run(m, call, cut)  # type: ignore[no-any-return]
