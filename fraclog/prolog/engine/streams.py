"""The only streams that a program has: standard input, output and error, and captured output."""

import re
import sys

from fraclog.prolog.errors import IsoError
from fraclog.prolog.syntax.reader import clause_end
from fraclog.support.budget import joined

# Colour, clearing the screen and homing the cursor pass. A terminal must not obey anything else.
_UNSAFE = r"(?!\x1b\[[0-9;]*[mHJ])[\x00-\x06\x0b\x0c\x0e-\x1f\x7f-\x9f]"


class Output:
    """Text goes to whatever `sys.stdout` or `sys.stderr` is at the time."""

    def __init__(self, name: str = "stdout") -> None:
        self.column = 0
        self._name = name

    def write(self, text: str) -> None:
        self._emit(text)
        self.column = column_after(self.column, text)

    def flush(self) -> None:
        getattr(sys, self._name).flush()

    def _emit(self, text: str) -> None:
        stream = getattr(sys, self._name)
        if not text.strip().isprintable() and stream.isatty():
            text = re.sub(_UNSAFE, lambda found: f"\\x{ord(found[0]):x}\\", text)
        try:
            stream.write(text)
        except UnicodeError:
            raise IsoError(("representation_error", "encoding")) from None


class Capture(Output):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def _emit(self, text: str) -> None:
        self.parts.append(text)

    def text(self) -> str:
        return joined("", self.parts)


def column_after(column: int, text: str) -> int:
    _, newline, line = text.rpartition("\n")
    start = 0 if newline else column
    if "\t" not in line:
        return start + len(line)
    return start - start % 8 + len((" " * (start % 8) + line).expandtabs())


class Streams:
    def __init__(self) -> None:
        self.output = Output("stdout")
        self.error = Output("stderr")
        self._unread = ""

    def peek(self) -> str:
        """The next character of input, or "" at its end."""
        if not self._unread:
            self._read_line()
        return self._unread[:1]

    def character(self) -> str:
        return self._take(len(self.peek()))

    def _take(self, length: int) -> str:
        text, self._unread = self._unread[:length], self._unread[length:]
        return text

    def line(self) -> str:
        """The rest of the line with its newline, or "" at the end of input."""
        self.peek()
        return self._take(self._unread.find("\n") + 1 or len(self._unread))

    def clause(self) -> str:
        """Input up to and with the next full stop, or else to its end."""
        while not (end := clause_end(self._unread)):
            if not self._read_line():
                return self._take(len(self._unread))
        return self._take(end)

    def _read_line(self) -> bool:
        typed = sys.stdin.isatty()
        if typed and self.output.column == 0:
            self.output.write("|: ")
        self.output.flush()
        try:
            line = sys.stdin.readline()
        except UnicodeError:
            raise IsoError(("representation_error", "encoding")) from None
        if typed:
            self.output.column = 0
        self._unread += line
        return bool(line)
