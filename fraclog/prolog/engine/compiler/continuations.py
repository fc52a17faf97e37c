"""Code for continuations and choice points.

A function runs a body as far as its first call. What remains is a *continuation*: another function,
and a frame that holds only the variables which are still needed.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fraclog.prolog.engine.compiler.expressions import ExpressionSource
from fraclog.prolog.engine.compiler.goals import (
    BodyGoal,
    variables_of,
)
from fraclog.prolog.engine.compiler.lambdas import Definer
from fraclog.prolog.engine.compiler.source import Alternative, Scope, listed
from fraclog.prolog.engine.linking import (
    Compilable,
    Linker,
    Mode,
)
from fraclog.prolog.terms import Ref, Term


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


class ContinuationSource(ExpressionSource, ABC):
    """Adds the code that leaves a function, or starts it again."""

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

    def tail_call(self, entry: str, *values: str) -> None:
        """Run the code of an `entry`, with the continuation and the arguments in `values`."""
        # In one expression, Python would look `run` up as a method, which is slower.
        self.emit(f"run = {entry}.run; return run({listed('m', *values)})")

    def jump(self, values: Mapping[str, str]) -> None:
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
