"""Python source under construction, and functions that are written when they are first called."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat, starmap
from types import CodeType, FunctionType
from typing import Any, Literal

from fraclog.prolog.engine.arithmetic import checked_result, evaluate
from fraclog.prolog.engine.linking import Box
from fraclog.prolog.engine.runtime.callers import BUILTIN_AT_LINE, COMPILED_FILE, RULE_AT_LINE
from fraclog.prolog.store import StoredRule
from fraclog.prolog.terms import NIL, Key, Ref, Term
from fraclog.prolog.terms.unify import identical, unify

_RUNTIME = {
    "Box": Box,
    "NIL": NIL,
    "Ref": Ref,
    "blanks": starmap(object.__new__, repeat((Ref,))),
    "checked_result": checked_result,
    "evaluate": evaluate,
    "identical": identical,
    "unify": unify,
}
"""The names that generated code may use, besides Python's own and its constants."""


@dataclass
class Alternative:
    """A choice point that has not been pushed, and never will be if a cut comes soon enough.

    Until then, failure is a `break` out of a loop that runs once, and the code for the alternative
    follows that loop. This is known as shallow backtracking.
    """

    frame: Callable[[], str]
    """Gives the expression for the frame of the choice point."""
    is_needed: str | None = None
    """An expression that is false if the alternative is sure to fail."""
    is_reached: bool = False
    """Whether any `break` leads to it."""


@dataclass
class Scope:
    """What is known at one line of the source. A *local* is the name of a Python variable."""

    locals: dict[Ref, str] = field(default_factory=dict)
    """The local that holds each variable which has occurred on the way to this line."""
    kinds: dict[str, Literal["int", "number", "bound"]] = field(default_factory=dict)
    """The locals that are known to hold a value, and no variable or reference."""
    recognised: dict[str, tuple[Hashable, list[str]]] = field(default_factory=dict)
    """For each local that a switch has recognised, its principal functor and its arguments."""
    dereferenced: set[str] = field(default_factory=set)
    outputs: dict[str, Term] = field(default_factory=dict)
    """The boxes that are still to be filled, and the term that is due in each."""
    at_top: frozenset[Ref] = frozenset()
    """The barriers with no choice point above them, whose height need not have been noted."""
    alternative: Alternative | None = None
    mark: str | None = None
    """The local that holds the length of the trail to which the alternative goes back."""
    may_have_bound: bool = False
    """Whether the trail may have grown since the mark."""
    count: int = 0
    """How many locals have been named. Branches reuse names, which keeps Python's frames small."""

    def copy(self) -> "Scope":
        """A scope for one branch, which may change without changing this one."""
        return Scope(  # `dataclasses.replace` is a measurable share of the time to compile
            locals=self.locals.copy(),
            kinds=self.kinds.copy(),
            recognised=self.recognised.copy(),
            dereferenced=self.dereferenced.copy(),
            outputs=self.outputs.copy(),
            at_top=self.at_top,
            alternative=self.alternative,
            mark=self.mark,
            may_have_bound=self.may_have_bound,
            count=self.count,
        )


class FunctionSource:
    """The source of one function."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.scope = Scope()
        self.rule: StoredRule | None = None
        """The rule that the lines being written belong to."""
        self._rules: list[StoredRule | None] = []
        self._builtins: dict[int, Key] = {}
        self._constants: dict[str, Any] = {}
        self._indent = 0

    def emit(self, line: str) -> None:
        """Add a line."""
        self.lines.append(" " * self._indent + line)
        self._rules.append(self.rule)

    def blame_line(self, builtin: Key) -> None:
        """Have an error in the latest line name this built-in."""
        self._builtins[len(self.lines)] = builtin

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        """Indent what is written within, under the line `opening`."""
        self.emit(opening)
        self._indent += 1
        yield
        self._indent -= 1

    @contextmanager
    def branch(self, opening: str) -> Iterator[None]:
        """As `block`, for code that may not run. What it learns is forgotten afterwards."""
        outer = self.scope
        self.scope = outer.copy()
        with self.block(opening):
            yield
        self.scope = outer

    def local(self) -> str:
        """A new local."""
        self.scope.count += 1
        return f"t{self.scope.count}"

    def assign(self, expression: str) -> str:
        """A new local that holds the value of `expression`."""
        name = self.local()
        self.emit(f"{name} = {expression}")
        return name

    def named(self, expression: str) -> str:
        """As `assign`, unless `expression` is a local already."""
        return expression if re.fullmatch(r"k|[at]\d+", expression) else self.assign(expression)

    def constant(self, value: Any) -> str:
        """An expression for any Python value."""
        if type(value) is int and 0 <= value < 1 << 30:
            return str(value)
        if value is NIL:
            return "NIL"
        name = f"c{len(self._constants)}"
        self._constants[name] = value
        return name

    def failure(self) -> str:
        """The statement that fails."""
        scope = self.scope
        if scope.alternative is None:
            return "return None"
        scope.alternative.is_reached = True
        return f"m.undo({scope.mark}); break" if scope.may_have_bound else "break"

    def require(self, condition: str) -> None:
        """Fail unless `condition` is true."""
        self.emit(f"if not ({condition}): {self.failure()}")

    def install(self, function: Any) -> None:
        """Make `function` run this source."""
        function.__globals__.update(_RUNTIME, **self._constants)
        function.__globals__[RULE_AT_LINE] = self._rules
        function.__globals__[BUILTIN_AT_LINE] = self._builtins
        # Python tunes a code object to the globals that it meets, so each function gets a copy.
        function.__code__ = _compiled("\n".join(self.lines)).replace()


def listed(*expressions: str) -> str:
    """Expressions with commas between them."""
    return ", ".join(expressions)


@lru_cache(maxsize=2048)
def _compiled(source: str) -> CodeType:
    module = compile(source, COMPILED_FILE, "exec")
    return next(constant for constant in module.co_consts if type(constant) is CodeType)


def deferred(write: Callable[[], FunctionSource]) -> Any:
    """A function whose source `write` gives when it is first called.

    Most of a predicate's continuations, retries and cases never run, and so cost nothing.
    """

    def first_call(m: Any, *arguments: Any) -> Any:
        write().install(function)
        m.interrupt()  # a row of first calls would take too much of Python's stack
        return function(m, *arguments)

    stub = _compiled("def stub(*arguments): return first_call(*arguments)")
    function: Any = FunctionType(stub, {"first_call": first_call})
    return function
