"""Colours for what is being typed, from the same tokens that the reader sees."""

from collections.abc import Callable, Iterator

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from fraclog.shell.repl.console import is_command
from fraclog.shell.repl.tokens import tokens

# The terminal's own sixteen colours suit its background, be that light or dark.
STYLE = Style.from_dict(
    {
        "prompt": "ansiblue bold",
        "command": "bold",
        "functor": "ansiblue",
        "variable": "ansimagenta",
        "number": "ansicyan",
        "quoted": "ansigreen",
        "unclosed": "ansigreen",
        "layout": "ansibrightblack",
        "stray": "ansired",
    }
)


class PrologLexer(Lexer):
    """Gives each token a class of `STYLE`."""

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        """A function from a line's number in `document` to its styled pieces."""
        return list(split_lines(_fragments(document.text))).__getitem__


def _fragments(text: str) -> Iterator[tuple[str, str]]:
    if is_command(text):
        name = text.split()[0]
        yield "class:command", name
        text = text.removeprefix(name)
    for kind, start, end in tokens(text):
        yield f"class:{kind.lower()}", text[start:end]
