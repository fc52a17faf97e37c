"""The operator table (ISO 13211-1, section 6.3.4), which starts as SWI-Prolog's."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from fraclog.prolog.errors import TermError
from fraclog.prolog.terms import Term

_DEFAULTS = [
    (1200, "xfx", ":- --> =>"),
    (1200, "fx", ":- ?-"),
    (1150, "fx", "discontiguous dynamic initialization meta_predicate module_transparent"),
    (1150, "fx", "multifile public table thread_initialization thread_local volatile"),
    (1105, "xfy", "|"),
    (1100, "xfy", ";"),
    (1050, "xfy", "-> *->"),
    (1000, "xfy", ","),
    (900, "fy", r"\+"),
    (800, "xfx", ":="),
    (700, "xfx", r"< = =.. =:= =< == =@= =\= > >= @< @=< @> @>= \= \== \=@= as is :< >:<"),
    (600, "xfy", ":"),
    (500, "yfx", r"+ - /\ \/"),
    (400, "yfx", "* / // << >> div mod rdiv rem xor"),
    (200, "xfx", "**"),
    (200, "xfy", "^"),
    (200, "fy", "+ - \\"),
    (1, "fx", "$"),
]
FIXITY = {
    **dict.fromkeys(["fx", "fy"], "prefix"),
    **dict.fromkeys(["xfx", "xfy", "yfx"], "infix"),
    **dict.fromkeys(["xf", "yf"], "postfix"),
}

OperatorRow: TypeAlias = tuple[int, str, str]
"""A priority, a kind and a name, as op/3 takes them."""


class Operator(NamedTuple):
    """One use of a name. `left` and `right` are its operands' highest priorities, or -1."""

    name: str
    kind: str
    priority: int
    left: int
    right: int


class OperatorUses(NamedTuple):
    """The ways in which one name is an operator."""

    prefix: Operator | None = None
    infix: Operator | None = None
    postfix: Operator | None = None

    @property
    def priority(self) -> int:
        """The highest of their priorities."""
        return max(operator.priority for operator in self if operator)


class Operators:
    """The operators in force. Iteration gives each as `(priority, kind, name)`.

    >>> operators = Operators()
    >>> operators.define(700, "xfx", "likes")
    >>> (700, "xfx", "likes") in operators
    True
    """

    def __init__(self) -> None:
        self.uses = dict(_DEFAULT_USES)
        """For each name that is an operator, the ways in which it is one."""

    def __iter__(self) -> Iterator[OperatorRow]:
        # A list, since op/3 may be called while current_op/3 is still going through it.
        operators = [operator for uses in self.uses.values() for operator in uses if operator]
        return ((operator.priority, operator.kind, operator.name) for operator in operators)

    def copy(self) -> "Operators":
        """A table with the same operators, which may be changed by itself."""
        other = Operators()
        other.uses = self.uses.copy()
        return other

    def define(self, priority: int, kind: str, name: str) -> None:
        """Do as op/3 does.

        Args:
            priority: From 1 to 1200, or 0 to remove the operator.
            kind: Such as "xfy", where f is the operator and x and y are its operands.
            name: The operator.
        """
        check_operator(priority, kind, name)
        _enter(self.uses, priority, kind, name)


def check_operator(priority: int, kind: str, name: str) -> None:
    """Raise op/3's error unless there may be an operator of this `priority`, `kind` and `name`."""
    if not 0 <= priority <= 1200:
        formal: Term = ("domain_error", "operator_priority", priority)
        raise TermError("an operator's priority must be from 0 to 1200", formal)
    if kind not in FIXITY:
        formal = ("domain_error", "operator_specifier", kind)
        raise TermError(f"an operator's type must be one of {', '.join(FIXITY)}", formal)
    if name == ",":
        formal = ("permission_error", "modify", "operator", name)
        raise TermError("the comma operator cannot be changed", formal)
    if name == "|" and (FIXITY[kind] != "infix" or 0 < priority <= 1000):
        formal = ("permission_error", "create", "operator", name)
        raise TermError("| can only be an infix operator of priority above 1000", formal)


def _enter(table: dict[str, OperatorUses], priority: int, kind: str, name: str) -> None:
    highest = {"x": priority - 1, "y": priority, "": -1}
    left, _, right = kind.partition("f")
    operator = Operator(name, kind, priority, highest[left], highest[right]) if priority else None
    table[name] = table.get(name, OperatorUses())._replace(**{FIXITY[kind]: operator})
    if not any(table[name]):
        del table[name]


def _default_uses() -> dict[str, OperatorUses]:
    table: dict[str, OperatorUses] = {}
    for priority, kind, names in _DEFAULTS:
        for name in names.split():
            _enter(table, priority, kind, name)
    return table


_DEFAULT_USES = _default_uses()
