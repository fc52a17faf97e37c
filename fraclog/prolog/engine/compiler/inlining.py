"""Code that runs a built-in without leaving the function, so that it needs no continuation."""

from typing import Any

from fraclog.prolog.engine.bags import Bag
from fraclog.prolog.engine.compiler.calls import CallSource
from fraclog.prolog.engine.compiler.goals import BodyGoal, PredicateCall
from fraclog.prolog.engine.compiler.source import listed
from fraclog.prolog.engine.linking import UNBOUND, CallSite
from fraclog.prolog.engine.registry import PURE, PURE_RELATIONS, RESERVED
from fraclog.prolog.terms import NIL, Ref, Term, arguments_of, key_of, make_list
from fraclog.prolog.terms.order import compare
from fraclog.prolog.terms.walks import unroll, variables


class InlineSource(CallSource):
    """Adds the code for such built-ins. Where one is used in a rare way, it is called as usual."""

    def inline(self, goal: PredicateCall, rest: list[BodyGoal]) -> bool:
        """Run a goal inline, or write nothing and return False.

        Args:
            goal: The goal.
            rest: The goals after it, for the cases in which it is called after all.
        """
        if self._write_out(goal, rest):
            return True
        step = goal.procedure.enter
        if step not in PURE and step not in PURE_RELATIONS:
            return False
        if key_of(goal.term) not in RESERVED:  # the program may yet define its own
            now = f"{self.constant(goal.procedure)}.enter"
            self._call_if(f"{now} is not {self.constant(step)}", goal, rest)
        if step in PURE:
            values = [self._dereferenced(argument) for argument in arguments_of(goal.term)]
            self.require_binding(f"{self.constant(PURE[step])}({listed('m', *values)})")
            self.blame_line(key_of(goal.term))
        else:
            self._take_only_row(PURE_RELATIONS[step], goal, rest)
        return True

    def collect(self, step: Term) -> None:
        """Run a `step` of a findall, which is the term of a `Collect`."""
        match step:
            case ("open", bag):
                self.scope.locals[bag] = self.assign(f"{self.constant(Bag)}()")
            case ("fill", bag, template, goal):
                site = self.constant(CallSite())
                with self.branch(f"if {site}.declined_at != m.engine.generation:"):
                    values = listed("m", site, self.build(template), self.build(goal))
                    self.require(f"not {self.build(bag)}.fill_in_bulk({values})")
            case ("keep", bag, template):
                self.emit(f"{self.build(bag)}.keep(m, {self.build(template)})")
            case ("list", bag, found, tail):
                self.note_binding()  # closing a bag may trail its constraints
                parts = listed(f"{self.build(bag)}.close(m)", self.build(tail))
                self.match(self.assign(f"{self.constant(make_list)}({parts})"), found)
            case ("count", bag, count):
                self.match(self._value(f"len({self.build(bag)}.close(m))", "int"), count)

    def _write_out(self, goal: PredicateCall, rest: list[BodyGoal]) -> bool:
        """Run the usual mode of one of the commonest built-ins with little or no call."""
        match goal.term:
            case ("functor", term, name, arity) if self.is_new(term):
                parts = listed(*map(self._dereferenced, (name, arity)))
                built = self._value(f"{self.constant(_skeleton)}({parts})", "bound")
                self._call_if(f"{built} is None", goal, rest)
                self.match(built, term)
            case ("functor", term, name, arity):
                held = self.dereference(self.hold(term))
                self._call_if(f"type({held}) is Ref", goal, rest)
                is_compound = f"type({held}) is tuple"
                self.match(self._value(f"{held}[0] if {is_compound} else {held}", "bound"), name)
                self.match(self._value(f"len({held}) - 1 if {is_compound} else 0", "int"), arity)
            case ("arg", place, term, argument) if not self.is_new(place):
                number, held = (self.dereference(self.hold(part)) for part in (place, term))
                is_usual = f"type({number}) is int and type({held}) is tuple"
                self._call_if(f"not ({is_usual} and 0 < {number} < len({held}))", goal, rest)
                self.match(self.assign(f"{held}[{number}]"), argument)
            case ("compare", order, left, right) if self.is_new(order):
                a, b = self._dereferenced(left), self._dereferenced(right)
                of_constants = f"'<' if {a} < {b} else '>' if {a} > {b} else '='"
                of_any = f"('=', '>', '<')[{self.constant(compare)}({a}, {b})]"
                sign = f"({of_constants}) if type({a}) is type({b}) in (int, str) else {of_any}"
                self.match(self._value(sign, "bound"), order)
            case ("=..", term, parts) if self.is_new(term) and term not in variables(parts):
                built = self._value(f"{self.constant(_assembled)}({self.build(parts)})", "bound")
                self.blame_line(("=..", 2))
                self._call_if(f"{built} is None", goal, rest)
                self.match(built, term)
            case ("=..", term, parts) if self._may_be_any_list(parts, term):
                held = self._dereferenced(term)
                self._call_if(f"type({held}) is not tuple", goal, rest)
                self.match(self._value(f"{self.constant(make_list)}({held})", "bound"), parts)
            case ("length", whole, length) if self.is_new(length) and not self.is_new(whole):
                items, tail = self.local(), self.local()
                self.emit(f"{items}, {tail} = {self.constant(unroll)}({self.build(whole)})")
                self.blame_line(("length", 2))
                self._call_if(f"{tail} is not NIL", goal, rest)
                self.match(self._value(f"len({items})", "int"), length)
            case _:
                return False
        return True

    def _may_be_any_list(self, pattern: Term, other: Term) -> bool:
        """Whether a pattern is sure to be a list or a partial one, whatever `other` is bound to."""
        _, tail = unroll(pattern)
        return tail is NIL or (self.is_new(tail) and tail not in variables(other))

    def _take_only_row(self, relation: Any, goal: PredicateCall, rest: list[BodyGoal]) -> None:
        arguments = arguments_of(goal.term)
        results = self.places_of_results(arguments)
        values = [
            self.constant(UNBOUND) if place in results else self._dereferenced(argument)
            for place, argument in enumerate(arguments)
        ]
        row = [self.local() for _ in arguments]
        with self.block(f"match {self.constant(relation)}({listed('m', *values)}):"):
            self.blame_line(key_of(goal.term))
            self.emit(f"case [[{listed(*row)}]]: pass")
            self.emit(f"case []: {self.failure()}")
            with self.branch("case _:"):
                self.call(goal, rest)
        for place, (value, found) in enumerate(zip(values, row, strict=True)):
            if place in results:
                self.scope.locals[arguments[place]] = found
            else:
                self.unify_locals(value, found)

    def _call_if(self, condition: str, goal: PredicateCall, rest: list[BodyGoal]) -> None:
        with self.branch(f"if {condition}:"):
            self.call(goal, rest)

    def _dereferenced(self, term: Term) -> str:
        """A local that holds what a term stands for now."""
        is_old_variable = type(term) is Ref and not self.is_new(term)
        return self.dereference(self.hold(term)) if is_old_variable else self.hold(term)

    def _value(self, expression: str, kind: Any) -> str:
        name = self.assign(expression)
        self.scope.kinds[name] = kind
        return name


def _skeleton(name: Term, arity: Term) -> Term | None:
    """The compound term that functor/3 builds, if that is small and all is in order."""
    if type(name) is not str or type(arity) is not int or not 0 < arity < 100:
        return None
    term: Term = (name, Ref())
    while arity > 1:
        term += (Ref(),)
        arity -= 1
    return term


def _assembled(parts: Term) -> Term | None:
    """The compound term that =../2 builds, if all is in order."""
    items, tail = unroll(parts)
    return tuple(items) if tail is NIL and len(items) > 1 and type(items[0]) is str else None
