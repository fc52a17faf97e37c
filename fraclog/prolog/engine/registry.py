"""The ways to write a built-in. Each takes the machine, and then its arguments, dereferenced."""

from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any, TypeAlias, TypeVar

from fraclog.prolog.engine.machine import Frame, PrologMachine, Step, match
from fraclog.prolog.terms import Key, Term, deref

Rows: TypeAlias = Iterable[Sequence[Term]]
"""The solutions of a built-in: for each, a term to unify with each of its arguments."""

F = TypeVar("F", bound=Callable[..., Any])

BUILTINS: dict[Key, Step] = {}
"""Every predicate that is written in Python. Importing `builtins` fills this."""

DOCSTRINGS: dict[Key, str] = {}
"""The docstring of each one's function, which has a line of help for each name it serves."""

TESTS: dict[Key, Callable[..., bool]] = {}
"""Reserved built-ins that bind nothing, which a compiled rule calls directly."""

PURE: dict[Step, Callable[..., bool]] = {}
"""The function behind the step of each `pure` built-in, which compiled code calls directly."""

PURE_RELATIONS: dict[Step, Callable[..., Rows]] = {}
"""The same for each `pure_relation`."""

_RESERVED = r"""
!/0 ,/2 ;/2 |/2 ->/2 *->/2 :/2 \+/1 true/0 fail/0 false/0 repeat/0 once/1 catch/3 throw/1 halt/0
halt/1 call/1 call/2 call/3 call/4 call/5 call/6 call/7 call/8 phrase/2 phrase/3 findall/3 bagof/3
setof/3 =/2 \=/2 ==/2 \==/2 @</2 @>/2 @=</2 @>=/2 compare/3 unify_with_occurs_check/2
subsumes_term/2 is/2 </2 >/2 =</2 >=/2 =:=/2 =\=/2 var/1 nonvar/1 atom/1 number/1 integer/1
float/1 atomic/1 compound/1 callable/1 ground/1 acyclic_term/1 functor/3 arg/3 =../2 copy_term/2
term_variables/2 numbervars/3 length/2 sort/2 keysort/2 atom_length/2 atom_concat/3 sub_atom/5
atom_chars/2 atom_codes/2 char_code/2 number_chars/2 number_codes/2 asserta/1 assertz/1 retract/1
retractall/1 abolish/1 clause/2 current_predicate/1 predicate_property/2 dynamic/1 discontiguous/1
op/3 current_op/3 set_prolog_flag/2 current_prolog_flag/2 current_input/1 current_output/1 nl/0
nl/1 write/1 write/2 writeq/1 writeq/2 write_canonical/1 write_canonical/2 write_term/2
write_term/3 put_char/1 put_char/2 put_code/1 put_code/2 flush_output/0 flush_output/1 read/1
read/2 read_term/2 read_term/3 get_char/1 get_char/2 get_code/1 get_code/2 peek_char/1 peek_char/2
peek_code/1 peek_code/2 at_end_of_stream/0 at_end_of_stream/1
"""


def keys_in(text: str) -> list[Key]:
    """The predicates that `text` lists, as in "succ/2 plus/3"."""
    indicators = (indicator.rpartition("/") for indicator in text.split())
    return [(name, int(arity)) for name, _, arity in indicators]


RESERVED = frozenset(keys_in(_RESERVED))
"""The control constructs, and the ISO built-ins that SWI-Prolog lets no program redefine."""


def deterministic(key: Key, function: Callable[..., object]) -> Step:
    """The step that calls `function` for the predicate `key`, and succeeds if it returns true."""

    def step(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        return frame[1] if function(m, *map(deref, frame[2:])) else None

    def step_of_one(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        _, k, only = frame
        return k if function(m, deref(only)) else None

    def step_of_two(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        _, k, first, second = frame
        return k if function(m, deref(first), deref(second)) else None

    def step_of_three(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        _, k, first, second, third = frame
        return k if function(m, deref(first), deref(second), deref(third)) else None

    # A call with a fixed number of arguments takes Python half the time.
    _, arity = key
    return _owned(key, {1: step_of_one, 2: step_of_two, 3: step_of_three}.get(arity, step))


def _relational(key: Key, function: Callable[..., Rows]) -> Step:
    def step(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        return m.answers(frame, function(m, *map(deref, frame[2:])))

    return _owned(key, step)


def lazily_relational(key: Key, function: Callable[..., Rows]) -> Step:
    """The step of a relation whose rows, unless they are a list, are asked for only when wanted."""

    def step(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        rows = function(m, *frame[2:])
        if type(rows) is list:
            return m.answers(frame, rows)
        return (next_row, frame[1], frame[2:], iter(rows))

    def next_row(m: PrologMachine, frame: Frame) -> Frame | None:
        _, k, arguments, rows = frame
        row = next(rows, None)
        if row is None:
            return None
        m.push(frame)
        return (match, k, row, arguments)

    _owned(key, next_row)
    return _owned(key, step)


def _controlling(key: Key, function: Callable[..., Frame | None]) -> Step:
    def step(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        return function(m, frame[1], *map(deref, frame[2:]))

    def step_of_one(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        _, k, only = frame
        return function(m, k, deref(only))

    def step_of_two(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        _, k, first, second = frame
        return function(m, k, deref(first), deref(second))

    def step_of_three(m: PrologMachine, frame: Frame) -> Frame | None:
        m.counted += 1
        _, k, first, second, third = frame
        return function(m, k, deref(first), deref(second), deref(third))

    _, arity = key
    return _owned(key, {1: step_of_one, 2: step_of_two, 3: step_of_three}.get(arity, step))


def _testing(key: Key, function: Callable[..., bool]) -> Step:
    TESTS[key] = function
    return deterministic(key, function)


def _binding(key: Key, function: Callable[..., bool]) -> Step:
    step = deterministic(key, function)
    PURE[step] = function
    return step


def _purely_relational(key: Key, function: Callable[..., Rows]) -> Step:
    step = _relational(key, function)
    PURE_RELATIONS[step] = function
    return step


def _owned(key: Key, step: Any) -> Step:
    """Mark a step with its predicate, so that an error in it can name the culprit."""
    step.owner = key
    return step  # type: ignore[no-any-return]


def _registering(indicators: str, as_step: Callable[[Key, Any], Step]) -> Callable[[F], F]:
    def register(function: F) -> F:
        for key in keys_in(indicators):
            BUILTINS[key] = as_step(key, function)
            DOCSTRINGS[key] = function.__doc__ or ""
        return function

    return register


def builtin(indicators: str) -> Callable[[F], F]:
    """Register `function(m, *arguments)`, which returns whether the goal succeeds.

    Args:
        indicators: The predicates that it is, such as "succ/2 plus/3".
    """
    return _registering(indicators, deterministic)


def relation(indicators: str) -> Callable[[F], F]:
    """As `builtin`, for a function that gives rows. The goal succeeds for each that unifies."""
    return _registering(indicators, _relational)


def control(indicators: str) -> Callable[[F], F]:
    """As `builtin`, for `function(m, k, *arguments)`, which returns the next frame or None."""
    return _registering(indicators, _controlling)


def pure(indicators: str) -> Callable[[F], F]:
    """As `builtin`, for one that only reads, binds or constrains its arguments.

    Compiled code calls it in the middle of a step, when a choice point or a cleanup may be pending.
    """
    return _registering(indicators, _binding)


def pure_relation(indicators: str) -> Callable[[F], F]:
    """As `pure`, for a `relation` that mostly gives a list of one row or none.

    No row of such a list may hold an argument that was an unbound variable.
    """
    return _registering(indicators, _purely_relational)


def pure_test(indicators: str) -> Callable[[F], F]:
    """As `builtin`, for a reserved test. Compiled code calls it without dereferencing."""
    return _registering(indicators, _testing)


def raw_step(indicators: str) -> Callable[[F], F]:
    """As `builtin`, for a step itself, which spares the busiest predicates a call."""
    return _registering(
        indicators, lambda key, step: _owned(key, FunctionType(step.__code__, step.__globals__))
    )
