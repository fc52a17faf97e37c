"""Code for calls, continuations and choice points.

A function runs a body as far as its first call. What remains is a *continuation*: another function,
and a frame that holds only the variables which are still needed. The call itself is a Python call,
and a predicate's call of itself is a turn of a loop.
"""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fraclog.prolog.engine.compiler.expressions import ExpressionSource
from fraclog.prolog.engine.compiler.goals import (
    BodyGoal,
    PredicateCall,
    is_known_body,
    translate,
    variables_of,
)
from fraclog.prolog.engine.compiler.lambdas import Definer, compiled_lambda
from fraclog.prolog.engine.compiler.source import Alternative, Scope, listed
from fraclog.prolog.engine.control import GOAL_ARGUMENTS, is_connective
from fraclog.prolog.engine.linking import (
    BOXING,
    CallSite,
    Compilable,
    Linker,
    Mode,
    Procedure,
    compiled_name,
)
from fraclog.prolog.engine.registry import RESERVED
from fraclog.prolog.syntax.meta_arguments import META_ARGUMENTS
from fraclog.prolog.terms import NIL, Ref, Term, arguments_of, key_of
from fraclog.prolog.terms.walks import is_compound, occurrences, variables

_MOST_CLOSURE_ARGUMENTS = 4
"""A closure that has more arguments of its own is left to call/N."""

_PASS_ON_THEIR_FRAME = frozenset({"call", ":", "phrase", ">>"})
"""The built-ins through which a program may loop in constant space."""


@dataclass
class Compilation:
    """What all the functions of one predicate in one mode share."""

    link: Linker
    define: Definer
    mode: Mode
    definition: Compilable | None = None
    steps: dict[Hashable, Any] = field(default_factory=dict)
    """The continuations so far, so that branches which meet again get the same one."""


class FrameLayout(NamedTuple):
    """What a continuation is given. Its frame is `(step, k, *saved, *boxed, *outputs)`."""

    saved: tuple[Ref, ...]
    """The variables whose values it holds."""
    at_top: frozenset[Ref]
    """As in `Scope`."""
    boxed: tuple[Ref, ...] = ()
    """The variables for which it holds the box that a callee has filled."""
    outputs: tuple[Term, ...] = ()
    """The term that is due in each of the boxes that it must fill."""


class CallSource(ExpressionSource, ABC):
    """Adds the code for calls."""

    def __init__(self, compilation: Compilation) -> None:
        super().__init__()
        self.compilation = compilation
        self.loop_arguments: list[str] | None = None
        """The locals of the arguments, if this function is the predicate's own loop."""
        self.open_attempts = 0
        self._jumps = 0

    @abstractmethod
    def step(self, goals: list[BodyGoal], layout: FrameLayout) -> Any:
        """The step that runs `goals`, given a frame with this layout."""

    @contextmanager
    def attempt(self, alternative: Alternative) -> Iterator[None]:
        """Write code that has an alternative, whose own code must follow if it is reached."""
        jumps, start = self._jumps, len(self.lines)
        self.emit("pass")
        self.open_attempts += 1
        with self.branch("while True:"):
            self.scope.alternative = alternative
            self.scope.mark, self.scope.may_have_bound = None, False
            yield
        self.open_attempts -= 1
        if self._jumps > jumps:  # Python cannot continue an outer loop from an inner one
            self.lines[start] = self.lines[start].replace("pass", "again = False")
            self.emit(f"if again: {'break' if self.open_attempts else 'continue'}")

    def push_alternative(self, goals: list[BodyGoal]) -> None:
        """Push the alternative, if there is one, and note any heights that `goals` will cut to."""
        scope = self.scope
        if barriers := scope.at_top.intersection(variables_of(goals)):
            scope.locals |= dict.fromkeys(barriers, self.assign("len(m.choices)"))
        scope.at_top = frozenset()
        if (alternative := scope.alternative) is not None:
            push = f"m.choices.append(({scope.mark or 'len(m.trail)'}, {alternative.frame()}))"
            self.emit(f"if {alternative.is_needed}: {push}" if alternative.is_needed else push)
            scope.alternative = None

    def fill_outputs(self) -> None:
        """Put into each box the term that is due in it."""
        for box, term in self.scope.outputs.items():
            self.emit(f"{box}.value = {self.build(term)}")
        self.scope.outputs = {}

    def call(self, goal: PredicateCall, rest: list[BodyGoal]) -> None:
        """Call a predicate, with the goals `rest` as its continuation."""
        self.push_alternative(rest)
        procedure, arguments = goal.procedure, list(arguments_of(goal.term))
        if procedure.is_system:
            self._compile_meta_arguments(goal, arguments, rest)
        is_closure = self._calls_closure(goal)
        mode = self._mode_of(arguments)
        takes_boxes = is_closure or procedure.definition or (procedure.enter, mode) in BOXING
        is_builtin = procedure.is_system and not takes_boxes
        if is_builtin:
            mode = None
        is_last = not rest and not self._keeps_frame(goal)
        results = [arguments[place] for place in mode or ()]
        needed = variables_of(rest, *self.scope.outputs.values()) if results else []
        boxes = {each: self._box(each, is_last) if each in needed else "m.void" for each in results}
        values = [
            boxes[argument] if place in (mode or ()) else self.build(argument)
            for place, argument in enumerate(arguments)
        ]
        if is_last:
            self.fill_outputs()
        k = "k" if is_last else self.continuation(rest, awaited=boxes)
        is_self = procedure.definition is self.compilation.definition
        if is_builtin:
            self.emit(f"return ({self.constant(procedure)}.enter, {listed(k, *values)})")
        elif is_closure:
            self._call_closure(procedure, k, values, mode)
        elif is_self and mode == self.compilation.mode and self.loop_arguments is not None:
            self._jump(dict(zip(["k", *self.loop_arguments], [k, *values], strict=True)))
        else:
            self._run(self.constant(procedure.entry(mode)), k, *values)

    def _call_closure(self, call: Procedure, k: str, values: list[str], mode: Mode) -> None:
        """Go straight to the code that a closure names, unless `call`, which is call/N, must."""
        k, closure, *extra = (self.named(value) for value in (k, *values))
        closure = self.dereference(closure)
        unwatched = self.assign(f"None if m.monitors or m.is_proving else {closure}")

        def direct(case: str, name: str, own: list[str]) -> None:
            own_mode = mode and tuple(len(own) + place - 1 for place in mode)
            key = listed(name, str(len(own) + len(extra)), str(own_mode))
            with self.block(f"{case}:"):
                self._run(f"m.entries[{key}]", k, *own, *extra)

        with self.block(f"match {unwatched}:"):
            direct(f"case _ if type({unwatched}) is str", closure, [])
            for arity in range(1, _MOST_CLOSURE_ARGUMENTS + 1):
                case, own = self.compound_case(arity)
                direct(f"{case} if name != ':'" if arity == 2 else case, "name", own)
        self._run(self.constant(call.entry(mode)), k, closure, *extra)

    def _run(self, entry: str, *values: str) -> None:
        # In one expression, Python would look `run` up as a method, which is slower.
        self.emit(f"run = {entry}.run; return run({listed('m', *values)})")

    def _calls_closure(self, goal: PredicateCall) -> bool:
        """Whether a goal is a call/N that adds arguments to a closure which may be bound."""
        name, arity = key_of(goal.term)
        is_call = name == "call" and arity > 1 and (name, arity) in RESERVED
        return is_call and not self.is_new(goal.term[1])

    def _keeps_frame(self, goal: PredicateCall) -> bool:
        """Whether a last call gets a continuation anyway, so that its errors can name this rule."""
        name, _ = key_of(goal.term)
        if not goal.procedure.is_system or name in _PASS_ON_THEIR_FRAME:
            return False
        return self.rule is not None

    def _mode_of(self, arguments: list[Term]) -> Mode:
        """A box is passed for each result."""
        return None if self.compilation.mode is None else self.places_of_results(arguments)

    def places_of_results(self, arguments: Sequence[Term]) -> tuple[int, ...]:
        """Which of a goal's `arguments` are new variables that occur nowhere else in it."""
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
        postponed = {}
        expressions = list(changes.values())
        for place, (name, value) in enumerate(changes.items()):
            read_later = re.findall(r"\w+", " ".join(expressions[place + 1 :]))
            if name in read_later:
                postponed[name] = self.assign(value)
            else:
                self.emit(f"{name} = {value}")
        for name, value in postponed.items():
            self.emit(f"{name} = {value}")
        self._jumps += 1
        self.emit("again = True; break" if self.open_attempts else "continue")

    def _compile_meta_arguments(
        self, goal: PredicateCall, arguments: list[Term], rest: list[BodyGoal]
    ) -> None:
        """Compile each conjunction or lambda that catch/3, maplist/3 or the like is given."""
        key = key_of(goal.term)
        for place, kind in enumerate(META_ARGUMENTS.get(key, "")):
            argument, others = arguments[place], arguments[:place] + arguments[place + 1 :]
            if place + 1 in GOAL_ARGUMENTS.get(key, ()) or kind == "^":
                later = variables_of(rest, *others, *self.scope.outputs.values())
                arguments[place] = self._compiled_goal(argument, set(later), is_grouped=kind == "^")
            elif kind in "123456789" and self._is_lambda(argument, int(kind)):
                # Any other variable is unbound, and stays so, for as long as the goal runs.
                outer = {*self.scope.locals, *variables_of([], *others)}
                define = self.compilation.define
                arguments[place] = compiled_lambda(argument, int(kind), outer, define)

    def _is_lambda(self, term: Term, arity: int) -> bool:
        """Whether a closure is one of yall's, which it is unless the program has its own `>>`."""
        if not is_compound(term, ">>", 2):
            return False
        procedure, _ = self.compilation.link((*term, *[NIL] * arity))
        return bool(procedure.is_system)

    def _compiled_goal(self, goal: Term, elsewhere: set[Ref], *, is_grouped: bool) -> Term:
        """One goal that does the work of a conjunction.

        Args:
            goal: Any goal. Only a conjunction or the like, all of which is known, is replaced.
            elsewhere: The variables that other goals need.
            is_grouped: Whether it is for bagof/3, which needs those that have no `^` too.
        """
        body, quantified = goal, []
        while is_grouped and is_compound(body, "^", 2):
            _, variable, body = body
            quantified.append(variable)
        if not (is_connective(body) and is_known_body(body)):
            return goal
        own = variables_of([], *quantified) if is_grouped else variables(body)
        hidden = {each for each in own if self.is_new(each)} - elsewhere
        shared = tuple(each for each in variables(body) if each not in hidden)
        barrier = Ref()
        goals = translate(body, barrier, self.compilation.link)
        step = self.step(goals, FrameLayout(shared, frozenset({barrier})))
        name = compiled_name(Procedure(step))
        name.source, name.site = (shared, body), CallSite()
        compiled = (name, *shared)
        for variable in quantified:
            if type(variable) is not Ref or variable not in hidden:
                compiled = ("^", variable, compiled)
        return compiled

    def continuation(
        self,
        goals: list[BodyGoal],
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
        saved = tuple(variable for variable in live if variable in scope.locals)
        boxed = tuple(variable for variable in live if variable in awaited)
        layout = FrameLayout(saved, scope.at_top, boxed, tuple(scope.outputs.values()))
        # A term may be too deep to hash. The step holds these, so their ids stay theirs.
        hashable = layout._replace(outputs=tuple(map(id, layout.outputs)))
        key = (self.rule, tuple(goals), hashable, is_else)
        if key not in self.compilation.steps:
            new = self.step(goals, layout)
            new.concludes = is_else  # see tabling/scheduling.py
            self.compilation.steps[key] = new
        step = self.compilation.steps[key]
        data = [scope.locals[variable] for variable in saved]
        data += [awaited[variable] for variable in boxed]
        return f"({listed(self.constant(step), 'k', *data, *scope.outputs)})"
