"""The tokens of a line that is still being typed, and so may be anything."""

from collections.abc import Iterator
from typing import NamedTuple

from fraclog.prolog.syntax.characters import ascii_classes
from fraclog.prolog.syntax.reader import token_pattern


class TypedToken(NamedTuple):
    """A token's kind, and where it stands in what was typed."""

    kind: str
    """A terminal of the grammar, or STRAY, or UNCLOSED for a quote that runs to the end."""
    start: int
    end: int


def tokens(text: str) -> Iterator[TypedToken]:
    """Tokens that cover the whole text.

    >>> [token.kind for token in tokens("f(X,1) 'a")]
    ['FUNCTOR', 'OPEN', 'VARIABLE', 'COMMA', 'NUMBER', 'CLOSE', 'LAYOUT', 'UNCLOSED']
    """
    outline, position = ascii_classes(text), 0
    while position < len(text) and (match := token_pattern().match(outline, position)):
        kind = match.lastgroup or ""
        start, end = match.span(kind)
        if start > position:
            yield TypedToken("LAYOUT", position, start)
        if kind == "FUNCTOR":
            end -= 1
        elif kind == "STRAY" and text[start] in "'\"`":
            kind, end = "UNCLOSED", len(text)
        if end > start:
            yield TypedToken(kind, start, end)
        position = end
