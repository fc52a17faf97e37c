"""A program's streams: standard input, output and error, text in memory, and open files.

A program knows a stream by an atom: `user_output`, an alias of its own, or `'<stream>(3)'`.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from fraclog.prolog.streams.folder import Folder
from fraclog.prolog.streams.inputs import Input, StandardInput
from fraclog.prolog.streams.outputs import Output, StandardOutput
from fraclog.prolog.streams.stream import Stream
from fraclog.support.files import PathLike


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
        self.rehearses = False
        """Whether changes to files are only pretended, as they are while a source is checked."""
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
