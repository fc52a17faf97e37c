"""Code for calls. A call is a Python call, and a predicate's call of itself is a turn of a loop."""

from collections import Counter
from collections.abc import Sequence

from fraclog.prolog.engine.compiler.closures import ClosureSource
from fraclog.prolog.engine.compiler.goals import (
    BodyGoal,
    PredicateCall,
    variables_of,
)
from fraclog.prolog.engine.compiler.source import listed
from fraclog.prolog.engine.linking import (
    BOXING,
    Mode,
)
from fraclog.prolog.terms import Ref, Term, arguments_of, key_of
from fraclog.prolog.terms.walks import occurrences, variables

_PASS_ON_THEIR_FRAME = frozenset({"call", ":", "phrase", ">>"})
"""The built-ins through which a program may loop in constant space."""


class CallSource(ClosureSource):
    """Adds the code for calls."""

    def call(self, goal: PredicateCall, rest: list[BodyGoal]) -> None:
        """Call a predicate, with the goals `rest` as its continuation."""
        self.push_alternative(rest)
        procedure, arguments = goal.procedure, list(arguments_of(goal.term))
        if procedure.is_system and self.compile_meta_arguments(goal, arguments, rest):
            with self.branch("if m.monitors:"):  # a tracer must show the goal as it was written
                called = listed(self.constant(procedure), self.build(goal.term))
                self.emit(f"return m.enter({called}, {self.continuation(rest)})")
        is_closure = self.calls_closure(goal)
        boxed = self._mode_of(arguments)
        takes_boxes = is_closure or procedure.definition or (procedure.enter, boxed) in BOXING
        is_builtin = procedure.is_system and not takes_boxes
        mode = None if is_builtin else boxed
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
            self.call_closure(procedure, k, values, mode)
        elif is_self and mode == self.compilation.mode and self.loop_arguments is not None:
            self.jump(dict(zip(["k", *self.loop_arguments], [k, *values], strict=True)))
        else:
            self.tail_call(self.constant(procedure.entry(mode)), k, *values)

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
