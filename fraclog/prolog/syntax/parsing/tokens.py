"""What the scanner hands the parser, and what either raises when the text is wrong."""

from fraclog.prolog.syntax.operators import OperatorUses
from fraclog.prolog.terms import Term

OPERATOR_EXPECTED = "an operator or a comma is missing before this"


class Item:
    """A token, a row of tokens, or a bracketed term that the parser has finished.

    The attributes `type` and `start_pos` are named as lark names them.

    Attributes:
        type: A terminal of the grammar, or TERM for a finished term.
        value: The term, the name of a FUNCTOR, or the items of a ROW.
        start_pos: Where it starts in the text.
        uses: The ways in which it may be an operator, if any. `-1` and `-(a, b)` have some too,
            since after an operand they are an infix operator and its right side.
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
