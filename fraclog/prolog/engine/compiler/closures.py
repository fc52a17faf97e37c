"""Code for goals that are arguments: calling a closure, and compiling a conjunction or a lambda."""

from functools import cache
from operator import is_not

from fraclog.prolog.engine.compiler.continuations import ContinuationSource, FrameLayout
from fraclog.prolog.engine.compiler.goals import (
    BodyGoal,
    PredicateCall,
    is_known_body,
    translate,
    variables_of,
)
from fraclog.prolog.engine.compiler.lambdas import compiled_lambda
from fraclog.prolog.engine.compiler.source import listed
from fraclog.prolog.engine.control import GOAL_ARGUMENTS, is_connective
from fraclog.prolog.engine.linking import (
    CallSite,
    Entry,
    Mode,
    Procedure,
    compiled_name,
)
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import RESERVED
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.syntax.meta_arguments import META_ARGUMENTS
from fraclog.prolog.terms import NIL, Ref, Term, arguments_of, key_of
from fraclog.prolog.terms.walks import is_compound, variables

_MOST_CLOSURE_ARGUMENTS = 4
"""A closure that has more arguments of its own is left to call/N."""


class _OtherClosures:
    """Stands for the entry `call_n`, but goes straight to a module's own plain predicate."""

    def __init__(self, call_n: Entry) -> None:
        self._call_n = call_n

    def run(self, m: PrologMachine, k: Frame, closure: Term, *extra: Term) -> Frame | None:
        if is_compound(closure, ":", 2) and not (m.monitors or m.is_proving):
            module, inner = split_module("user", closure)
            if type(inner) is str or type(inner) is tuple:
                (name, count), declarations = key_of(inner), m.engine.declarations
                arity = count + len(extra)
                stored = declarations.names.get((module, (name, arity)))
                if stored is not None and (stored, arity) not in declarations.meta:
                    entry = m.entries[stored, arity, _mode_after(self._call_n.mode, count)]
                    return entry.run(m, k, *arguments_of(inner), *extra)
        return self._call_n.run(m, k, closure, *extra)


@cache
def _mode_after(mode: Mode, count: int) -> Mode:
    """A call/N's `mode` as its closure's predicate has it, if the closure has `count` arguments."""
    return mode and tuple(count + place - 1 for place in mode)


class ClosureSource(ContinuationSource):
    """Adds the code for goals that are passed on."""

    def call_closure(self, call_n: Procedure, k: str, values: list[str], mode: Mode) -> None:
        """Go straight to the code that a closure names, or else through `call_n`."""
        k, closure, *extra = (self.named(value) for value in (k, *values))
        closure = self.dereference(closure)
        unwatched = self.assign(f"None if m.monitors or m.is_proving else {closure}")

        def direct(case: str, name: str, own: list[str]) -> None:
            key = listed(name, str(len(own) + len(extra)), str(_mode_after(mode, len(own))))
            with self.block(f"{case}:"):
                self.tail_call(f"m.entries[{key}]", k, *own, *extra)

        with self.block(f"match {unwatched}:"):
            direct(f"case _ if type({unwatched}) is str", closure, [])
            for arity in range(1, _MOST_CLOSURE_ARGUMENTS + 1):
                case, own = self.compound_case(arity)
                direct(f"{case} if name != ':'" if arity == 2 else case, "name", own)
        self.tail_call(self.constant(_OtherClosures(call_n.entry(mode))), k, closure, *extra)

    def calls_closure(self, goal: PredicateCall) -> bool:
        """Whether a goal is a call/N that adds arguments to a closure which may be bound."""
        name, arity = key_of(goal.term)
        is_call = name == "call" and arity > 1 and (name, arity) in RESERVED
        return is_call and not self.is_new(goal.term[1])

    def compile_meta_arguments(
        self, goal: PredicateCall, arguments: list[Term], rest: list[BodyGoal]
    ) -> bool:
        """Compile each conjunction or lambda that catch/3, maplist/3 or the like is given.

        Args:
            goal: The call.
            arguments: Its arguments, among which those are replaced.
            rest: The goals after it.

        Returns:
            Whether any was.
        """
        key = key_of(goal.term)
        for place, kind in enumerate(META_ARGUMENTS.get(key, "")):
            argument, others = arguments[place], arguments[:place] + arguments[place + 1 :]
            if place + 1 in GOAL_ARGUMENTS.get(key, ()) or kind == "^":
                later = variables_of(rest, *others, *self.scope.outputs.values())
                arguments[place] = self._compiled_goal(argument, set(later), is_grouped=kind == "^")
            elif kind.isdigit() and kind != "0" and self._is_lambda(argument, int(kind)):
                # A variable that is none of these stays unbound for as long as the goal runs.
                outer = {*self.scope.locals, *variables_of([], *others)}
                define = self.compilation.define
                arguments[place] = compiled_lambda(argument, int(kind), outer, define)
        return any(map(is_not, arguments, arguments_of(goal.term)))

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
