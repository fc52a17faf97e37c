"""What the scanner hands the parser, and what either raises when the text is wrong."""

from dataclasses import dataclass
from functools import lru_cache

from fraclog.prolog.syntax.operators import OperatorUses
from fraclog.prolog.terms import Term

OPERATOR_EXPECTED = "an operator or a comma is missing before this"


@dataclass(frozen=True, eq=False, slots=True)
class TokenKind:
    """All that the parser needs to know of a token. Kinds are hashed by identity, which is quick.

    Attributes:
        terminal: Its terminal in the grammar. A number or a string may pass as a NAME.
        uses: The ways in which it may be an operator, if any. `-1` and `-(` have some too, since
            after an operand they are an infix operator and the start of its right side.
    """

    terminal: str
    uses: OperatorUses | None


token_kind = lru_cache(1000)(TokenKind)
"""The one object for a kind."""


@dataclass(frozen=True, slots=True)
class Negated:
    """Stands for the number at this place without its minus sign, as in `a -1`."""

    place: int


class Item:
    """A token, a row of tokens, or a bracketed term that the parser has finished.

    The attributes `type` and `start_pos` are named as lark names them.

    Attributes:
        type: A terminal of the grammar, or TERM for a finished term.
        value: The term, in which each token's place stands for its value; or the items of a ROW.
        start_pos: The place of its first token in the clause.
        uses: As for `TokenKind`.
        inside: For a term such as `-(a, b)`, the items between its brackets.
    """

    __slots__ = ("inside", "start_pos", "type", "uses", "value")
    inside: list["Item"]

    # lark asks for these. They are worked out from `start_pos`, and only for an error.
    line = column = end_line = end_column = end_pos = None

    def __init__(
        self, kind: str, value: Term, start: int, uses: OperatorUses | None = None
    ) -> None:
        self.type = kind
        self.value = value
        self.start_pos = start
        self.uses = uses


class ParseError(Exception):
    """The place where reading stopped, before diagnosis.py looks for the likely cause."""

    def __init__(self, position: int, message: str) -> None:
        self.position = position
        self.message = message
