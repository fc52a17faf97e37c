"""Code for goals, cuts and alternatives.

A function runs a body as far as its first call. What remains is a *continuation*: another function,
and a frame that holds only the variables which are still needed. The call itself is a Python call,
and a predicate's last call of itself is a turn of a loop.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from fraclog.prolog.engine.compiler.expressions import ExpressionSource
from fraclog.prolog.engine.compiler.goals import (
    Call,
    Choice,
    Cut,
    Evaluate,
    Fail,
    Goal,
    Interpret,
    Join,
    Test,
    Unify,
    is_known_body,
    translate,
    variables_of,
)
from fraclog.prolog.engine.compiler.source import Alternative, Scope, deferred
from fraclog.prolog.engine.control import GOAL_ARGUMENTS, is_connective, solve
from fraclog.prolog.engine.linking import Compilable, CompiledGoal, Linker, Mode, Procedure
from fraclog.prolog.terms import Ref, Term, arguments_of, deref, key_of
from fraclog.prolog.terms.order import compare
from fraclog.prolog.terms.walks import occurrences, substitute, variables

_MOST_NESTED_ATTEMPTS = 8
"""Python allows twenty nested loops."""

_PASS_ON_THEIR_FRAME = frozenset({"call", ":", "phrase", ">>"})
"""The built-ins through which a program may loop in constant space."""


@dataclass
class Compilation:
    """What all the functions of one predicate in one mode share."""

    link: Linker
    mode: Mode
    definition: Compilable | None = None
    steps: dict[Hashable, Any] = field(default_factory=dict)
    """The continuations so far, so that branches which meet again get the same one."""


class BodySource(ExpressionSource):
    """Adds the code for bodies. Every path through such code ends in a `return` or a jump."""

    def __init__(self, compilation: Compilation) -> None:
        super().__init__()
        self.compilation = compilation
        self.loop_arguments: list[str] | None = None
        """The locals of the arguments, if this function is the predicate's own loop."""
        self._open_attempts = 0
        self._jumps = 0

    def body(self, goals: list[Goal]) -> None:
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
                case Call() if self._inspect(goal, rest):
                    pass
                case _:
                    self._leave(goal, rest)
                    return
        self._push_alternative([])
        self._fill_outputs()
        self.emit("return k")

    def _leave(self, goal: Goal, rest: list[Goal]) -> None:
        """Run a goal after which this function has nothing more to do."""
        match goal:
            case Fail():
                self.emit(self.failure())
            case Call():
                self._call(goal, rest)
            case Choice() if self._open_attempts < _MOST_NESTED_ATTEMPTS:
                self._choose(goal, rest)
            case Choice() | Join():
                goals = rest if type(goal) is Join else [goal, *rest]
                self._push_alternative(goals)
                self.emit(f"return {self.continuation(goals)}")
            case Interpret((_, body, barrier)):
                self._push_alternative([goal, *rest])
                data = f"{self.build(body)}, {self.scope.locals[barrier]}"
                self.emit(f"return ({self.constant(solve)}, {self.continuation(rest)}, {data})")

    def _equate(self, left: Term, right: Term, rest: list[Goal]) -> None:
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

    def _inspect(self, goal: Call, rest: list[Goal]) -> bool:
        """Run functor/3, arg/3 or compare/3 inline in its usual mode. False for other goals."""
        match goal.term:
            case ("functor", term, name, arity) if self.is_new(term):
                parts = f"{self.build(name)}, {self.build(arity)}"
                built = self._value(f"{self.constant(_skeleton)}({parts})", "bound")
                with self.branch(f"if {built} is None:"):
                    self._call(goal, rest)
                self.match(built, term)
            case ("functor", term, name, arity):
                held = self.dereference(self.hold(term))
                with self.branch(f"if type({held}) is Ref:"):
                    self._call(goal, rest)
                is_compound = f"type({held}) is tuple"
                self.match(self._value(f"{held}[0] if {is_compound} else {held}", "bound"), name)
                self.match(self._value(f"len({held}) - 1 if {is_compound} else 0", "int"), arity)
            case ("arg", place, term, argument) if not self.is_new(place):
                number, held = (self.dereference(self.hold(part)) for part in (place, term))
                is_usual = f"type({number}) is int and type({held}) is tuple"
                with self.branch(f"if not ({is_usual} and 0 < {number} < len({held})):"):
                    self._call(goal, rest)
                self.match(self.assign(f"{held}[{number}]"), argument)
            case ("compare", order, left, right) if self.is_new(order):
                sign = f"{self.constant(compare)}({self.build(left)}, {self.build(right)})"
                self.match(self._value(f"('=', '>', '<')[{sign}]", "bound"), order)
            case _:
                return False
        return True

    def _value(self, expression: str, kind: Any) -> str:
        name = self.assign(expression)
        self.scope.kinds[name] = kind
        return name

    def _cut(self, barrier: Ref) -> None:
        scope = self.scope
        scope.alternative = None
        if barrier not in scope.at_top:
            self.emit(f"del m.choices[{scope.locals[barrier]}:]")

    def _choose(self, choice: Choice, rest: list[Goal]) -> None:
        if self.scope.alternative is not None:
            self._push_alternative([choice, *rest])
        if any(type(goal) is Choice for goal in rest) and type(rest[0]) is not Join:
            rest = [Join(""), *rest]  # or n choices in a row would be written out 2^n times
        second, before = choice.second + rest, self.scope
        is_else = choice.barrier is not None
        alternative = Alternative(lambda: self.continuation(second, before, is_else=is_else))
        with self.attempt(alternative):
            if choice.barrier is not None:
                self.scope.at_top |= {choice.barrier}
            self.body(choice.first + rest)
        if alternative.is_reached:
            self.body(second)

    @contextmanager
    def attempt(self, alternative: Alternative) -> Iterator[None]:
        """Write code that has an alternative, whose own code must follow if it is reached."""
        jumps, start = self._jumps, len(self.lines)
        self.emit("pass")
        self._open_attempts += 1
        with self.branch("while True:"):
            self.scope.alternative = alternative
            self.scope.mark, self.scope.may_have_bound = None, False
            yield
        self._open_attempts -= 1
        if self._jumps > jumps:  # Python cannot continue an outer loop from an inner one
            self.lines[start] = self.lines[start].replace("pass", "again = False")
            self.emit(f"if again: {'break' if self._open_attempts else 'continue'}")

    def _push_alternative(self, goals: list[Goal]) -> None:
        """Make the choice points real, before `goals` add to them."""
        scope = self.scope
        if barriers := scope.at_top.intersection(variables_of(goals)):
            scope.locals |= dict.fromkeys(barriers, self.assign("len(m.choices)"))
        scope.at_top = frozenset()
        if (alternative := scope.alternative) is not None:
            push = f"m.choices.append(({scope.mark or 'len(m.trail)'}, {alternative.frame()}))"
            self.emit(f"if {alternative.is_needed}: {push}" if alternative.is_needed else push)
            scope.alternative = None

    def _fill_outputs(self) -> None:
        for box, term in self.scope.outputs.items():
            self.emit(f"{box}.value = {self.build(term)}")
        self.scope.outputs = {}

    def _call(self, goal: Call, rest: list[Goal]) -> None:
        self._push_alternative(rest)
        procedure, arguments = goal.procedure, list(arguments_of(goal.term))
        if procedure.is_system:
            self._compile_goal_arguments(goal, arguments, rest)
        is_builtin = procedure.is_system and procedure.definition is None
        mode = None if is_builtin else self._mode_of(arguments)
        is_last = not rest and not self._keeps_frame(goal)
        boxes = {arguments[place]: self._box(arguments[place], is_last) for place in mode or ()}
        values = [
            boxes[argument] if place in (mode or ()) else self.build(argument)
            for place, argument in enumerate(arguments)
        ]
        if is_last:
            self._fill_outputs()
        k = "k" if is_last else self.continuation(rest, awaited=boxes)
        is_self = procedure.definition is self.compilation.definition
        if is_builtin:
            self.emit(f"return ({', '.join([f'{self.constant(procedure)}.enter', k, *values])})")
        elif is_self and mode == self.compilation.mode and self.loop_arguments is not None:
            self._jump(dict(zip(["k", *self.loop_arguments], [k, *values], strict=True)))
        else:
            self.emit(f"run = {self.constant(procedure.entry(mode))}.run")
            self.emit(f"return run({', '.join(['m', k, *values])})")

    def _keeps_frame(self, goal: Call) -> bool:
        """Whether a last call gets a continuation anyway, so that its errors can name this rule."""
        name, _ = key_of(goal.term)
        if not goal.procedure.is_system or name in _PASS_ON_THEIR_FRAME:
            return False
        return self.rule is not None

    def _mode_of(self, arguments: list[Term]) -> Mode:
        if self.compilation.mode is None:
            return None
        counts = Counter(occurrences(("", *arguments)))
        return tuple(
            place
            for place, argument in enumerate(arguments)
            if self.is_new(argument) and counts[argument] == 1
        )

    def _box(self, variable: Ref, is_last: bool) -> str:
        """The local of the box in which a callee puts the value of a new variable."""
        outputs = self.scope.outputs
        wanting = [box for box, term in outputs.items() if variable in variables(term)]
        if not is_last or not wanting:
            return self.assign("Box()")
        if len(wanting) == 1 and outputs[wanting[0]] is variable:
            del outputs[wanting[0]]
            return wanting[0]
        # The output is built now, around a variable that the callee fills as it would a box.
        return self.build(variable)

    def _jump(self, values: Mapping[str, str]) -> None:
        """Start the predicate's loop again, with new values for its locals."""
        changes = {name: value for name, value in values.items() if name != value}
        early = {}
        for place, (name, value) in enumerate(changes.items()):
            is_read_later = name in re.findall(
                r"\w+", " ".join(list(changes.values())[place + 1 :])
            )
            if is_read_later:
                early[name] = self.assign(value)
            else:
                self.emit(f"{name} = {value}")
        for name, value in early.items():
            self.emit(f"{name} = {value}")
        self._jumps += 1
        self.emit("again = True; break" if self._open_attempts else "continue")

    def _compile_goal_arguments(self, goal: Call, arguments: list[Term], rest: list[Goal]) -> None:
        """Replace each conjunction that findall/3 or the like is given by one compiled goal."""
        for place in GOAL_ARGUMENTS.get(key_of(goal.term), ()):
            body = arguments[place - 1]
            if not (is_connective(body) and is_known_body(body)):
                continue
            others = arguments[: place - 1] + arguments[place:]
            wanted = {
                *self.scope.locals,
                *variables_of(rest, *others, *self.scope.outputs.values()),
            }
            shared = [variable for variable in variables(body) if variable in wanted]
            barrier = Ref()
            goals = translate(body, barrier, self.compilation.link)
            name = CompiledGoal("$compiled goal")
            name.procedure = Procedure(self._step(goals, shared, at_top=frozenset({barrier})))
            arguments[place - 1] = (name, *shared)

    def continuation(
        self,
        goals: list[Goal],
        scope: Scope | None = None,
        awaited: Mapping[Ref, str] = {},
        *,
        is_else: bool = False,
    ) -> str:
        """An expression for the frame that runs goals, fills the outputs, and goes on with `k`.

        Args:
            goals: The goals.
            scope: What is known when the frame is made, if not what is known at this line.
            awaited: The box in which each of some variables will have been put by then.
            is_else: Whether the frame is the choice point of an else branch.
        """
        scope = scope or self.scope
        live = variables_of(goals, *scope.outputs.values())
        saved = [variable for variable in live if variable in scope.locals]
        boxed = [variable for variable in live if variable in awaited]
        outputs = list(scope.outputs.values())
        layout = (tuple(saved), tuple(boxed), tuple(map(id, outputs)), scope.at_top)
        key = (tuple(goals), layout, is_else)
        if key not in self.compilation.steps:
            step = self._step(goals, saved, boxed, outputs, scope.at_top)
            step.concludes = is_else
            self.compilation.steps[key] = step, outputs  # their ids stay theirs while they are held
        step, _ = self.compilation.steps[key]
        data = [
            *map(scope.locals.__getitem__, saved),
            *map(awaited.__getitem__, boxed),
            *scope.outputs,
        ]
        return f"({', '.join([self.constant(step), 'k', *data])})"

    def _step(
        self,
        goals: list[Goal],
        saved: list[Ref],
        boxed: Any = (),
        outputs: Any = (),
        at_top: frozenset[Ref] = frozenset(),
    ) -> Any:
        """The step that runs goals, given the frame `(step, k, *saved, *boxed, *outputs)`."""
        compilation, rule = self.compilation, self.rule

        def write() -> BodySource:
            source = BodySource(compilation)
            source.rule, scope = rule, source.scope
            scope.locals = {variable: source.local() for variable in [*saved, *boxed]}
            scope.outputs = {source.local(): term for term in outputs}
            scope.at_top = at_top
            with source.block("def step(m, frame):"):
                source.emit(
                    f"{', '.join(['_', 'k', *scope.locals.values(), *scope.outputs])} = frame"
                )
                for variable in boxed:
                    source.emit(f"{scope.locals[variable]} = {scope.locals[variable]}.value")
                source.body(goals)
            return source

        step = deferred(write)
        step.rule = rule
        return step


def _skeleton(name: Term, arity: Term) -> Term | None:
    """The compound term that functor/3 builds, if that is small and all is in order."""
    name, arity = deref(name), deref(arity)
    if type(name) is not str or type(arity) is not int or not 0 < arity < 100:
        return None
    parts: list[Term] = [name]
    while arity:
        parts.append(Ref())
        arity -= 1
    return tuple(parts)
