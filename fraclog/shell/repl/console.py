"""Where the REPL's input comes from, and how lines add up to queries and commands."""

import re
import sys
from abc import ABC, abstractmethod
from enum import Enum, auto
from itertools import chain, takewhile

from fraclog.prolog.syntax.reader import Reader, clause_end
from fraclog.shell.options import as_utf8
from fraclog.shell.output import show
from fraclog.support.limits import Limit

PIPED_ANSWERS = Limit("PIPED_ANSWERS", 1000, "the number of answers to a query piped to the REPL")

PROMPT, CONTINUATION, CLAUSE_PROMPT = "?- ", "|    ", "|: "
_FULL_STOP = re.compile(r"\.(?![^\s%])")
_KEYS = re.compile(r"[;. \t]*\n")


class Action(Enum):
    """What to do after an answer that may not be the last."""

    NEXT = auto()
    STOP = auto()
    WHOLE = auto()
    SHORT = auto()


def is_command(text: str) -> bool:
    """Whether `text` starts a colon command, and not a query."""
    return re.match(r":(?:[\w?]|\s*$)", text) is not None


class Console(ABC):
    """A source of input, which adds its lines up to whole queries and commands."""

    def __init__(self) -> None:
        self._unread = ""

    @abstractmethod
    def line(self, prompt: str) -> str:
        """Show `prompt`, and give the next line with its newline, or "" at the end of input."""

    @abstractmethod
    def choose(self, answer: str, count: int) -> Action:
        """Show a query's `count`-th answer, and find out what the user wants next."""

    def entry(self) -> str | None:
        """The next query or colon command, or None at the end of input."""
        text, self._unread = self._unread, ""
        while not (text := _past_layout(text)):
            if not (text := self.line(PROMPT)):
                return None
        end = text.index("\n") if is_command(text) else clause_end(text)
        while end is None:
            line = self.line(CONTINUATION)
            if not line:
                return text
            text += line
            # Scanning again after every line would make a long pasted query quadratic.
            if _FULL_STOP.search(line) or "*/" in line:
                end = clause_end(text)
        self._unread = text[end:]
        return text[:end]

    def clauses(self) -> str:
        """The text that follows `[user].`, up to `end_of_file.` or the end of input."""
        pasted = iter(self._unread.splitlines(keepends=True))
        self._unread = ""  # in case of Ctrl-C
        typed = iter(lambda: self.line(CLAUSE_PROMPT), "")
        lines = takewhile(lambda line: line.strip() != "end_of_file.", chain(pasted, typed))
        text = "".join(lines)
        self._unread = "".join(pasted)
        return text.removeprefix("\n")


def _past_layout(text: str) -> str:
    """Without comments and blanks, nor a line of keys meant for an answer that came unasked."""
    start = Reader(text).next_token()
    return "" if start is None or _KEYS.fullmatch(text, start) else text[start:]


class Pipe(Console):
    """Input from a file or a program. Nobody is there to ask, so every answer is shown."""

    def line(self, prompt: str) -> str:
        """The next line of standard input. No `prompt` is shown."""
        sys.stdout.flush()  # whoever writes the next line may be waiting for the last answer
        line = as_utf8(sys.stdin.readline())
        return line and line.removesuffix("\n") + "\n"

    def choose(self, answer: str, count: int) -> Action:
        """Show `answer`, and go on unless its `count` is past the limit."""
        PIPED_ANSWERS.check(count)
        show(f"{answer} ;")
        return Action.NEXT
