"""What the scanner hands the parser, and what either raises when the text is wrong."""

from fraclog.prolog.syntax.operators import Uses
from fraclog.prolog.terms import Term


class Item:
    """A token, or a bracketed term that the parser has finished.

    `type` names a terminal of the grammar. `uses` is set if the item may be an operator. That
    includes `-1` and `-(a, b)`, which after an operand are an infix operator and its right side;
    the latter keeps the items `inside` its brackets for that case.
    """

    __slots__ = ("inside", "start_pos", "type", "uses", "value")
    inside: list["Item"]

    # lark asks for these. They are worked out from `start_pos`, and only for an error.
    line = column = end_line = end_column = end_pos = None

    def __init__(self, kind: str, value: Term, start: int, uses: Uses | None = None) -> None:
        self.type = kind
        self.value = value
        self.start_pos = start
        self.uses = uses


class FaultError(Exception):
    """The place where reading stopped, before diagnosis.py looks for the likely cause."""

    def __init__(self, position: int, message: str) -> None:
        self.position = position
        self.message = message


OPERATOR_EXPECTED = "an operator or a comma is missing before this"
