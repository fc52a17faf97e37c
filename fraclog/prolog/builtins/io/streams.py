"""Finding the stream that a term names, and choosing the current ones (ISO/IEC 13211-1, 8.11)."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from fraclog.prolog.builtins.arguments import options_of, text
from fraclog.prolog.builtins.text.conversions import sink_converter
from fraclog.prolog.engine.control import act, call, commit
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import Rows, builtin, control, relation
from fraclog.prolog.errors import (
    IsoError,
    domain_error,
    existence_error,
    instantiation_error,
    permission_error,
)
from fraclog.prolog.streams.inputs import Input
from fraclog.prolog.streams.outputs import Capture, Output
from fraclog.prolog.streams.stream import Stream
from fraclog.prolog.terms import NIL, Ref, Term, deref
from fraclog.prolog.terms.walks import is_compound

S = TypeVar("S", bound=Stream)


def redirected_outputs(m: PrologMachine) -> list[Output]:
    """The outputs that have been made current, the newest last.

    Within with_output_to/2 the list is the query's own, so that it cannot outlast the query.
    """
    outputs: list[Output] | None = m.state.get(Output)
    return m.engine.streams.redirections.outputs if outputs is None else outputs


def current_output(m: PrologMachine) -> Output:
    """Where write/1 goes."""
    outputs = redirected_outputs(m)
    return outputs[-1] if outputs else m.engine.streams.output


def current_input(m: PrologMachine) -> Input:
    """Where read/1 reads."""
    streams = m.engine.streams
    return streams.redirections.inputs[-1] if streams.redirections.inputs else streams.input


def any_stream(m: PrologMachine, alias: Term) -> Stream:
    """The open stream that `alias`, a dereferenced term, names."""
    if type(alias) is Ref:
        raise instantiation_error()
    if type(alias) is not str and alias is not NIL:
        raise domain_error("stream_or_alias", alias)
    if alias == "current_output":
        return current_output(m)
    if alias == "current_input":
        return current_input(m)
    stream = m.engine.streams.named(str(alias))
    if stream is None:
        raise existence_error("stream", alias)
    return stream


def output_stream(m: PrologMachine, alias: Term) -> Output:
    """The output stream that `alias`, a dereferenced term, names."""
    return _of_kind(m, "user_output" if alias == "user" else alias, Output)


def input_stream(m: PrologMachine, alias: Term) -> Input:
    """The input stream that `alias`, a dereferenced term, names."""
    return _of_kind(m, "user_input" if alias == "user" else alias, Input)


def _of_kind(m: PrologMachine, alias: Term, kind: type[S]) -> S:
    stream = any_stream(m, alias)
    if not isinstance(stream, kind):
        raise permission_error("input" if kind is Input else "output", "stream", alias)
    return stream


def write_to_sink(m: PrologMachine, sink: Term, write: Callable[[Output], object]) -> bool:
    """Call `write` on `sink`: a stream, `atom(A)`, `string(S)`, `codes(Cs)` or `chars(Cs)`."""
    if type(sink) is str or sink is NIL:
        write(output_stream(m, sink))
        return True
    make, capture = sink_converter(sink), Capture()
    write(capture)
    return m.unify(sink[1], make(capture.text()))


def check_unbound(term: Term) -> None:
    """Refuse a term that is bound, where a new stream is to be given back."""
    if type(term) is not Ref:
        raise IsoError(("uninstantiation_error", term))


def give_stream(m: PrologMachine, stream: Stream, variable: Term) -> bool:
    """Count a new `stream` among the open ones, and bind `variable` to its name."""
    m.engine.streams.opened[stream.name] = stream
    return m.unify(variable, stream.name)


def close_stream(m: PrologMachine, stream: Stream) -> None:
    """Close `stream` unless it is a standard one. If it was current, the one before it is again."""
    inputs, outputs = m.engine.streams.redirections.inputs, redirected_outputs(m)
    inputs[:] = [other for other in inputs if other is not stream]
    outputs[:] = [other for other in outputs if other is not stream]
    if m.engine.streams.opened.pop(stream.name, None) is not None:
        stream.close()


def make_current(redirections: list[S], stream: S) -> None:
    """Make `stream` the newest of the `redirections`."""
    with suppress(ValueError):
        redirections.remove(stream)
    redirections.append(stream)


@builtin("close/1 close/2")
def _close(m: PrologMachine, alias: Term, options: Term = NIL) -> bool:
    """close(+Stream[, +Options]): closes Stream."""
    options_of(options)  # none has an effect, but the list must be sound
    close_stream(m, any_stream(m, alias))
    return True


@builtin("open_string/2")
def _open_string(m: PrologMachine, source: Term, stream: Term) -> bool:
    """open_string(+Text, -Stream): Stream reads Text."""
    check_unbound(stream)
    return give_stream(m, Input(text(source)), stream)


@builtin("open_null_stream/1")
def _open_null_stream(m: PrologMachine, stream: Term) -> bool:
    """open_null_stream(-Stream): Stream drops whatever is written to it."""
    check_unbound(stream)
    return give_stream(m, Output(), stream)


@builtin("current_output/1")
def _current_output(m: PrologMachine, alias: Term) -> bool:
    """current_output(?Stream): Stream is where write/1 goes."""
    return _names(m, alias, current_output(m))


@builtin("current_input/1")
def _current_input(m: PrologMachine, alias: Term) -> bool:
    """current_input(?Stream): Stream is where read/1 reads."""
    return _names(m, alias, current_input(m))


def _names(m: PrologMachine, alias: Term, stream: Stream) -> bool:
    return m.unify(alias, stream.name) if type(alias) is Ref else any_stream(m, alias) is stream


@builtin("set_output/1")
def _set_output(m: PrologMachine, alias: Term) -> bool:
    """set_output(+Stream): sends write/1 and the like to Stream."""
    redirected_outputs(m)[:] = [output_stream(m, alias)]
    return True


@builtin("set_input/1")
def _set_input(m: PrologMachine, alias: Term) -> bool:
    """set_input(+Stream): has read/1 and the like read Stream."""
    m.engine.streams.redirections.inputs[:] = [input_stream(m, alias)]
    return True


@builtin("flush_output/0 flush_output/1")
def _flush_output(m: PrologMachine, alias: Term = "current_output") -> bool:
    """flush_output[(+Stream)]: sends on whatever has been written."""
    output_stream(m, alias).flush()
    return True


@builtin("line_position/2")
def _line_position(m: PrologMachine, alias: Term, column: Term) -> bool:
    """line_position(+Stream, -Column): the output Stream has reached this Column, from 0."""
    return m.unify(column, output_stream(m, alias).column)


@builtin("prompt/2")
def _prompt(m: PrologMachine, old: Term, new: Term) -> bool:
    """prompt(-Old, +New): sets the prompt for input that is typed at a terminal."""
    keyboard = m.engine.streams.keyboard
    if not m.unify(old, keyboard.prompt):
        return False
    keyboard.prompt = text(deref(new))
    return True


@builtin("set_stream/2")
def _set_stream(m: PrologMachine, alias: Term, setting: Term) -> bool:
    """set_stream(+Stream, +Setting): gives Stream an alias(Name). Other settings are ignored."""
    stream = any_stream(m, alias)
    if is_compound(setting, "alias", 1):
        stream.properties["alias"] = text(deref(setting[1]))
    return True


@relation("stream_property/2")
def _stream_property(m: PrologMachine, alias: Term, _: Term) -> Rows:
    """stream_property(?Stream, ?Property): such as input, alias(A), mode(M) or file_name(F)."""
    if type(alias) is not Ref:
        return [(alias, found) for found in _properties(m, any_stream(m, alias))]
    streams = m.engine.streams.all()
    return [(stream.name, found) for stream in streams for found in _properties(m, stream)]


def _properties(m: PrologMachine, stream: Stream) -> Iterator[Term]:
    yield from stream.properties.items()
    yield "input" if isinstance(stream, Input) else "output"
    if stream.is_terminal():
        yield ("tty", "true")
    # To look for the end of standard input would be to wait for the user.
    if isinstance(stream, Input) and stream is not m.engine.streams.keyboard:
        yield ("end_of_stream", "past" if stream.is_past_end else "not" if stream.peek() else "at")


@control("with_output_to/2")
def _with_output_to(m: PrologMachine, k: Frame, sink: Term, goal: Term) -> Frame:
    """with_output_to(+Sink, :Goal): calls Goal once, and puts its output in atom(A) or the like."""
    outer, opened = m.state.get(Output), m.engine.streams.opened
    capture = Capture()
    make = None if type(sink) is str else sink_converter(sink)
    m.state[Output] = [output_stream(m, sink) if make is None else capture]
    opened[capture.name] = capture

    def restore() -> None:
        m.state[Output] = outer
        opened.pop(capture.name, None)

    def finish() -> bool:
        restore()
        return make is None or m.unify(sink[1], make(capture.text()))

    m.on_backtrack(restore)
    return (call, (commit, (act, k, finish), len(m.choices)), goal)
