"""Code for the goals of a body: those that run inline, cuts, and choices between branches."""

from typing import Any

from fraclog.prolog.engine.compiler.calls import CallSource, FrameLayout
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
    PureCall,
    Test,
    Unify,
    variables_of,
)
from fraclog.prolog.engine.compiler.source import Alternative, deferred, listed
from fraclog.prolog.engine.control import Bag, solve
from fraclog.prolog.engine.registry import PURE, RESERVED
from fraclog.prolog.terms import Ref, Term, arguments_of, key_of, make_list
from fraclog.prolog.terms.order import compare
from fraclog.prolog.terms.walks import substitute, variables

_MOST_NESTED_ATTEMPTS = 8
"""Python allows twenty nested loops."""


class BodySource(CallSource):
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
                case Collect(step):
                    self._collect(step)
                case PredicateCall() if self._inspect(goal, rest):
                    pass
                case PureCall() if goal.procedure.enter in PURE:
                    self._call_purely(goal, rest)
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

    def _collect(self, step: Term) -> None:
        match step:
            case ("open", bag):
                self.scope.locals[bag] = self.assign(f"{self.constant(Bag)}()")
            case ("keep", bag, template):
                self.emit(f"{self.build(bag)}.keep(m, {self.build(template)})")
            case ("list", bag, found, tail):
                self.note_binding()  # closing a bag may trail its constraints
                parts = listed(f"{self.build(bag)}.close(m)", self.build(tail))
                self.match(self.assign(f"{self.constant(make_list)}({parts})"), found)
            case ("count", bag, count):
                self.match(self._value(f"len({self.build(bag)}.close(m))", "int"), count)

    def _inspect(self, goal: PredicateCall, rest: list[BodyGoal]) -> bool:
        """Run functor/3, arg/3 or compare/3 inline in its usual mode. False for other goals."""
        match goal.term:
            case ("functor", term, name, arity) if self.is_new(term):
                parts = listed(*(self.dereference(self.hold(part)) for part in (name, arity)))
                built = self._value(f"{self.constant(_skeleton)}({parts})", "bound")
                with self.branch(f"if {built} is None:"):
                    self.call(goal, rest)
                self.match(built, term)
            case ("functor", term, name, arity):
                held = self.dereference(self.hold(term))
                with self.branch(f"if type({held}) is Ref:"):
                    self.call(goal, rest)
                is_compound = f"type({held}) is tuple"
                self.match(self._value(f"{held}[0] if {is_compound} else {held}", "bound"), name)
                self.match(self._value(f"len({held}) - 1 if {is_compound} else 0", "int"), arity)
            case ("arg", place, term, argument) if not self.is_new(place):
                number, held = (self.dereference(self.hold(part)) for part in (place, term))
                is_usual = f"type({number}) is int and type({held}) is tuple"
                with self.branch(f"if not ({is_usual} and 0 < {number} < len({held})):"):
                    self.call(goal, rest)
                self.match(self.assign(f"{held}[{number}]"), argument)
            case ("compare", order, left, right) if self.is_new(order):
                sign = f"{self.constant(compare)}({self.build(left)}, {self.build(right)})"
                self.match(self._value(f"('=', '>', '<')[{sign}]", "bound"), order)
            case _:
                return False
        return True

    def _call_purely(self, goal: PureCall, rest: list[BodyGoal]) -> None:
        key, step = key_of(goal.term), goal.procedure.enter
        if key not in RESERVED:  # the program may yet define its own
            now = f"{self.constant(goal.procedure)}.enter"
            with self.branch(f"if {now} is not {self.constant(step)}:"):
                self.call(goal, rest)
        values = [self._dereferenced(argument) for argument in arguments_of(goal.term)]
        self.emit("m.counted += 1")
        self.require_binding(f"{self.constant(PURE[step])}({listed('m', *values)})")
        self.blame_line(key)

    def _dereferenced(self, term: Term) -> str:
        is_known_variable = type(term) is Ref and not self.is_new(term)
        return self.dereference(self.hold(term)) if is_known_variable else self.build(term)

    def _value(self, expression: str, kind: Any) -> str:
        name = self.assign(expression)
        self.scope.kinds[name] = kind
        return name

    def _cut(self, barrier: Ref) -> None:
        scope = self.scope
        scope.alternative = None
        if barrier not in scope.at_top:
            self.emit(f"del m.choices[{scope.locals[barrier]}:]")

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


def _skeleton(name: Term, arity: Term) -> Term | None:
    """The compound term that functor/3 builds, if that is small and all is in order."""
    if type(name) is not str or type(arity) is not int or not 0 < arity < 100:
        return None
    term: Term = (name, Ref())
    while arity > 1:
        term += (Ref(),)
        arity -= 1
    return term
