"""Calling a predicate that is made of clauses: interpreted at first, and compiled once it is hot.

A predicate with a large table of facts, or one that keeps changing, is never compiled whole. Each
call asks the store for the clauses that may match, and only its rules are compiled, one by one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any, cast

from fraclog.prolog.engine.clauses import (
    Candidate,
    ClausesAsFacts,
    clashes,
    in_clause_order,
    next_match,
)
from fraclog.prolog.engine.control import goals_of, solve
from fraclog.prolog.engine.linking import BodyCode, Code, Entry, Linker, Mode, Procedure, unboxed
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.runtime.callers import within
from fraclog.prolog.store import Fact, Predicate, StoredRule
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, key_of, make_term
from fraclog.prolog.terms.unify import unify_all
from fraclog.prolog.terms.walks import copy, is_small, resolve

CALLS_BEFORE_COMPILING: float = 20
"""Compiling a few clauses costs about as much as interpreting this many calls of them."""

MOST_COMPILED_FACTS = 500
"""More facts than this are a table, which is read from the geometry and never held as code."""

_SHARE_OF_A_CALL = 0.1
"""What each rule that is tried adds to the count of calls, so that a predicate whose rules only
the compiler can tell apart is soon compiled."""

_MOST_PATIENCE = 256

_LOOPS = frozenset(
    {("between", 3), ("repeat", 0), ("forall", 2), ("findall", 3), ("aggregate_all", 3)}
)
"""A rule that calls one of these may run long in a single call, and is compiled at once."""

_SEARCH_LENGTHS = range(12, 101)
"""So may a rule with this many goals, as a puzzle has that generates and tests by backtracking.
A still longer one is more likely to be data, and would take long to compile."""


class Definition:
    """The clauses of one predicate, and what has been compiled from them.

    Args:
        key: The predicate's name and arity.
        predicate: Its clauses.
        link: Finds the procedures that they call.
        is_library: Whether it is the library's, so that it never changes and no error names it.
    """

    def __init__(
        self, key: Key, predicate: Predicate, link: Linker, *, is_library: bool = False
    ) -> None:
        self.key = key
        self._predicate = predicate
        self._link = link
        self._is_library = is_library
        self._version = predicate.version
        self._codes: dict[Mode, Code] = {}
        self._clauses: dict[int, list[Any]] = {}
        """The clauses as the compiler takes them, under the version that they are of."""
        self._entries: list[Entry] = []
        """Those that hold its code, and must let go of it when the clauses change."""
        self._patience = 1
        """Doubles whenever compiled code is wasted by a change."""
        self._calls = 0.0
        """The calls that were interpreted since the last change."""
        self._look_ups = 0
        """The calls of its facts that compiled code has made, changes or not."""
        self._look_up_codes: dict[Entry, Code] = {}
        self._may_run_long = not is_library and _may_run_long(predicate)

    def enter(self, m: PrologMachine, call: Frame) -> Frame | None:
        """The step that resolves a call against the clauses, as they are at that moment."""
        code = None if m.monitors else self._code(() if m.reads is None else None)
        return self._interpret(m, call) if code is None else code(m, *call[1:])

    def call_from(self, entry: Entry, m: PrologMachine, k: Frame, *arguments: Any) -> Frame | None:
        """Run a call that compiled code makes, and give `entry` the code if there is any yet."""
        code = None if m.monitors else self._code(entry.mode)
        if code is None:
            if not self._predicate.rule_count:
                self._look_ups += 1
                if self._look_ups > CALLS_BEFORE_COMPILING:
                    entry.run = self._look_up_code(entry)
            return self._plain_call(m, k, unboxed(arguments, entry.mode))
        entry.run = code
        if not self._is_library:
            self._entries.append(entry)
        return code(m, k, *arguments)

    def _plain_call(self, m: PrologMachine, k: Frame, arguments: list[Term]) -> Frame:
        if m.monitors and not self._is_library:
            return m.goal(make_term(self.key[0], arguments), k)
        return (self._interpret, k, *arguments)

    def _resume(self, mode: Mode, m: PrologMachine, frame: Frame) -> Frame | None:
        """Take over a call for which the code was out of fuel or out of date."""
        m.called = self.key
        code = None if m.monitors else self._code(mode)
        if code is None:
            return self._plain_call(m, frame[1], unboxed(frame[2:], mode))
        m.refuel()
        return code(m, *frame[1:])

    def _code(self, mode: Mode) -> Code | None:
        """The code for the clauses as they are now, if they are worth compiling."""
        predicate = self._predicate
        if predicate.version != self._version:
            self._forget()
            return None
        codes = self._codes
        if mode not in codes:
            if predicate.fact_count > MOST_COMPILED_FACTS:
                return None
            # Reading the clauses costs about one interpreted call for each.
            size = 1 + (predicate.fact_count + predicate.rule_count) / 20
            is_hot = self._calls >= CALLS_BEFORE_COMPILING * size * self._patience
            if not (is_hot or self._may_run_long):
                return None
            codes[mode] = self._compile(mode)
        return codes[mode]

    def _forget(self) -> None:
        if self._codes:
            self._patience = min(2 * self._patience, _MOST_PATIENCE)
            self._codes, self._clauses = {}, {}
        self._version, self._calls, self._may_run_long = self._predicate.version, 0, False
        while self._entries:
            self._entries.pop().reset()

    def _compile(self, mode: Mode) -> Code:
        # A query that only looks up facts never pays for importing the compiler.
        from fraclog.prolog.engine.compiler.predicates import compile_predicate

        name, arity = self.key
        # If another thread changes the clauses meanwhile, the code's own check will find it out.
        version = self._version
        clauses = self._clauses.get(version)
        if clauses is None:
            found = self._candidates([Ref() for _ in range(arity)])
            clauses = [
                self._to_compile(number, make_term(name, row), rule)
                for number, (_, row, rule) in enumerate(found)
            ]
            self._clauses = {version: clauses}
        watched = None if self._is_library else (self._predicate, version)
        compilation = _compilation(self._link, mode, self)
        return compile_predicate(clauses, arity, compilation, partial(self._resume, mode), watched)

    def _to_compile(self, number: int, head: Term, rule: StoredRule | None) -> Any:
        from fraclog.prolog.engine.compiler.heads import ClauseToCompile

        _, head, body = resolve((":-", head, "true" if rule is None else rule.body))
        return ClauseToCompile(number, head, body, None if self._is_library else rule, self._link)

    def _candidates(self, arguments: Sequence[Term], to_run: bool = False) -> Iterator[Candidate]:
        predicate = self._predicate
        return in_clause_order(
            predicate.facts(arguments) if predicate.fact_count else [],
            predicate.rules_for(arguments, to_run) if predicate.rule_count else [],
        )

    def _interpret(self, m: PrologMachine, call: Frame) -> Frame | None:
        predicate, arguments = self._predicate, call[2:]
        m.counted += 1
        if not predicate.rule_count:
            return self._look_up(m, call[1], arguments)
        self._calls += 1
        if m.reads is not None:
            self._note_read(m.reads)
        m.called = self.key
        # A tracer shows each rule that is tried.
        candidates = self._candidates(arguments, to_run=not m.monitors)
        first = next_match(candidates, arguments)
        return first and self._try(m, (None, call[1], call, first, candidates))

    def _look_up(self, m: PrologMachine, k: Frame, arguments: Sequence[Term]) -> Frame | None:
        """Interpret a call of a predicate that has only facts."""
        facts = self._facts(m, arguments, ignored=0)
        if type(facts) is list and len(facts) < 2:
            return k if facts and unify_all(facts[0][1], arguments, m.record) else None
        return m.answers((None, k, *arguments), map(itemgetter(1), facts))

    def _look_up_code(self, entry: Entry) -> Code:
        from fraclog.prolog.engine.compiler.look_ups import compile_look_up

        if entry not in self._look_up_codes:
            _, arity = self.key
            resume = partial(self._resume_look_up, entry)
            code = compile_look_up(self._predicate, arity, entry.mode, self._facts, resume)
            self._look_up_codes[entry] = code
        return self._look_up_codes[entry]

    def _resume_look_up(self, entry: Entry, m: PrologMachine, frame: Frame) -> Frame | None:
        """Take over a look-up, and see whether the facts have become worth compiling whole."""
        if not m.monitors:
            m.refuel()
        entry.reset()
        return entry.run(m, *frame[1:])

    def _facts(self, m: PrologMachine, arguments: Sequence[Term], ignored: int) -> Iterable[Fact]:
        self._calls += 1
        if m.reads is not None:
            self._note_read(m.reads)
        facts = self._predicate.facts(arguments, ignored)
        if type(facts) is list:  # the last that can match must leave no choice point
            while len(facts) > 1 and clashes(facts[-1][1], arguments):
                facts.pop()
        return facts

    def _note_read(self, reads: dict[Any, int]) -> None:
        if not self._is_library:
            reads.setdefault(self._predicate, self._predicate.version)

    def _try(self, m: PrologMachine, frame: Frame) -> Frame | None:
        """Run one clause, and leave a choice point only if a later one may match."""
        _, k, call, (_, row, rule), candidates = frame
        arguments, cut = call[2:], len(m.choices)
        following = next_match(candidates, arguments)
        if following is not None:
            m.choices.append((len(m.trail), (self._try, k, call, following, candidates)))
        if rule is None:
            return k if unify_all(row, arguments, m.record) else None
        self._calls += _SHARE_OF_A_CALL
        if not m.monitors and (code := self._rule_code(rule, () if m.reads is None else None)):
            return code(m, call, cut)
        _, head, body = copy((":-", rule.head, rule.body))
        if not unify_all(arguments_of(head), arguments, m.record):
            return None
        return (solve, k if self._is_library else within(rule, k), body, cut)

    def _rule_code(self, rule: StoredRule, mode: Mode) -> Code | None:
        """The code of one rule, once it has run more often than its predicate needs to be hot."""
        record: _RuleRecord | None = rule.code
        if record is None or record.owner is not self:
            record = rule.code = _RuleRecord(self, {})
        record.runs += 1
        if record.runs > 2 * CALLS_BEFORE_COMPILING and mode not in record.codes:
            from fraclog.prolog.engine.compiler.predicates import compile_rule

            clause = self._to_compile(0, rule.head, rule)
            record.codes[mode] = compile_rule(clause, _compilation(self._link, mode))
        return record.codes.get(mode)


class ClauseDefinition(Definition):
    """What clause/2 runs for one predicate, so that a meta-interpreter gets compiled code too.

    Args:
        key: The predicate's name and arity.
        predicate: Its clauses.
        link: As for `Definition`.
    """

    def __init__(self, key: Key, predicate: Predicate, link: Linker) -> None:
        name, arity = key
        super().__init__((name, arity + 1), cast(Predicate, ClausesAsFacts(predicate)), link)

    def _plain_call(self, m: PrologMachine, k: Frame, arguments: list[Term]) -> Frame:
        return (self._interpret, k, *arguments)  # there is no goal that a monitor could show


@dataclass(eq=False)
class _FixedRules:
    """As much of a `Predicate` as a definition uses when there are no facts and no changes."""

    rules: list[StoredRule]
    fact_count: int = 0
    version: int = 0

    @property
    def rule_count(self) -> int:
        return len(self.rules)

    def rules_for(self, arguments: Sequence[Term], to_run: bool = False) -> list[StoredRule]:
        return self.rules


def fixed_procedure(key: Key, rules: list[StoredRule], link: Linker) -> Procedure:
    """The procedure of rules that are in no store: the library's, or a lambda's.

    Args:
        key: Its name and arity.
        rules: Its clauses in order, with the body `true` for a fact.
        link: Finds the procedures that they call.
    """
    definition = Definition(key, cast(Predicate, _FixedRules(rules)), link, is_library=True)
    return Procedure(definition.enter, definition)


def body_code(body: Term, mode: Mode, link: Linker) -> BodyCode | None:
    """The code for some goals whose variables exist already, or None if they are too large.

    Args:
        body: The goals. The code does not depend on what their variables are bound to now.
        mode: () or None, as for a predicate.
        link: Finds the procedures that they call.
    """
    from fraclog.prolog.engine.compiler.predicates import compile_body

    return compile_body(body, _compilation(link, mode)) if is_small(body) else None


def _compilation(link: Linker, mode: Mode, definition: Definition | None = None) -> Any:
    from fraclog.prolog.engine.compiler.continuations import Compilation

    def define(head: Term, body: Term) -> Procedure:
        return fixed_procedure(key_of(head), [StoredRule(0, head, body)], link)

    return Compilation(link, define, mode, definition)


@dataclass(slots=True)
class _RuleRecord:
    owner: Definition
    codes: dict[Mode, Code]
    runs: int = 0


def _may_run_long(predicate: Predicate) -> bool:
    if not 0 < predicate.rule_count <= 20:
        return False
    bodies = (goals_of(rule.body) for rule in predicate.rules)
    return any(
        len(goals) in _SEARCH_LENGTHS or any(key_of(goal) in _LOOPS for goal in goals)
        for goals in bodies
    )
