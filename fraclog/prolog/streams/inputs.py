"""Streams to read from: standard input, and any text that is at hand, such as a file's."""

import sys

from fraclog.prolog.errors import IsoError
from fraclog.prolog.streams.outputs import Output
from fraclog.prolog.streams.stream import Stream
from fraclog.prolog.syntax.reader import clause_end
from fraclog.support.budget import check_budget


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
