"""A program's streams: standard input, output and error, text in memory, and open files.

A program knows a stream by an atom: `user_output`, an alias of its own, or `'<stream>(3)'`.
"""

import re
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import BinaryIO

from fraclog.prolog.engine.folder import Folder
from fraclog.prolog.errors import IsoError
from fraclog.prolog.syntax.reader import clause_end
from fraclog.prolog.terms import Term
from fraclog.support.budget import check_budget, joined
from fraclog.support.files import PathLike

# Colour, clearing the screen and homing the cursor pass. A terminal must not obey anything else.
_UNSAFE = r"(?!\x1b\[[0-9;]*[mHJ])[\x00-\x06\x0b\x0c\x0e-\x1f\x7f-\x9f]"
_TAB = 8

_numbers = count(1)


class Stream:
    """What input and output have in common.

    Args:
        name: The atom by which a program knows it. By default one is made up.
    """

    def __init__(self, name: str | None = None) -> None:
        self.name = name or f"<stream>({next(_numbers)})"
        self.properties: dict[str, Term] = {"type": "text"}
        """How it was opened, by the names that stream_property/2 gives: mode, alias and so on."""

    def is_terminal(self) -> bool:
        """Whether a person is at its other end."""
        return False

    def close(self) -> None:
        """Give up whatever the stream holds open."""


class Output(Stream):
    """A stream that counts its column. This one drops its text, and each subclass sends it on."""

    column = 0

    def write(self, text: str) -> None:
        """Write the text."""
        try:
            self._send(text)
        except UnicodeError:
            raise IsoError(("representation_error", "encoding")) from None
        self.column = column_after(self.column, text)

    def flush(self) -> None:
        """Send on any text that has been held back."""

    def _send(self, text: str) -> None:
        pass


class StandardOutput(Output):
    """Text goes to whatever `sys.stdout` or `sys.stderr` is at the time.

    Args:
        name: `user_output` or `user_error`.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._attribute = "stderr" if name == "user_error" else "stdout"
        self.properties |= {"mode": "append", "alias": name}

    def is_terminal(self) -> bool:
        """Whether Python's stream goes to a terminal."""
        return bool(getattr(sys, self._attribute).isatty())

    def flush(self) -> None:
        """Flush Python's stream."""
        getattr(sys, self._attribute).flush()

    def _send(self, text: str) -> None:
        if not text.strip().isprintable() and self.is_terminal():
            text = re.sub(_UNSAFE, lambda found: f"\\x{ord(found[0]):x}\\", text)
        getattr(sys, self._attribute).write(text)


class Capture(Output):
    """Output that is kept in memory."""

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []

    def text(self) -> str:
        """All that has been written."""
        return joined("", self._parts)

    def _send(self, text: str) -> None:
        self._parts.append(text)


class FileOutput(Output):
    """Output to a file. None is held back, so a program that forgets to close it loses nothing.

    Args:
        file: The file, open for writing bytes.
        encoding: Python's name for the encoding of its text.
    """

    def __init__(self, file: BinaryIO, encoding: str) -> None:
        super().__init__()
        self._file, self._encoding = file, encoding
        self._close = weakref.finalize(self, file.close)

    def close(self) -> None:
        """Close the file."""
        self._close()

    def _send(self, text: str) -> None:
        data = text.encode(self._encoding)
        try:
            self._file.write(data)
            self._file.flush()
        except (OSError, ValueError):  # the disk is full, or another query has closed the file
            raise IsoError(("io_error", "write", self.name)) from None


def column_after(column: int, text: str) -> int:
    """The column that output reaches if it writes `text` from `column`."""
    _, newline, line = text.rpartition("\n")
    start = 0 if newline else column
    if "\t" not in line:
        return start + len(line)
    past_stop = start % _TAB
    return start - past_stop + len((" " * past_stop + line).expandtabs(_TAB))


class Input(Stream):
    """A stream that is read by the character, line or clause. A read at its end gives "".

    Args:
        text: What there is to read.
        name: As for `Stream`.
    """

    def __init__(self, text: str = "", name: str | None = None) -> None:
        super().__init__(name)
        self.properties["mode"] = "read"
        self.is_past_end = False
        """Whether a read has met the end."""
        self._text = text
        self._position = 0

    def peek(self, length: int = 1) -> str:
        """The next `length` characters, which stay unread."""
        while len(self._text) - self._position < length and self._fetch_line():
            pass
        return self._text[self._position : self._position + length]

    def read(self, length: int = sys.maxsize) -> str:
        """The next `length` characters, or all that are left."""
        if self.is_past_end and self.properties.get("eof_action") == "error":
            raise IsoError(("permission_error", "input", "past_end_of_stream", self.name))
        text = self.peek(length)
        self._position += len(text)
        self.is_past_end = length > 0 and not text
        return text

    def line(self) -> str:
        """The rest of the line, with its newline."""
        self.peek()
        end = self._text.find("\n", self._position)
        return self.read(end + 1 - self._position if end >= 0 else sys.maxsize)

    def clause(self) -> str:
        """The text up to and with the next full stop, or else to the end."""
        # The scanner is shown a window that doubles, so a long file is not copied for each clause.
        width = 256
        while True:
            window = self._text[self._position : self._position + width]
            end, is_all = clause_end(window), len(window) < width
            # A full stop at the window's very edge may yet prove to be the point in 1.5.
            if end and (is_all or end < width):
                return self.read(end)
            if not is_all:
                width *= 2
            elif not self._fetch_line():
                return self.read(max(len(window), 1))
            check_budget()

    def _fetch_line(self) -> bool:
        """Add a whole line to the text, if there is any more to come."""
        return False


class StandardInput(Input):
    """Lines come from whatever `sys.stdin` is at the time.

    Args:
        output: Where to prompt, if the lines are being typed.
    """

    def __init__(self, output: Output) -> None:
        super().__init__(name="user_input")
        self.properties["alias"] = self.name
        self.prompt = "|: "
        self._output = output

    def is_terminal(self) -> bool:
        """Whether the lines are being typed."""
        return sys.stdin.isatty()

    def forget(self) -> None:
        """Drop what has been typed but not read."""
        self._text, self._position = "", 0

    def _fetch_line(self) -> bool:
        is_typed = self.is_terminal()
        if is_typed and self._output.column == 0:
            self._output.write(self.prompt)
        self._output.flush()
        try:
            line = sys.stdin.readline()
        except UnicodeError:
            raise IsoError(("representation_error", "encoding")) from None
        if is_typed:
            self._output.column = 0  # the terminal has echoed the newline
        self._text, self._position = self._text[self._position :] + line, 0
        return bool(line)


class _Redirections(threading.local):
    """What see/1, tell/1 and the like have made current in this thread, the newest last."""

    def __init__(self) -> None:
        self.inputs: list[Input] = []
        self.outputs: list[Output] = []


class Streams:
    """The streams of one knowledge base. A file stays open from one query to the next."""

    def __init__(self) -> None:
        self.output: Output = StandardOutput("user_output")
        self.error: Output = StandardOutput("user_error")
        self.keyboard = StandardInput(self.output)
        self.input: Input = self.keyboard
        self.folder = Folder(None)
        self.redirections = _Redirections()
        self.opened: dict[str, Stream] = {}
        """Every other stream, by its name."""

    def allow_files(self, directory: PathLike | None) -> None:
        """Let the program read and write beneath `directory`, or with None nowhere."""
        self.folder = Folder(directory)

    def may_read(self, path: PathLike) -> bool:
        """Whether the file at `path` lies beneath the directory that `allow_files` was given."""
        return self.folder.contains(path)

    def reset(self) -> None:
        """Forget input that the last query left unread."""
        self.keyboard.forget()

    @contextmanager
    def silenced(self) -> Iterator[None]:
        """A context in which standard input is at its end, and standard output and error vanish."""
        standard = self.input, self.output, self.error
        self.input = Input(name="user_input")
        # A menu that reads until it is told to quit would otherwise go round for ever.
        self.input.properties["eof_action"] = "error"
        self.output, self.error = Output("user_output"), Output("user_error")
        try:
            yield
        finally:
            self.input, self.output, self.error = standard

    def all(self) -> list[Stream]:
        """Every open stream."""
        return [self.input, self.output, self.error, *self.opened.values()]

    def named(self, name: str) -> Stream | None:
        """The open stream of this name or alias, if there is one."""
        if name in self.opened:
            return self.opened[name]
        return next((s for s in self.all() if name in (s.name, s.properties.get("alias"))), None)
