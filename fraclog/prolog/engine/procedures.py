"""Calling a predicate: rules are picked by an index, facts are asked of the store every time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import merge
from itertools import starmap
from operator import attrgetter
from typing import Any

from fraclog.prolog.engine.compiler import Code, Linker, compile_clause, is_compilable
from fraclog.prolog.engine.control import solve
from fraclog.prolog.engine.machine import Frame, PrologMachine, Step, match
from fraclog.prolog.store import Fact, Predicate, StoredRule
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, deref
from fraclog.prolog.terms.unify import unify_all
from fraclog.prolog.terms.walks import copy

RUNS_BEFORE_COMPILING = 20
"""Compiling a rule costs about as much as interpreting it this many times."""

_order = attrgetter("clause_id")


class Procedure:
    """What a name and arity mean now. Compiled code holds this, and so follows redefinition."""

    __slots__ = ("enter",)

    def __init__(self, enter: Step) -> None:
        self.enter = enter


class Procedures(dict[Key, Procedure]):
    """Each predicate's procedure, made when it is first looked up."""

    def __init__(self, meaning: Callable[[Key], Step]) -> None:
        self._meaning = meaning

    def __missing__(self, key: Key) -> Procedure:
        return self.setdefault(key, Procedure(self._meaning(key)))


class _Clause:
    """A rule's code, which interprets the rule until it proves worth compiling."""

    __slots__ = ("_runs", "_term", "clause_id", "link", "run")

    def __init__(self, rule: StoredRule, link: Linker) -> None:
        self.clause_id = rule.clause_id
        self.link = link
        self.run: Code = self._interpret
        self._term = (":-", rule.head, rule.body)
        self._runs = 0

    def _interpret(self, m: PrologMachine, call: Frame, cut: int) -> Frame | None:
        _, head, body = clause = copy(self._term)
        self._runs += 1
        if self._runs == RUNS_BEFORE_COMPILING + 1 and is_compilable(clause):
            self.run = compile_clause(head, body, self.link)
            return self.run(m, call, cut)
        if unify_all(arguments_of(head), call[2:], m.record):
            return (solve, call[1], body, cut)
        return None


class _Index(dict[Any, tuple[_Clause, ...]]):
    """The rules that may match each name or constant, in the first argument that tells any apart.

    `place` is where a call's frame holds that argument, or 0 if there is none. The key `Ref` gives
    all the rules, and None those that have a variable there.
    """

    __slots__ = ("_keyed", "_link", "place", "rules")

    def __init__(self, link: Linker) -> None:
        self._link = link
        self._keyed: dict[Any, frozenset[StoredRule]] = {}
        self.rules: Sequence[StoredRule] = ()
        self.place = 0

    def revised(self, rules: Sequence[StoredRule]) -> "_Index":
        """An index of these rules, which files only those that have come or gone."""
        index = _Index(self._link)
        index.rules, index.place = rules, self.place or _telling_place(rules)
        if index.place:
            changes = defaultdict(set)
            for rule in set(rules).symmetric_difference(self.rules if self.place else ()):
                changes[_index_key(deref(rule.head[index.place - 1]))].add(rule)
            index._keyed = self._keyed | {key: self._under(key) ^ c for key, c in changes.items()}
        return index

    def _under(self, key: Any) -> frozenset[StoredRule]:
        return self._keyed.get(key, frozenset())

    def __missing__(self, key: Any) -> tuple[_Clause, ...]:
        if key is Ref:
            rules = self.rules
        elif key is None or key in self._keyed:
            rules = sorted(self._under(key) | self._under(None), key=_order)
        else:
            return self[None]
        clauses = self[key] = tuple(_code(rule, self._link) for rule in rules)
        return clauses


def _telling_place(rules: Sequence[StoredRule]) -> int:
    columns = zip(*(map(deref, arguments_of(rule.head)) for rule in rules), strict=True)
    telling = (place for place, column in enumerate(columns, 2) if set(map(type, column)) != {Ref})
    return next(telling, 0)


def _index_key(argument: Term) -> Any:
    if type(argument) is tuple:
        return argument[0]
    # NaN unifies with NaN but is no use as a key.
    return None if type(argument) is Ref or argument != argument else argument


def _code(rule: StoredRule, link: Linker) -> _Clause:
    code: _Clause | None = rule.code
    if code is None or code.link != link:
        code = rule.code = _Clause(rule, link)
    return code


def definition(key: Key, predicate: Predicate, link: Linker) -> Step:
    """The step that resolves a call against a predicate's clauses, as they are at that call."""
    current = _Index(link)

    def enter(m: PrologMachine, call: Frame) -> Frame | None:
        nonlocal current
        m.inferences += 1
        if m.reads is not None:
            m.reads.setdefault(key, (predicate, predicate.version))
        index = current
        if predicate.rules is not index.rules:
            index = current = index.revised(predicate.rules)
        wanted = Ref
        if index.place:
            argument = call[index.place]
            while type(argument) is Ref and argument.value is not None:
                argument = argument.value
            if type(argument) is not Ref:
                wanted = argument[0] if type(argument) is tuple else argument
        clauses = index[wanted]
        if clauses:
            m.called = key
        if predicate.fact_count and (facts := predicate.facts(call[2:])):
            return _try_facts(m, call, facts, clauses)
        if not clauses:
            return None
        cut = len(m.choices)
        if len(clauses) > 1:
            m.choices.append((len(m.trail), (_retry, call[1], call, clauses, 1)))
        return clauses[0].run(m, call, cut)

    return enter


def _retry(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, call, clauses, place = frame
    cut = len(m.choices)
    if place + 1 < len(clauses):
        m.choices.append((len(m.trail), (_retry, k, call, clauses, place + 1)))
    return clauses[place].run(m, call, cut)  # type: ignore[no-any-return]


class _Fact:
    """A fact that has just been read, to be tried in its turn among the rules of one call."""

    __slots__ = ("_row", "clause_id")

    def __init__(self, clause_id: int, row: Sequence[Term]) -> None:
        self.clause_id, self._row = clause_id, row

    def run(self, m: PrologMachine, call: Frame, cut: int) -> Frame | None:
        return call[1] if unify_all(self._row, call[2:], m.record) else None


def _try_facts(
    m: PrologMachine, call: Frame, facts: Iterable[Fact], clauses: Sequence[_Clause]
) -> Frame | None:
    k, arguments = call[1], call[2:]
    if type(facts) is not list:
        if not clauses:
            return m.branch(k, ((match, k, row, arguments) for _, row in facts))
        cut, both = len(m.choices), merge(starmap(_Fact, facts), clauses, key=_order)
        return m.branch(k, ((_run, k, clause, call, cut) for clause in both))
    if len(facts) == 1 and not clauses:
        return k if unify_all(facts[0][1], arguments, m.record) else None
    # The store may offer a few that cannot match, and the last answer must leave no choice point.
    count = len(facts)
    while count and _clash(facts[count - 1][1], arguments):
        count -= 1
    found: list[_Fact | _Clause] = list(starmap(_Fact, facts[:count]))
    if clauses:
        found += clauses
        found.sort(key=_order)
    return _retry(m, (_retry, k, call, found, 0)) if found else None


def _clash(row: Sequence[Term], arguments: Sequence[Term]) -> bool:
    """Whether a glance at each argument's name or constant shows that two rows differ."""
    for place, asked in enumerate(arguments):
        while type(asked) is Ref and asked.value is not None:
            asked = asked.value
        held = row[place]
        if type(asked) is Ref or type(held) is Ref:
            continue
        if _index_key(held) != _index_key(asked):
            return True
    return False


def _run(m: PrologMachine, frame: Frame) -> Frame | None:
    _, _, clause, call, cut = frame
    return clause.run(m, call, cut)  # type: ignore[no-any-return]
