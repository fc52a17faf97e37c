"""Streams to write to: standard output and error, memory, and files."""

import re
import sys
import weakref
from typing import BinaryIO

from fraclog.prolog.errors import IsoError
from fraclog.prolog.streams.stream import Stream
from fraclog.support.budget import joined

# Colour, clearing the screen and homing the cursor pass. A terminal must not obey anything else.
_UNSAFE = r"(?!\x1b\[[0-9;]*[mHJ])[\x00-\x06\x0b\x0c\x0e-\x1f\x7f-\x9f]"
_TAB = 8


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
