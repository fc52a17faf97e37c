"""Code for the goals of a body: those that run inline, cuts, and choices between branches."""

from typing import Any

from fraclog.prolog.engine.compiler.continuations import FrameLayout
from fraclog.prolog.engine.compiler.goals import (
    BodyGoal,
    Choice,
    Collect,
    Cut,
    Evaluate,
    Fail,
    Interpret,
    Join,
    PredicateCall,
    SoftCut,
    Test,
    Unify,
    variables_of,
)
from fraclog.prolog.engine.compiler.inlining import InlineSource
from fraclog.prolog.engine.compiler.source import Alternative, deferred, listed
from fraclog.prolog.engine.control import cut_softly, solve
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.walks import substitute, variables

_MOST_NESTED_ATTEMPTS = 8
"""Python allows twenty nested loops."""


class BodySource(InlineSource):
    """Adds the code for bodies. Every path through such code ends in a `return` or a jump."""

    def body(self, goals: list[BodyGoal]) -> None:
        """Run the goals, and then the continuation `k`."""
        for place, goal in enumerate(goals):
            rest = goals[place + 1 :]
            match goal:
                case Test(term):
                    self.require(self.test(term))
                case Unify((_, left, right)):
                    self._equate(left, right, rest)
                case Evaluate((_, result, expression)):
                    value = self.assign(self.number(expression))
                    self.scope.kinds[value] = "int" if self.is_integer(expression) else "number"
                    self.match(value, result)
                case Cut(barrier):
                    self._cut(barrier)
                case SoftCut(barrier):
                    self._cut_softly(barrier, rest)
                case Collect(step):
                    self.collect(step)
                case PredicateCall() if self.inline(goal, rest):
                    pass
                case _:
                    self._leave(goal, rest)
                    return
        self.push_alternative([])
        self.fill_outputs()
        self.emit("return k")

    def _leave(self, goal: BodyGoal, rest: list[BodyGoal]) -> None:
        """Run a goal after which this function has nothing more to do."""
        match goal:
            case Fail():
                self.emit(self.failure())
            case PredicateCall():
                self.call(goal, rest)
            case Choice() if self.open_attempts < _MOST_NESTED_ATTEMPTS:
                self._choose(goal, rest)
            case Choice() | Join():
                goals = rest if type(goal) is Join else [goal, *rest]
                self.push_alternative(goals)
                self.emit(f"return {self.continuation(goals)}")
            case Interpret((_, body, barrier)):
                self.push_alternative([goal, *rest])
                data = f"{self.build(body)}, {self.scope.locals[barrier]}"
                self.emit(f"return ({self.constant(solve)}, {self.continuation(rest)}, {data})")

    def _equate(self, left: Term, right: Term, rest: list[BodyGoal]) -> None:
        if self.is_new(right) or (type(left) is not Ref and type(right) is Ref):
            left, right = right, left
        if not self.is_new(left) or left in variables(right):
            self.match(self.hold(left), right)
        elif left in variables_of(rest) or any(type(goal) in (Choice, Join) for goal in rest):
            self.scope.locals[left] = self.hold(right)
        else:
            # Only outputs want it. Built last, it may leave its new variables to the last call.
            self.scope.outputs = {
                box: substitute(term, lambda variable: right if variable is left else variable)
                for box, term in self.scope.outputs.items()
            }

    def _cut(self, barrier: Ref) -> None:
        scope = self.scope
        scope.alternative = None
        if barrier not in scope.at_top:
            self.emit(f"del m.choices[{scope.locals[barrier]}:]")

    def _cut_softly(self, barrier: Ref, rest: list[BodyGoal]) -> None:
        if barrier in self.scope.at_top:  # the condition has made no choice point
            self._cut(barrier)
        else:
            self.push_alternative(rest)
            self.emit(f"{self.constant(cut_softly)}(m, {self.scope.locals[barrier]})")

    def _choose(self, choice: Choice, rest: list[BodyGoal]) -> None:
        if self.scope.alternative is not None:
            self.push_alternative([choice, *rest])
        if any(type(goal) is Choice for goal in rest) and type(rest[0]) is not Join:
            rest = [Join(""), *rest]  # or n choices in a row would be written out 2^n times
        second, before = choice.second + rest, self.scope
        is_else = choice.barrier is not None
        alternative = Alternative(lambda: self.continuation(second, before, is_else=is_else))
        with self.attempt(alternative):
            if choice.barrier is not None:
                self.scope.at_top |= {choice.barrier}
            if choice.first and type(choice.first[-1]) is Fail:
                self.scope.outputs = {}  # so that its frames hold nothing for what follows
                self.body(choice.first)
            else:
                self.body(choice.first + rest)
        if alternative.is_reached:
            self.body(second)

    def step(self, goals: list[BodyGoal], layout: FrameLayout) -> Any:
        """The step that runs `goals`, given a frame with this layout."""
        compilation, rule = self.compilation, self.rule
        saved, at_top, boxed, outputs = layout

        def write() -> BodySource:
            source = BodySource(compilation)
            source.rule, scope = rule, source.scope
            scope.locals = {variable: source.local() for variable in [*saved, *boxed]}
            scope.outputs = {source.local(): term for term in outputs}
            scope.at_top = at_top
            with source.block("def step(m, frame):"):
                source.emit(f"{listed('_', 'k', *scope.locals.values(), *scope.outputs)} = frame")
                for variable in boxed:
                    source.emit(f"{scope.locals[variable]} = {scope.locals[variable]}.value")
                source.body(goals)
            return source

        step = deferred(write)
        step.rule = rule
        return step
