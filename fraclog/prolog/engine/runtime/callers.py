"""Which rules are running, found only when an error or a runaway query has to name them."""

from collections.abc import Iterable, Iterator
from types import TracebackType
from typing import Any, NamedTuple

from fraclog.prolog.engine.linking import Frame
from fraclog.prolog.store import StoredRule
from fraclog.prolog.terms import Key

COMPILED_FILE = "<compiled Prolog>"

RULE_AT_LINE = "__rules__"
"""The global in which a compiled function lists the rule that each of its lines is for."""

BUILTIN_AT_LINE = "__built_ins__"
"""The global in which it keeps, by line number, the built-ins that it calls directly."""

_MOST_LAST_CALLERS = 4


class Origin(NamedTuple):
    """Where in compiled code an error was raised."""

    rules: list[StoredRule]
    """The rule that was running, if it is the program's."""
    k: Frame
    builtin: Key | None = None


def chain(frame: Frame | None) -> Iterator[Frame]:
    """A frame, its continuation, the continuation of that, and so on."""
    while frame is not None:
        yield frame
        frame = frame[1]


def within(rule: StoredRule, k: Frame) -> Frame:
    """The continuation `k`, marked as that of an interpreted rule.

    The marks of last calls merge and keep only the latest few, so a loop takes constant space.
    """
    if k[0] is _leave_rules:
        return (_leave_rules, k[1], rule, *k[2 : 2 + _MOST_LAST_CALLERS])
    return (_leave_rules, k, rule)


def _leave_rules(m: Any, frame: Frame) -> Frame:
    return frame[1]  # type: ignore[no-any-return]


def waiting_rules(frames: Iterable[Frame]) -> Iterator[StoredRule]:
    """The program's rules that these frames belong to."""
    for frame in frames:
        if frame[0] is _leave_rules:
            yield from frame[2:]
        elif (rule := getattr(frame[0], "rule", None)) is not None:
            yield rule


def compiled_origin(error: BaseException) -> Origin | None:
    """Where an error was raised, if it was by compiled code or by what that called."""
    innermost: TracebackType | None = None
    traceback = error.__traceback__
    while traceback is not None:
        if traceback.tb_frame.f_code.co_filename == COMPILED_FILE:
            innermost = traceback
        traceback = traceback.tb_next
    if innermost is None or "k" not in innermost.tb_frame.f_locals:
        return None
    names, line = innermost.tb_frame.f_globals, innermost.tb_lineno
    rule, k = names[RULE_AT_LINE][line - 1], innermost.tb_frame.f_locals["k"]
    return Origin([rule] if rule else [], k, names[BUILTIN_AT_LINE].get(line))
