"""Finding the stream that a term names, and sending the current output elsewhere."""

from fraclog.prolog.builtins.text.conversions import sink_converter
from fraclog.prolog.engine.control import act, call, commit
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import builtin, control
from fraclog.prolog.engine.streams import Capture, Output
from fraclog.prolog.errors import (
    domain_error,
    existence_error,
    instantiation_error,
    permission_error,
)
from fraclog.prolog.terms import Ref, Term

_INPUTS = ("user_input", "current_input", "user")
_OUTPUTS = ("user_output", "user_error", "current_output", "user")


def current_output(m: PrologMachine) -> Output:
    """Where write/1 goes in this query."""
    stream: Output = m.state.get(Output, m.engine.streams.output)
    return stream


def output_stream(m: PrologMachine, alias: Term) -> Output:
    """The output stream that a dereferenced term names."""
    _check_alias(alias, "output", _OUTPUTS)
    if alias == "current_output":
        return current_output(m)
    return m.engine.streams.error if alias == "user_error" else m.engine.streams.output


def check_input(alias: Term) -> None:
    """Refuse a dereferenced term that does not name the standard input."""
    _check_alias(alias, "input", _INPUTS)


def _check_alias(alias: Term, direction: str, allowed: tuple[str, ...]) -> None:
    if type(alias) is Ref:
        raise instantiation_error()
    if type(alias) is not str:
        raise domain_error("stream_or_alias", alias)
    if alias not in _INPUTS + _OUTPUTS:
        raise existence_error("stream", alias)
    if alias not in allowed:
        raise permission_error(direction, "stream", alias)


@builtin("current_output/1")
def _current_output(m: PrologMachine, stream: Term) -> bool:
    """current_output(-Stream): Stream is where write/1 goes."""
    return m.unify(stream, "current_output")


@builtin("current_input/1")
def _current_input(m: PrologMachine, stream: Term) -> bool:
    """current_input(-Stream): Stream is where read/1 reads."""
    return m.unify(stream, "user_input")


@builtin("flush_output/0 flush_output/1")
def _flush_output(m: PrologMachine, alias: Term = "current_output") -> bool:
    """flush_output[(+Stream)]: sends on whatever has been written."""
    output_stream(m, alias).flush()
    return True


@control("with_output_to/2")
def _with_output_to(m: PrologMachine, k: Frame, sink: Term, goal: Term) -> Frame:
    """with_output_to(+Sink, :Goal): calls Goal once, and puts its output in atom(A) or the like."""
    make, capture, outer = sink_converter(sink), Capture(), current_output(m)

    def restore() -> None:
        m.state[Output] = outer

    def finish() -> bool:
        restore()
        return m.unify(sink[1], make(capture.text()))

    m.on_backtrack(restore)
    m.state[Output] = capture
    return (call, (commit, (act, k, finish), len(m.choices)), goal)
