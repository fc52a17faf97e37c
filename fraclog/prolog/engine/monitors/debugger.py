"""The tracer. It shows the ports of Byrd's box model (1980) as SWI-Prolog does.

A goal is entered by Call and left by Exit or Fail. Redo is shown only for the goal whose choice
point is taken up, and a goal that has exited with no choice point is passed over in silence.
"""

from dataclasses import dataclass
from functools import partial

from fraclog.prolog.engine.control import is_control
from fraclog.prolog.engine.linking import Procedure
from fraclog.prolog.engine.machine import Frame, PrologMachine, fail
from fraclog.prolog.engine.runtime.monitor import Monitor
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term, key_of
from fraclog.prolog.terms.walks import abridged
from fraclog.support.errors import FraclogError

_TOP_DEPTH = 10
"""The depth that SWI-Prolog shows for a goal at its prompt, and so that textbooks' traces have."""

_OWN_PREDICATES = frozenset({"trace", "notrace", "debug", "nodebug", "spy", "gtrace"})

_COMMANDS = {
    **dict.fromkeys(["c", " ", "\r", "\n"], "creep"),
    "s": "skip",
    "l": "leap",
    "n": "no debug",
    **dict.fromkeys(["a", "\x03", "\x04", ""], "abort"),  # Ctrl-C, Ctrl-D and the end of input
}

_HELP = """
    c, Space or Enter: creep to the next port     s: skip to this goal's Exit or Fail
    l: leap to the next spy point                 n: go on with no debugging
    a: abort the query
"""


class AbortedError(FraclogError):
    """The user told the tracer to abort the query."""


@dataclass(eq=False, slots=True)
class _Invocation:
    """One call of a goal."""

    goal: Term
    parent: "_Invocation | None"
    depth: int
    is_system: bool
    has_exited: bool = False


def attach(m: PrologMachine) -> None:
    """Let the tracer see the calls that a machine makes from now on."""
    debugger = m.state.setdefault(Debugger, Debugger(m))
    if debugger not in m.monitors:
        m.monitors = [*m.monitors, debugger]
        m.interrupt()


def detach(m: PrologMachine) -> None:
    """Let a machine run compiled code again."""
    m.monitors = [monitor for monitor in m.monitors if type(monitor) is not Debugger]


class Debugger(Monitor):
    """Follows one query from port to port, and shows those that the engine's settings ask for."""

    def __init__(self, m: PrologMachine) -> None:
        self._machine = m
        self._settings = m.engine.debug
        self._current: _Invocation | None = None
        """The innermost goal that has been called and has not exited."""
        self._unwinding: _Invocation | None = None
        """While the trail is being undone, the next goal that it would put an end to."""
        self._unwinding_port = "fail"
        self._matching: _Invocation | None = None
        """The goal that is trying its clauses' heads, with no other port since its Call or Redo."""
        self._skipped: _Invocation | None = None

    def call(self, goal: Term, procedure: Procedure, k: Frame) -> Frame:
        """The Call port."""
        key, parent = key_of(goal), self._current
        is_system = procedure.is_system
        is_inside_library = parent is not None and parent.is_system
        if is_system and (is_inside_library or is_control(key) or key[0] in _OWN_PREDICATES):
            return k
        depth = _TOP_DEPTH if parent is None else parent.depth + 1
        invocation = _Invocation(goal, parent, depth, is_system)
        self._enter(invocation)
        self._port("call", invocation)
        return (self._exit, k, invocation)

    def _enter(self, invocation: _Invocation) -> None:
        self._current = invocation
        undo, redo = partial(self._undo_call, invocation), partial(self._enter, invocation)
        self._machine.on_backtrack(undo, redo)

    def _undo_call(self, invocation: _Invocation) -> None:
        """Backtracking comes here with the goal's variables just as they were at its call."""
        self._current = invocation.parent
        if invocation is self._unwinding:
            self._unwinding = invocation.parent
            self._port(self._unwinding_port, invocation)

    def _exit(self, m: PrologMachine, frame: Frame) -> Frame:
        _, k, invocation = frame
        invocation.has_exited = True
        self._port("exit", invocation)
        self._leave(invocation)
        return k  # type: ignore[no-any-return]

    def _leave(self, invocation: _Invocation) -> None:
        self._current = invocation.parent
        undo = partial(setattr, self, "_current", invocation)
        self._machine.on_backtrack(undo, partial(self._leave, invocation))

    def failing(self) -> None:
        """Each open goal that the trail is undone past gets its Fail port."""
        self._unwinding, self._unwinding_port = self._current, "fail"

    def throwing(self) -> None:
        """As `failing`, with the Exception port."""
        self._unwinding, self._unwinding_port = self._current, "exception"

    def retrying(self, frame: Frame) -> Frame:
        """The Redo port, unless the choice point is a built-in's own or a head has not unified."""
        owner, self._unwinding = self._current, None
        if owner is None or owner is self._matching or frame[0] is fail:
            return frame
        if owner.has_exited or not owner.is_system:
            self._port("redo", owner)
        return frame

    def _port(self, port: str, invocation: _Invocation) -> None:
        settings, m = self._settings, self._machine
        self._matching = invocation if port in ("call", "redo") else None
        if self not in m.monitors:
            return
        if self._skipped is not None:
            if invocation is not self._skipped or port == "redo":
                return
            self._skipped = None
        is_spied = key_of(invocation.goal) in settings.spied
        settings.is_tracing |= is_spied
        if not settings.is_tracing or port not in settings.visible:
            return
        operators = m.engine.declarations.operators
        goal = write_term(abridged(invocation.goal, 200), operators, max_depth=10, spacing=True)
        line = f" {'*' if is_spied else ' '} {port.title()}: ({invocation.depth}) {goal}"
        m.engine.streams.output.flush()
        if settings.read_key is None or port not in settings.leashed:
            m.engine.streams.error.write(f"{line}\n")
        else:
            self._obey(self._ask(line), port, invocation)

    def _ask(self, line: str) -> str:
        stream, read_key = self._machine.engine.streams.error, self._settings.read_key
        assert read_key is not None
        while True:
            stream.write(f"{line} ? ")
            stream.flush()
            command = _COMMANDS.get(read_key())
            stream.write(f"{command}\n" if command else _HELP)
            if command:
                return command

    def _obey(self, command: str, port: str, invocation: _Invocation) -> None:
        if command == "skip" and port in ("call", "redo"):
            self._skipped = invocation
        elif command == "leap":
            self._settings.is_tracing = False
        elif command == "no debug":
            self._settings.is_tracing = self._settings.is_debugging = False
            detach(self._machine)
        elif command == "abort":
            raise AbortedError("the query was aborted")
