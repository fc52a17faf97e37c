"""Folding a row of items into a term by the priorities of its operators.

This is Dijkstra's shunting yard, with the priority rules of ISO 13211-1, section 6.3.4, and
SWI-Prolog's treatment of an operator that stands as an atom.
"""

from collections.abc import Iterator

from fraclog.prolog.syntax.operators import Operator
from fraclog.prolog.syntax.tokens import OPERATOR_EXPECTED, FaultError, Item
from fraclog.prolog.terms import Term
from fraclog.support.budget import paced

_SEPARATORS = frozenset({"COMMA", "BAR", "CONSTANTS"})
_GLUED = frozenset({"FUNCTOR", "PLAIN_TERM", "NUMBER"})
_ABOVE_ALL = 1201


def fold(items: list[Item]) -> Term:
    """The term that a row of one or more items spells."""
    if len(items) == 1 and items[0].type not in _SEPARATORS:
        return items[0].value
    yard = _Yard()
    for item in paced(_unpacked(items)):
        yard.take(item)
    return yard.finish()


def _unpacked(items: list[Item]) -> Iterator[Item]:
    for item in items:
        if item.type == "CONSTANTS":
            for constant in item.value:
                yield Item("COMMA", ",", item.start_pos, item.uses)
                yield Item("TERM", constant, item.start_pos)
        else:
            yield item


class _Yard:
    __slots__ = ("complete", "operands", "waiting")

    def __init__(self) -> None:
        self.operands: list[tuple[Term, int]] = []  # each with its priority
        self.waiting: list[tuple[Operator, Item]] = []
        self.complete = False  # whether the items so far end in an operand

    def take(self, item: Item) -> None:
        uses = item.uses
        if uses is not None and (self.complete or item.type not in _GLUED):
            if uses.prefix and not self.complete:
                self.waiting.append((uses.prefix, item))
                return
            if uses.infix and self.has_operand_for(uses.infix.left):
                self.infix(uses.infix, item)
                return
            if uses.postfix and item.type == "NAME" and self.has_operand_for(uses.postfix.left):
                self.reduce(uses.postfix.left)
                self.waiting.append((uses.postfix, item))
                return
        if self.complete:
            raise FaultError(item.start_pos, OPERATOR_EXPECTED)
        if item.type in _SEPARATORS:
            raise FaultError(
                item.start_pos,
                f"a term is missing before this {'|' if item.type == 'BAR' else ','}",
            )
        self.operand(item.value)

    def operand(self, term: Term) -> None:
        self.operands.append((term, 0))
        self.complete = True

    def infix(self, operator: Operator, item: Item) -> None:
        self.reduce(operator.left)
        self.waiting.append((operator, item))
        self.complete = False
        if item.type == "NUMBER":
            self.operand(-item.value)
        elif item.type in _GLUED:
            if len(item.value) > 2:  # kept, so that folding an enclosing row again does not recurse
                item.value = (operator.name, fold(item.inside))
            self.operand(item.value[1])

    def has_operand_for(self, priority: int) -> bool:
        """Whether an operand ends here, if need be by reading the last operator another way."""
        if not self.complete and self.waiting:
            operator, item = self.waiting[-1]
            if operator.priority < priority and operator.left < 0:
                self.waiting.pop()
                self.operand(operator.name)
            elif operator.priority < priority and item.uses and item.uses.postfix:
                self.waiting[-1] = (item.uses.postfix, item)
                self.complete = True
        return self.complete

    def reduce(self, priority: int) -> None:
        operands, waiting = self.operands, self.waiting
        while waiting and waiting[-1][0].priority <= priority:
            (name, _, own, left, right), item = waiting.pop()
            term, inner = operands.pop()
            clash = inner > (left if right < 0 else right)
            if left < 0 or right < 0:
                operands.append(((name, term), own))
            else:
                first, inner = operands.pop()
                clash |= inner > left
                operands.append(((name, first, term), own))
            if clash:
                raise _clash(item, name)
        if waiting and waiting[-1][0].right < 0:  # a postfix operator that binds too loosely
            raise _clash(waiting[-1][1], waiting[-1][0].name)

    def finish(self) -> Term:
        if not self.has_operand_for(_ABOVE_ALL):
            operator, item = self.waiting[-1]
            raise FaultError(item.start_pos, f"a term is missing after this {operator.name}")
        self.reduce(_ABOVE_ALL)
        return self.operands[0][0]


def _clash(item: Item, name: str) -> FaultError:
    if name in (":-", "-->"):
        return FaultError(
            item.start_pos, f"this clause has a second {name}; is a full stop missing?"
        )
    return FaultError(
        item.start_pos,
        f"operator priority clash: put brackets round what stands beside this {name}",
    )
