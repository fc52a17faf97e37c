"""Code that picks the clauses for a call.

A predicate's function switches on the first argument that tells its clauses apart, then on the next
within each case, and on arguments of arguments. If the call leaves an argument unbound, it goes on
with the others. The clauses that remain are tried in turn, with no choice point if a cut follows
the guard, or if the guards of the later clauses can be seen to fail.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from itertools import takewhile
from typing import Any, TypeAlias

from fraclog.prolog.engine.compiler.bodies import BodySource
from fraclog.prolog.engine.compiler.continuations import Compilation
from fraclog.prolog.engine.compiler.goals import Test
from fraclog.prolog.engine.compiler.heads import (
    ClauseToCompile,
    Path,
    grouped,
    is_worth_opening,
    merged,
    part_at,
    tells_apart,
)
from fraclog.prolog.engine.compiler.matching import is_simple_constant, principal_functor
from fraclog.prolog.engine.compiler.source import Alternative, deferred, listed
from fraclog.prolog.terms import Ref, Term, arguments_of

Columns: TypeAlias = dict[Path, str]
"""The local that holds what a call has at each of some places."""

_MOST_INLINE_CASES = 12
"""Past this many, a look-up in a dictionary and a call are quicker than a row of tests."""

_MOST_LINES = 200
"""Past this length, a function leaves what remains to others, which may never be written."""

_MOST_INDENTED = 30
"""So it does past this depth, since Python allows 100 and a clause's own code needs some."""

_MOST_HANDOVERS = 4
"""How many functions a call may pass through, each on Python's stack, to reach its clause."""

_FEW_CLAUSES = 3
"""Up to this many later clauses are looked at before a choice point is left for them."""


class PredicateSource(BodySource):
    """Adds the code that selects clauses."""

    def __init__(self, compilation: Compilation, arity: int, handovers: int = 0) -> None:
        super().__init__(compilation)
        self.arguments = [f"a{place}" for place in range(arity)]
        self._handovers = handovers

    def inputs(self) -> Columns:
        """The arguments that are terms, and not boxes."""
        boxes = self.compilation.mode or ()
        return {
            (place + 1,): name for place, name in enumerate(self.arguments) if place not in boxes
        }

    def select(self, clauses: list[ClauseToCompile], columns: Columns, untried: list[Path]) -> None:
        """Run the clauses that suit the call, switching on any of the `untried` places."""
        path = next((path for path in untried if tells_apart(clauses, path)), None)
        # Within a case, to try a few clauses that soon cut is as quick as to switch again.
        is_few = bool(self.scope.kinds) and len(clauses) <= _FEW_CLAUSES + 1
        is_quick = is_few and all(clause.has_neck_cut for clause in clauses[:-1])
        if path is None or is_quick or self._handovers >= _MOST_HANDOVERS:
            self.in_turn(clauses, 0, columns)
            return
        name, others = columns[path], [other for other in untried if other != path]
        if name not in self.scope.kinds:
            with self.block(f"while type({name}) is Ref:"):
                unbound = self.constant(self._handed_over(lambda: clauses, columns, others))
                self.emit(f"if {name}.value is None: return {unbound}({self._all_of(columns)})")
                self.emit(f"{name} = {name}.value")
            self.scope.kinds[name] = "bound"
        cases = grouped(clauses, lambda clause: clause.case_at(path))
        default = cases.pop(None, [])
        patterns = [members[0].at(path) for members in cases.values()]
        is_full = len(self.lines) > _MOST_LINES or self._indent > _MOST_INDENTED
        if not all(type(term) is tuple or is_simple_constant(term) for term in patterns):
            self._look_up(clauses, path, columns, others)
        elif len(cases) > _MOST_INLINE_CASES or is_full:
            self._look_up(clauses, path, columns, untried)
        else:
            pairs = [(members[0].at(path), merged(members, default)) for members in cases.values()]
            self._switch(pairs, path, columns, others)
            self.select(default, columns, others)

    def _switch(
        self,
        pairs: list[tuple[Term, list[ClauseToCompile]]],
        path: Path,
        columns: Columns,
        untried: list[Path],
    ) -> None:
        """Switch by a row of tests, one for each pattern and its clauses, or else fall through."""
        name = columns[path]

        def case(
            condition: str, pattern: Term, clauses: list[ClauseToCompile], parts: list[str]
        ) -> None:
            with self.branch(f"if {condition}:"):
                self.scope.recognised[name] = principal_functor(pattern), parts
                self.scope.kinds[name] = "int" if type(pattern) is int else "bound"
                inner = {(*path, position): part for position, part in enumerate(parts, 1)}
                deeper = list(inner) if is_worth_opening(clauses, path) else []
                self.select(clauses, columns | inner, untried + deeper)

        by_arity = defaultdict(list)
        for pattern, clauses in pairs:
            by_arity[len(arguments_of(pattern))].append((pattern, clauses))
        constants = by_arity.pop(0, [])
        # Compound terms go first, since a list's cells are met more often than its end.
        if by_arity:
            with self.block(f"match {name}:"):
                for arity, compounds in by_arity.items():
                    opening, parts = self.compound_case(arity)
                    with self.block(f"{opening}:"):
                        for pattern, clauses in compounds:
                            case(f"name == {self.constant(pattern[0])}", pattern, clauses, parts)
        for pattern, clauses in constants:
            case(self.is_constant(name, pattern), pattern, clauses, [])

    def _look_up(
        self, clauses: list[ClauseToCompile], path: Path, columns: Columns, untried: list[Path]
    ) -> None:
        """Switch by a dictionary, whose cases must still tell f/1 from f/2, or 1 from 1.0."""

        def loosely(clause: ClauseToCompile) -> Hashable:
            case: Any = clause.case_at(path)
            return case and (case[0],)

        def function(members: list[ClauseToCompile]) -> Any:
            return self._handed_over(lambda: merged(members, default), columns, untried)

        cases: dict[Any, list[ClauseToCompile]] = grouped(clauses, loosely)
        default = cases.pop(None, [])
        table = self.constant({key: function(members) for (key,), members in cases.items()})
        name = columns[path]
        key = f"{name}[0] if type({name}) is tuple else {name}"
        found = f"{table}.get({key}, {self.constant(function([]))})"
        self.emit(f"return {found}({self._all_of(columns)})")

    def _all_of(self, columns: Columns) -> str:
        return ", ".join(dict.fromkeys(["m", "k", *self.arguments, *columns.values()]))

    def _handed_over(
        self, clauses: Callable[[], list[ClauseToCompile]], columns: Columns, untried: list[Path]
    ) -> Any:
        """A function that goes on with the selection from here, given `_all_of(columns)`."""
        scope, parameters = self.scope.copy(), self._all_of(columns)
        compilation, arity, handovers = self.compilation, len(self.arguments), self._handovers + 1

        def write() -> PredicateSource:
            source = PredicateSource(compilation, arity, handovers)
            source.scope = scope.copy()
            with source.block(f"def select({parameters}):"):
                source.select(clauses(), columns, untried)
            return source

        return deferred(write)

    def in_turn(self, clauses: list[ClauseToCompile], start: int, columns: Columns) -> None:
        """Try the clauses from `start` on, in order."""
        for place in range(start, len(clauses) - 1):
            clause, later = clauses[place], len(clauses) - place - 1
            alternative = Alternative(partial(self._retry, clauses, place + 1))
            if later <= _FEW_CLAUSES and not clause.has_neck_cut:
                alternative.is_needed = self._may_hold(clauses[place + 1 :], columns)
            with self.attempt(alternative):
                self.clause(clause)
            if not alternative.is_reached:
                return
            # A clause with no cut needs the retry anyway, so a long rest is written only there.
            if len(self.lines) > _MOST_LINES or (later > _FEW_CLAUSES and not clause.has_neck_cut):
                self.emit(f"return {alternative.frame()}")
                return
        if clauses:
            self.clause(clauses[-1])
        else:
            self.emit("return None")

    def _retry(self, clauses: list[ClauseToCompile], start: int) -> str:
        """An expression for the frame that tries the clauses from `start` on."""
        compilation, arity = self.compilation, len(self.arguments)

        def write() -> PredicateSource:
            source = PredicateSource(compilation, arity)
            with source.block("def retry(m, frame):"):
                source.emit(f"{listed('_', 'k', *source.arguments)} = frame")
                source.in_turn(clauses, start, source.inputs())
            return source

        # The step holds the list, so no other list can take its id.
        step = compilation.steps.setdefault((id(clauses), start), deferred(write))
        return f"({listed(self.constant(step), 'k', *self.arguments)})"

    def _may_hold(self, clauses: list[ClauseToCompile], columns: Columns) -> str | None:
        """A condition that is false if these clauses' guards must all fail, if there is one."""
        conditions = []
        for clause in clauses:
            parts = ((part_at(clause.head, path), name) for path, name in columns.items())
            self.scope.locals = {part: name for part, name in parts if type(part) is Ref}
            guards = takewhile(lambda goal: type(goal) is Test, clause.goals)
            refutations = list(takewhile(bool, (self.refutation(goal.term) for goal in guards)))
            self.scope.locals = {}
            if not refutations:
                return None
            conditions.append(f"not ({' or '.join(map(str, refutations))})")
        return " or ".join(conditions)

    def clause(self, clause: ClauseToCompile) -> None:
        """Match a clause's head, and run its body."""
        self.rule = clause.rule
        if clause.barrier not in self.scope.locals:
            self.scope.at_top = frozenset({clause.barrier})
        boxes = self.compilation.mode or ()
        patterns = list(enumerate(arguments_of(clause.head)))
        # What a switch has recognised is only read, which may spare the rest from making variables.
        patterns.sort(key=lambda entry: self.arguments[entry[0]] not in self.scope.recognised)
        for place, pattern in patterns:
            if place in boxes:
                self.scope.outputs[self.arguments[place]] = pattern
            else:
                self.match(self.arguments[place], pattern)
        self.body(clause.goals)
