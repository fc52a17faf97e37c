"""How the rest of a colon command's line is cut into arguments."""

import re
import shlex
import sys

import click

from fraclog.shell.repl.tokens import tokens
from fraclog.support.errors import FraclogError

# `-k` starts an option only before a number, since `X = -k` is Prolog.
_OPTION = re.compile(r"(?<!\S)(?:(?:-o|--[a-z]+)(?![^\s=])|-k\s*\d)")


class ColonCommand(click.Command):
    """A command whose arguments are words, quoted as in a shell."""

    def split(self, text: str) -> list[str]:
        """The arguments in `text`, which is what follows the command's name."""
        without_stop = re.sub(r"(?<!\.)\.$", "", text)  # a full stop comes by habit
        words = shlex.shlex(without_stop, posix=True)
        words.whitespace_split = True
        words.commenters = ""
        if sys.platform == "win32":
            words.escape = ""  # there a backslash separates folders
        try:
            return list(words)
        except ValueError:
            raise FraclogError("a quote is never closed") from None


class PrologCommand(ColonCommand):
    """A command whose argument is Prolog text, which runs up to the first option."""

    def split(self, text: str) -> list[str]:
        """The options in `text`, and then its Prolog term as one argument."""
        starts = (token.start for token in tokens(text) if _OPTION.match(text, token.start))
        end = next(starts, len(text))
        term = text[:end].strip()
        arguments = super().split(text[end:])
        if term not in ("", "."):
            arguments += ["--", term]  # so that a term which starts with - is no option
        return arguments
