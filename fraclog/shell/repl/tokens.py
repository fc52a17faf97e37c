"""The tokens of a line that is still being typed, and so may be anything."""

from collections.abc import Iterator
from typing import NamedTuple

from fraclog.prolog.syntax.characters import silhouette
from fraclog.prolog.syntax.parser import token_pattern


class Token(NamedTuple):
    kind: str
    """A terminal of the grammar, or STRAY, or UNCLOSED for a quote that runs to the end."""
    start: int
    end: int


def tokens(text: str) -> Iterator[Token]:
    """Tokens that cover the whole text.

    >>> [token.kind for token in tokens("f(X,1) 'a")]
    ['FUNCTOR', 'OPEN', 'VARIABLE', 'COMMA', 'NUMBER', 'CLOSE', 'LAYOUT', 'UNCLOSED']
    """
    outline, position = silhouette(text), 0
    while position < len(text) and (match := token_pattern().match(outline, position)):
        kind = match.lastgroup or ""
        start, end = match.span(kind)
        if start > position:
            yield Token("LAYOUT", position, start)
        # CONSTANTS and PLAIN_TERM are the reader's short cuts, which we want piece by piece.
        if kind == "CONSTANTS":
            kind, end = "COMMA", start + 1
        elif kind == "PLAIN_TERM":
            kind, end = "FUNCTOR", text.index("(", start)
        elif kind == "FUNCTOR":
            end -= 1
        elif kind == "STRAY" and text[start] in "'\"`":
            kind, end = "UNCLOSED", len(text)
        if end > start:
            yield Token(kind, start, end)
        position = end
