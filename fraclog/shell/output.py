"""Results go to standard output; remarks, warnings and errors to standard error."""

import _thread
import errno
import io
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import click

from fraclog.prolog.engine.engine import Engine
from fraclog.support.errors import FraclogError, FraclogWarning
from fraclog.support.text import printable

EXPECTED = (FraclogError, OSError, MemoryError)
"""The errors that are no fault of ours, and so get a message and no traceback."""

SECONDS_BETWEEN_FLUSHES = 0.05


def show(result: object) -> None:
    """Print `result`, with anything that would steer a terminal escaped."""
    print(printable(str(result)))


def remark(text: str, label: str = "", colour: str | None = None) -> None:
    """Print a line on standard error.

    Args:
        text: The line. Anything that would steer a terminal is escaped.
        label: What goes before it, such as "Error: ".
        colour: The label's colour on a terminal.
    """
    if label and sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        label = click.style(label, fg=colour, bold=True)
    sys.stdout.flush()  # keeps the two streams in order where they share a destination
    print(label + printable(text), file=sys.stderr)


def report(error: BaseException | str) -> None:
    """Print the message of `error`, with no traceback."""
    if isinstance(error, OSError):
        error = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    elif isinstance(error, MemoryError):
        error = "there is not enough memory for this"
    remark(str(error), "Error: ", "red")


def is_closed_pipe(error: BaseException) -> bool:
    """Whether `error` means that whoever was reading our output has gone, as `head` does."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.filename is None:
        return error.errno in (errno.EPIPE, errno.EINVAL)  # Windows reports it as either
    return isinstance(error, BrokenPipeError)


def fresh_line(engine: Engine) -> None:
    """End the line that the output of the program in `engine` has left open."""
    if engine.column:
        engine.streams.output.write("\n")


def use_utf8() -> None:
    """Make the standard streams UTF-8 whatever the locale, as Prolog source is."""
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin is sys.__stdin__:
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape", newline=None)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Writing through leaves nothing waiting above the buffer that `flushing_often` flushes.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", write_through=True)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each warning as one line of text, without the Python source that raised it."""
    with warnings.catch_warnings(action="always", category=FraclogWarning):
        warnings.showwarning = lambda message, *_: remark(str(message), "Warning: ", "yellow")
        yield


@contextmanager
def flushed() -> Iterator[None]:
    """Meet a closed pipe or a full disk here, not as Python exits, where it prints a traceback."""
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


@contextmanager
def flushing_often() -> Iterator[None]:
    """Flush standard output now and then: a slow query shows at once, a quick one stays quick."""
    done = threading.Event()
    buffer = sys.stdout.buffer  # unlike the text layer, it is thread-safe

    def flush_until_done() -> None:
        try:
            while not done.wait(SECONDS_BETWEEN_FLUSHES):
                buffer.flush()
        except OSError:
            _thread.interrupt_main()  # which then flushes, and so meets the same error

    flusher = threading.Thread(target=flush_until_done)
    flusher.start()
    try:
        yield
    finally:
        done.set()
        flusher.join()
