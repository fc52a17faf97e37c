"""Code that builds terms and takes them apart.

The scheme is that of Warren's abstract machine (1983): a pattern is read if the term is there and
built if it is not, and a variable's first occurrence costs nothing.
"""

from functools import partial
from typing import Any

from fraclog.prolog.engine.compiler.source import FunctionSource, listed
from fraclog.prolog.terms import NIL, Ref, Term, arguments_of
from fraclog.prolog.terms.walks import is_ground, is_small, substitute, variables

_MOST_PATTERN_DEPTH = 5
"""Each level of a pattern repeats the code that builds the levels below it."""


def is_simple_constant(term: Term) -> bool:
    """Whether Python's own == tells this constant from all others of its type."""
    return type(term) in (str, int) or term is NIL


def principal_functor(term: Term) -> tuple[Any, Any]:
    """The name and arity of a compound term, or a constant and its type."""
    return (term[0], len(term) - 1) if type(term) is tuple else (term, type(term))


def _instance(template: Term, own: list[Ref], *values: Term) -> Term:
    return substitute(template, dict(zip(own, values, strict=True)).__getitem__)


class TermSource(FunctionSource):
    """Adds the code that builds and matches terms."""

    def is_new(self, term: Term) -> bool:
        """Whether this is a variable that has not occurred yet."""
        return type(term) is Ref and term not in self.scope.locals

    def build(self, term: Term) -> str:
        """An expression for a term. Its new variables are made first."""
        if self.is_new(term):
            self.scope.locals[term] = self.local()
            self._make_variable(self.scope.locals[term])
        if type(term) is Ref:
            return self.scope.locals[term]
        if type(term) is not tuple or is_ground(term):
            return self.constant(term)
        if is_small(term):
            return f"({', '.join(map(self.build, term))})"
        own = list(variables(term))
        instance = self.constant(partial(_instance, term, own))
        return f"{instance}({', '.join(map(self.build, own))})"

    def _make_variable(self, name: str) -> None:
        """`Ref()` written out, since the call of its `__init__` would nearly double the cost."""
        self.emit(f"{name} = next(blanks); {name}.value = None; {name}.stamp = 0")

    def hold(self, term: Term) -> str:
        """A local that holds a term."""
        if type(term) is Ref:
            return self.build(term)
        name = self.assign(self.build(term))
        self.scope.kinds[name] = "int" if type(term) is int else "bound"
        return name

    def dereference(self, name: str) -> str:
        """A local that holds what the local `name` stands for: if it is safe, the same one."""
        scope = self.scope
        if name in scope.kinds or name in scope.dereferenced:
            return name
        if scope.alternative is not None and scope.may_have_bound:
            name = self.assign(name)  # the alternative must not see a binding that was undone
        self.emit(f"while type({name}) is Ref and {name}.value is not None: {name} = {name}.value")
        scope.dereferenced.add(name)
        return name

    def is_constant(self, name: str, constant: Term) -> str:
        """The condition that a dereferenced local is this simple constant."""
        if type(constant) is int and self.scope.kinds.get(name) != "int":
            return f"{name} == {self.constant(constant)} and type({name}) is int"
        return f"{name} is NIL" if constant is NIL else f"{name} == {self.constant(constant)}"

    def compound_case(self, arity: int) -> tuple[str, list[str]]:
        """The `case` for any compound term of this arity, and the new locals of its arguments.

        Its name goes in the local `name`. Python's `match` takes a tuple apart in half the time
        that `type`, `len` and an assignment would.
        """
        parts = [self.local() for _ in range(arity)]
        return f"case ({listed('name', *parts)})", parts

    def match(self, name: str, pattern: Term, depth: int = 0) -> None:
        """Unify the value of the local `name` with a pattern, or fail."""
        recognised, parts = self.scope.recognised.get(name, (None, []))
        if self.is_new(pattern):
            self.scope.locals[pattern] = name
        elif type(pattern) is Ref:
            self.unify_locals(name, self.scope.locals[pattern])
        elif principal_functor(pattern) == recognised:
            for part, argument in zip(parts, arguments_of(pattern), strict=True):
                self.match(part, argument, depth)
        elif is_simple_constant(pattern):
            self._match_constant(self.dereference(name), pattern)
        elif type(pattern) is tuple and depth < _MOST_PATTERN_DEPTH and is_small(pattern):
            self._read_or_build(self.dereference(name), pattern, depth)
        else:
            self.unify_locals(name, self.hold(pattern))

    def unify_locals(self, left: str, right: str) -> None:
        """Unify the values of two locals, or fail."""
        kinds = self.scope.kinds
        if kinds.get(left) == "int":
            left, right = right, left
        if kinds.get(right) != "int":
            self.require_binding(f"{left} is {right} or unify({left}, {right}, m.record)")
            return
        left = self.dereference(left)
        self._note_trail()
        with self.branch(f"if type({left}) is Ref:"):
            self._bind(left, right)
        self.emit(f"elif type({left}) is not int or {left} != {right}: {self.failure()}")
        self.note_binding()

    def _match_constant(self, name: str, constant: Term) -> None:
        if name in self.scope.kinds:
            self.require(self.is_constant(name, constant))
            return
        self._note_trail()
        with self.branch(f"if type({name}) is Ref:"):
            self._bind(name, self.constant(constant))
        self.emit(f"elif not ({self.is_constant(name, constant)}): {self.failure()}")
        self.note_binding()

    def _read_or_build(self, name: str, pattern: Term, depth: int) -> None:
        functor, *arguments = pattern
        case, parts = self.compound_case(len(arguments))
        reading = f"{case} if name == {self.constant(functor)}:"

        def read() -> None:
            for part, argument in zip(parts, arguments, strict=True):
                self.match(part, argument, depth + 1)

        if name in self.scope.kinds:
            with self.block(f"match {name}:"):
                self.emit(f"{reading} pass")
                self.emit(f"case _: {self.failure()}")
            read()
            return
        self._note_trail()
        new = [variable for variable in variables(pattern) if self.is_new(variable)]
        with self.block(f"match {name}:"):
            with self.branch(reading):
                self.emit("pass")
                read()
                after_reading = self.scope
            # A new variable must end up in the same local, whether it was read or built.
            self.scope.locals, self.scope.count = after_reading.locals, after_reading.count
            with self.branch(f"case _ if type({name}) is Ref:"):
                for variable in new:
                    self._make_variable(self.scope.locals[variable])
                self._bind(name, self.build(pattern))
            self.emit(f"case _: {self.failure()}")
        self.note_binding()

    def require_binding(self, condition: str) -> None:
        """As `require`, for a condition that may bind variables."""
        self.note_binding()
        self.require(condition)

    def _bind(self, name: str, value: str) -> None:
        self.emit(f"{name}.value = {value}")
        self.note_binding()
        self.emit(f"if m.record({name}): {self.failure()}")

    def _note_trail(self) -> None:
        """Before the first code that may bind, note how far the alternative must undo."""
        if self.scope.alternative is not None and self.scope.mark is None:
            self.scope.mark = self.assign("len(m.trail)")

    def note_binding(self) -> None:
        """Allow for the next line, or one since `_note_trail`, having bound a variable."""
        self._note_trail()
        self.scope.may_have_bound = True
        self.scope.dereferenced.clear()
