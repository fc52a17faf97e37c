"""Compiles a rule to Python functions, one for each stretch of its body between two calls.

The scheme is that of Warren's abstract machine (1983): a head argument is read if it is there and
built if it is not, a variable's first occurrence costs nothing, and a continuation keeps only the
variables that are still needed. No text from the program enters the source. Atoms, numbers and
procedures are passed in as parameters, so rules of the same shape also share one compilation.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

from fraclog.prolog.engine.arithmetic import COMPARISONS, FUNCTIONS, evaluate
from fraclog.prolog.engine.control import call, goals_of, is_connective, otherwise, solve
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import TESTS
from fraclog.prolog.terms import NIL, Key, Ref, Term, arguments_of, key_of
from fraclog.prolog.terms.unify import unify
from fraclog.prolog.terms.walks import is_compound, is_ground, variables

Code: TypeAlias = Callable[[PrologMachine, Frame, int], Frame | None]
"""Runs a clause, given the call and the number of choice points that its cut leaves."""

Linker: TypeAlias = Callable[[Term], tuple[Any, Term]]
"""Gives the procedure that a goal calls, and the goal without any module."""

_Goals: TypeAlias = list[tuple[Term, str]]
"""Goals in order, each with the name of the height to which a cut in it goes back."""

# Python's parser refuses deeply nested source, and a huge clause would not repay the work.
_MOST_CELLS, _MOST_DEPTH, _MOST_HEAD_DEPTH = 1000, 60, 5

_RUNTIME = {thing.__name__: thing for thing in (Ref, unify, evaluate, call, solve, otherwise)}


def is_compilable(clause: Term) -> bool:
    level, cells = [clause], 0
    for _ in range(_MOST_DEPTH):
        level = [part for term in level for part in arguments_of(term)]
        cells += len(level)
        if not level or cells > _MOST_CELLS:
            break
    return not level


def compile_clause(head: Term, body: Term, link: Linker) -> Code:
    """The code of a clause that is compilable and has no bound variable."""
    compiler = _Compiler(link)
    source = compiler.clause(head, body)
    code, *continuations = _factory(source)(*compiler.constants)
    for step in continuations:
        step.owner = key_of(head)
    return code  # type: ignore[no-any-return]


@lru_cache(maxsize=1024)
def _factory(source: str) -> Any:
    namespace: dict[str, Any] = dict(_RUNTIME)
    exec(compile(source, "<clause>", "exec"), namespace)
    return namespace["factory"]


class _Source:
    """Python source under construction, with the code that builds and matches terms."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.constants: list[Any] = []
        self.known: dict[Ref, str] = {}
        """The local name of each variable that has occurred on the path to this line."""
        self._indent = 1
        self._numbers = count()

    def emit(self, line: str) -> None:
        self.lines.append(" " * self._indent + line)

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        self.emit(opening)
        self._indent += 1
        yield
        self._indent -= 1

    def require(self, condition: str) -> None:
        self.emit(f"if not ({condition}): return None")

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def assign(self, expression: str) -> str:
        name = self.fresh("t")
        self.emit(f"{name} = {expression}")
        return name

    def constant(self, value: Any) -> str:
        self.constants.append(value)
        return f"c{len(self.constants) - 1}"

    def is_new(self, term: Term) -> bool:
        return type(term) is Ref and term not in self.known

    def build(self, term: Term) -> str:
        """An expression for the term."""
        if self.is_new(term):
            self.known[term] = self.assign("Ref()")
        if type(term) is Ref:
            return self.known[term]
        if is_ground(term):
            return self.constant(term)
        return f"({', '.join(map(self.build, term))})"

    def match(self, name: str, pattern: Term, depth: int = 0) -> None:
        """Unify the value of a local, which may be overwritten, with the pattern."""
        if self.is_new(pattern):
            self.known[pattern] = name
        elif type(pattern) is int:
            constant = self.constant(pattern)
            with self._unless_unbound(name, lambda: constant):
                self.require(f"type({name}) is int and {name} == {constant}")
        elif type(pattern) is str or pattern is NIL:
            constant = self.constant(pattern)
            with self._unless_unbound(name, lambda: constant):
                self.require(f"{name} == {constant}")
        elif type(pattern) is tuple and depth < _MOST_HEAD_DEPTH and not is_ground(pattern):
            self._match_compound(name, pattern, depth)
        else:
            self.require(f"unify({name}, {self.build(pattern)}, m.record)")

    def _match_compound(self, name: str, pattern: Term, depth: int) -> None:
        before = dict(self.known)
        with self._unless_unbound(name, lambda: self.build(pattern)):
            written, self.known = self.known, before
            self.require(f"type({name}) is tuple and len({name}) == {len(pattern)}")
            self.require(f"{name}[0] == {self.constant(pattern[0])}")
            # A new variable must end up under one name, whether it was built or read.
            parts = [self.fresh("t") for _ in pattern[1:]]
            self.emit(f"_, {', '.join(parts)} = {name}")
            for part, argument in zip(parts, pattern[1:], strict=True):
                self.match(part, argument, depth + 1)
            for variable, local in written.items():
                if self.known[variable] != local:
                    self.emit(f"{local} = {self.known[variable]}")
        self.known = written

    @contextmanager
    def _unless_unbound(self, name: str, value: Callable[[], str]) -> Iterator[None]:
        """Bind the local if it is an unbound variable, and open the block for when it is not."""
        with self.block(f"while type({name}) is Ref:"):
            with self.block(f"if {name}.value is None:"):
                self.emit(f"{name}.value = {value()}")
                self.emit(f"if m.record({name}): return None")
                self.emit("break")
            self.emit(f"{name} = {name}.value")
        with self.block("else:"):
            yield

    def number(self, expression: Term) -> str:
        """An expression for the value of an arithmetic expression."""
        if type(expression) in (int, float):
            return self.constant(expression)
        if type(expression) is tuple and key_of(expression) in FUNCTIONS:
            function = self.constant(FUNCTIONS[key_of(expression)])
            return f"{function}({', '.join(map(self.number, expression[1:]))})"
        term = self.build(expression)
        if type(expression) is Ref:
            return f"({term} if type({term}) is int else evaluate({term}))"
        return f"evaluate({term})"


class _Compiler(_Source):
    def __init__(self, link: Linker) -> None:
        super().__init__()
        self._link = link
        self._waiting: list[tuple[str, list[str], dict[Ref, str], _Goals]] = []

    def clause(self, head: Term, body: Term) -> str:
        with self.block("def clause(m, frame, cut):"):
            names = [self.fresh("a") for _ in arguments_of(head)]
            self.emit(f"_, {', '.join(['k', *names])} = frame")
            for name, pattern in zip(names, arguments_of(head), strict=True):
                self.match(name, pattern)
            self._body([(body, "cut")])
        steps = ["clause"]
        while self._waiting:
            step, saved, self.known, goals = self._waiting.pop()
            steps.append(step)
            with self.block(f"def {step}(m, frame):"):
                self.emit(f"_, {', '.join(['k', *saved])} = frame")
                self._body(goals)
        self.emit(f"return [{', '.join(steps)}]")
        parameters = ", ".join(f"c{place}" for place in range(len(self.constants)))
        return "\n".join([f"def factory({parameters}):", *self.lines])

    def _continuation(self, goals: _Goals) -> str:
        """An expression for the frame that runs the goals, and then `k`."""
        if not goals:
            return "k"
        needed = (variable for goal, _ in goals for variable in variables(goal))
        live = {variable: self.known[variable] for variable in needed if variable in self.known}
        cuts = [cut for goal, cut in goals if "!" in goals_of(goal)]
        step, saved = self.fresh("step"), list(dict.fromkeys([*live.values(), *cuts]))
        self._waiting.append((step, saved, live, goals))
        return f"({', '.join([step, 'k', *saved])})"

    def _body(self, goals: _Goals) -> None:
        """Code that runs the goals, and returns on every path."""
        while goals:
            (goal, cut), *goals = goals
            if is_compound(goal, ",", 2):
                goals = [(goal[1], cut), (goal[2], cut), *goals]
            elif is_compound(goal, "\\+", 1) and _is_body(goal[1]):
                self._if_then(goal[1], [("fail", cut)], goals)
                if not _is_test(goal[1]):
                    return
            elif is_connective(goal) and not _is_soft(goal):
                self._branches(goal, cut, goals)
                return
            elif not self._inline(goal, cut):
                self._call(goal, cut, goals)
                return
        self.emit("return k")

    def _inline(self, goal: Term, cut: str) -> bool:
        """Code for a goal that needs no frame. False if it is not such a goal."""
        if goal == "!":
            self.emit(f"del m.choices[{cut}:]")
        elif goal in ("fail", "false"):
            self.emit("return None")
        elif _is_test(goal):
            self.require(self._test(goal))
        elif is_compound(goal, "is", 2):
            self.match(self.assign(self.number(goal[2])), goal[1])
        elif is_compound(goal, "=", 2):
            value, pattern = goal[:0:-1] if self.is_new(goal[1]) else goal[1:]
            self.match(self.assign(self.build(value)), pattern)
        else:
            return bool(goal == "true")
        return True

    def _test(self, goal: Term) -> str:
        if goal[0] == ",":
            return f"{self._test(goal[1])} and {self._test(goal[2])}"
        if goal[0] in COMPARISONS:
            comparison = self.constant(COMPARISONS[goal[0]])
            return f"{comparison}({self.number(goal[1])}, {self.number(goal[2])})"
        return f"{self.constant(TESTS[key_of(goal)])}(m, {', '.join(map(self.build, goal[1:]))})"

    def _call(self, goal: Term, cut: str, rest: _Goals) -> None:
        if is_connective(goal):
            step, data = "solve", [self.build(goal), cut if "!" in goals_of(goal) else "0"]
        elif type(goal) in (tuple, str):
            procedure, goal = self._link(goal)
            step = f"{self.constant(procedure)}.enter"
            data = [self.build(argument) for argument in arguments_of(goal)]
        else:
            step, data = "call", [self.build(goal)]
        self.emit(f"return ({', '.join([step, self._continuation(rest), *data])})")

    def _branches(self, goal: Term, cut: str, rest: _Goals) -> None:
        if rest:
            # The branches meet again in a frame, so what they share with it must exist by now.
            later = {variable for other, _ in rest for variable in variables(other)}
            for variable in filter(later.__contains__, variables(goal)):
                self.build(variable)
            self.emit(f"k = {self._continuation(rest)}")
        _, left, right = (";", goal, "fail") if goal[0] == "->" else goal
        if is_compound(left, "->", 2):
            self._if_then(left[1], [(left[2], cut)], [(right, cut)])
            if _is_test(left[1]):
                self._body([(right, cut)])
        else:
            self._push(self._continuation([(right, cut)]))
            self._body([(left, cut)])

    def _if_then(self, condition: Term, then: _Goals, others: _Goals) -> None:
        """If the condition is a test, the code for `others` is left to follow this code."""
        if _is_test(condition):
            with self.block(f"if {self._test(condition)}:"):
                before = dict(self.known)
                self._body(then)
                self.known = before
        else:
            height = self.assign("len(m.choices)")
            frame = self._continuation(others)
            self._push(frame if others and others[0][0] == "fail" else f"(otherwise, {frame})")
            self._body([(condition, self.assign(f"{height} + 1")), ("!", height), *then])

    def _push(self, frame: str) -> None:
        self.emit(f"m.choices.append((len(m.trail), {frame}))")


def _is_test(goal: Term) -> bool:
    """Whether a goal only succeeds or fails, so that it needs no choice point to undo it."""
    if type(goal) is not tuple:
        return False
    key: Key = key_of(goal)
    if key == (",", 2):
        return _is_test(goal[1]) and _is_test(goal[2])
    return key in TESTS or (key[1] == 2 and key[0] in COMPARISONS)


def _is_soft(goal: Term) -> bool:
    return bool(goal[0] == "*->" or (goal[0] in (";", "|") and is_compound(goal[1], "*->", 2)))


def _is_body(term: Term) -> bool:
    """Whether a term is the same as a body now as when call/1 is given it."""
    return all(type(goal) in (tuple, str) for goal in goals_of(term))
