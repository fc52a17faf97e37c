"""call/N as compiled code runs it: straight into the code of the predicate that it names."""

from functools import cache
from typing import Any

from fraclog.prolog.engine.linking import Code, Frame, Mode, unboxed
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.terms import Ref, Term


@cache
def closure_caller(mode: Mode) -> Code:
    """The code of call/N, for N above 1.

    Args:
        mode: Which of the arguments after the closure are boxes, counting from the first of them.
    """

    @cache
    def mode_after(count: int) -> Mode:
        return mode and tuple(count + place for place in mode)

    def call_closure(m: PrologMachine, k: Frame, closure: Term, *extra: Any) -> Frame | None:
        while type(closure) is Ref and closure.value is not None:
            closure = closure.value
        procedures, is_watched = m.engine.procedures, m.monitors or m.is_proving
        if type(closure) is str and not is_watched:
            run = procedures[closure, len(extra)].entry(mode).run
            return run(m, k, *extra)
        if type(closure) is tuple and closure[0] != ":" and not is_watched:
            count = len(closure) - 1
            run = procedures[closure[0], count + len(extra)].entry(mode_after(count)).run
            return run(m, k, *closure[1:], *extra)
        return (procedures["call", 1 + len(extra)].enter, k, closure, *unboxed(extra, mode))

    return call_closure
