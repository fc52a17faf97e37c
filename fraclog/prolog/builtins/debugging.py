"""The tracer's predicates, and those that limit how deep or how long a goal may run."""

from time import monotonic

from fraclog.prolog.builtins.arguments import atom, integer, items, natural
from fraclog.prolog.engine.arithmetic import evaluate
from fraclog.prolog.engine.control import act, call, commit
from fraclog.prolog.engine.machine import Frame, PrologMachine, fail, leave_catch
from fraclog.prolog.engine.monitors.debugger import attach, detach
from fraclog.prolog.engine.monitors.depth import DepthLimit
from fraclog.prolog.engine.registry import builtin, control
from fraclog.prolog.engine.state import PORTS
from fraclog.prolog.errors import PrologError, domain_error, existence_error, indicator
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, Term, deref
from fraclog.prolog.terms.walks import is_compound, unqualified

_PORT_GROUPS = {
    "all": PORTS,
    "full": PORTS,
    "tight": {"call", "redo", "fail", "exception"},
    "half": {"call", "redo"},
    "loose": {"call"},
    "none": set(),
    **{port: {port} for port in [*PORTS, "unify"]},
}


@builtin("trace/0 gtrace/0")
def _trace(m: PrologMachine) -> bool:
    """trace: Show every Call, Exit, Redo and Fail from here on.
    gtrace: The same as trace/0, since there is no graphical tracer.
    """
    m.engine.debug.is_tracing = True
    return _debug(m)


@builtin("notrace/0")
def _notrace(m: PrologMachine) -> bool:
    """notrace: Stop tracing, until the next spy point if there is any."""
    m.engine.debug.is_tracing = False
    return bool(m.engine.debug.spied) or _nodebug(m)


@builtin("debug/0")
def _debug(m: PrologMachine) -> bool:
    """debug: Start tracing whenever a spy point is met."""
    m.engine.debug.is_debugging = True
    attach(m)
    return True


@builtin("nodebug/0")
def _nodebug(m: PrologMachine) -> bool:
    """nodebug: Stop tracing, and pay no heed to spy points."""
    m.engine.debug.is_tracing = m.engine.debug.is_debugging = False
    detach(m)
    return True


@builtin("tracing/0")
def _tracing(m: PrologMachine) -> bool:
    """tracing: The tracer is showing every port."""
    return m.engine.debug.is_tracing


@builtin("debugging/0")
def _debugging(m: PrologMachine) -> bool:
    """debugging: Say whether spy points are heeded, and list them."""
    settings = m.engine.debug
    m.engine.streams.error.write(f"% Debug mode is {'on' if settings.is_debugging else 'off'}\n")
    _report(m, "Spy point on", sorted(settings.spied))
    return True


@builtin("spy/1")
def _spy(m: PrologMachine, spec: Term) -> bool:
    """spy(+Predicates): Start tracing at any port of Name, Name/Arity, or a list of these."""
    keys = _named_predicates(m, spec)
    m.engine.debug.spied.update(keys)
    _report(m, "Spy point on", keys)
    return _debug(m)


@builtin("nospy/1 nospyall/0")
def _nospy(m: PrologMachine, spec: Term = None) -> bool:
    """nospy(+Predicates): Remove the spy points on Name, Name/Arity, or a list of these.
    nospyall: Remove all spy points.
    """
    spied = m.engine.debug.spied
    keys = sorted(spied if spec is None else spied.intersection(_named_predicates(m, spec)))
    spied.difference_update(keys)
    _report(m, "Spy point removed from", keys)
    return True


def _named_predicates(m: PrologMachine, spec: Term) -> list[Key]:
    keys = []
    for part in map(unqualified, _one_or_many(spec)):
        if is_compound(part, "/", 2) or is_compound(part, "//", 2):
            name, arity = atom(deref(part[1])), natural(deref(part[2])) + 2 * (part[0] == "//")
        else:
            name, arity = atom(part), None
        found = [key for key in m.engine.known() if key[0] == name and arity in (None, key[1])]
        if not found:
            raise existence_error("procedure", part)
        keys += sorted(filter(m.engine.is_user_defined, found)) or sorted(found)
    return keys


def _one_or_many(spec: Term) -> list[Term]:
    return items(spec) if spec is NIL or is_compound(spec, CONS, 2) else [spec]


def _report(m: PrologMachine, words: str, keys: list[Key]) -> None:
    for key in keys:
        m.engine.streams.error.write(f"% {words} {write_term(indicator(key))}\n")


@builtin("leash/1")
def _leash(m: PrologMachine, ports: Term) -> bool:
    """leash(+Ports): Say at which ports the tracer waits for a key, as in leash(-all)."""
    return _change_ports(m.engine.debug.leashed, ports)


@builtin("visible/1")
def _visible(m: PrologMachine, ports: Term) -> bool:
    """visible(+Ports): Say which ports the tracer shows, as in visible([-all, +call])."""
    return _change_ports(m.engine.debug.visible, ports)


def _change_ports(ports: set[str], changes: Term) -> bool:
    for change in _one_or_many(changes):
        is_removal = is_compound(change, "-", 1)
        name = atom(deref(change[1]) if is_removal or is_compound(change, "+", 1) else change)
        if name not in _PORT_GROUPS:
            raise domain_error("port", name)
        if is_removal:
            ports.difference_update(_PORT_GROUPS[name])
        else:
            ports.update(_PORT_GROUPS[name])
    return True


@control("call_with_depth_limit/3")
def _with_depth_limit(m: PrologMachine, k: Frame, goal: Term, limit: Term, result: Term) -> Frame:
    """call_with_depth_limit(:Goal, +Limit, -Result): Run Goal no deeper than Limit calls."""
    return DepthLimit(m, integer(limit)).run(goal, result, k)


@control("call_with_time_limit/2")
def _with_time_limit(m: PrologMachine, k: Frame, seconds: Term, goal: Term) -> Frame:
    """call_with_time_limit(+Seconds, :Goal): As once/1, or throw time_limit_exceeded."""
    seconds = evaluate(seconds)
    if not seconds > 0:
        raise PrologError("time_limit_exceeded")
    outer = len(m.deadlines)

    def cancel() -> bool:
        del m.deadlines[outer:]
        return True

    m.on_backtrack(cancel)
    m.deadlines.append(monotonic() + min(seconds, 1e18))
    return (call, (commit, (act, k, cancel), len(m.choices)), goal)


@control("call_with_inference_limit/3")
def _with_inference_limit(
    m: PrologMachine, k: Frame, goal: Term, limit: Term, result: Term
) -> Frame:
    """call_with_inference_limit(:Goal, +Limit, -Result): Give each solution Limit inferences."""
    quota = _Quota(m, integer(limit))
    recovery = (call, k, ("=", result, "inference_limit_exceeded"))
    caught = (leave_catch, k, m.push((fail, k)), "inference_limit_exceeded", recovery)
    m.on_backtrack(quota.stop)
    quota.start()
    m.push((_check_failure, caught))
    return (call, (_check_success, caught, quota, result), goal)


class _Quota:
    """The inferences that one call_with_inference_limit/3 allows, within any that is outside it."""

    def __init__(self, m: PrologMachine, limit: int) -> None:
        self._machine, self._limit, self._outer = m, limit, m.most_inferences

    def start(self) -> None:
        m = self._machine
        m.most_inferences = min(self._outer, m.inferences + self._limit)
        m.interrupt()

    def stop(self) -> None:
        self._machine.most_inferences = self._outer


def _check_failure(m: PrologMachine, frame: Frame) -> None:
    m.refuel()  # which throws if the limit was passed since the machine last looked


def _check_success(m: PrologMachine, frame: Frame) -> Frame | None:
    _, caught, quota, result = frame
    m.refuel()
    quota.stop()
    m.on_backtrack(quota.start)
    _, _, height, *_ = caught
    is_last = len(m.choices) == height + 2
    if is_last:
        m.choices.pop()
    return caught if m.unify(result, "!" if is_last else "true") else None
