"""Clocks, and waiting."""

import os
import time
from collections.abc import Callable

from fraclog.prolog.builtins.arguments import atom
from fraclog.prolog.engine.arithmetic import FUNCTIONS, evaluate
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import domain_error
from fraclog.prolog.terms import Term, make_list
from fraclog.support.budget import check_budget

_STARTED = time.monotonic()
_LONGEST_NAP = 0.02
"""Seconds for which sleep/1 may leave the query's timeout unchecked."""


def _total_and_lap(m: PrologMachine, clock: str, seconds: float) -> Term:
    """The list of the milliseconds in all, and of those since this clock was last read."""
    now = round(1000 * seconds)
    before = m.engine.settings.get(("clock", clock), 0)
    m.engine.settings["clock", clock] = now
    return make_list([now, now - before])


_STATISTICS: dict[str, Callable[[PrologMachine], Term]] = {
    "cputime": lambda m: time.process_time(),
    "process_cputime": lambda m: time.process_time(),
    "inferences": lambda m: m.inferences,
    "runtime": lambda m: _total_and_lap(m, "runtime", time.process_time()),
    "walltime": lambda m: _total_and_lap(m, "walltime", time.monotonic() - _STARTED),
    "system_time": lambda m: _total_and_lap(m, "system_time", os.times().system),
    # This one counts whole seconds, not milliseconds.
    "real_time": lambda m: _total_and_lap(m, "real_time", time.time() / 1000),
}


@builtin("statistics/2")
def _statistics(m: PrologMachine, key: Term, value: Term) -> bool:
    """statistics(+Key, -Value): reads cputime, runtime, walltime, real_time or inferences."""
    if atom(key) not in _STATISTICS:
        raise domain_error("statistics_key", key)
    return m.unify(value, _STATISTICS[key](m))


@builtin("get_time/1")
def _get_time(m: PrologMachine, stamp: Term) -> bool:
    """get_time(-Stamp): Stamp is the seconds since the start of 1970."""
    return m.unify(stamp, time.time())


@builtin("sleep/1")
def _sleep(m: PrologMachine, seconds: Term) -> bool:
    """sleep(+Seconds): waits."""
    end = time.monotonic() + FUNCTIONS["float", 1](evaluate(seconds))
    m.engine.streams.output.flush()
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, _LONGEST_NAP))
        check_budget()
    return True
