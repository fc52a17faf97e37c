"""Folding a row of items into a term by the priorities of its operators.

This is Dijkstra's shunting yard, with the priority rules of ISO 13211-1, section 6.3.4, and
SWI-Prolog's treatment of an operator that stands as an atom.
"""

from fraclog.prolog.syntax.operators import Operator
from fraclog.prolog.syntax.parsing.tokens import OPERATOR_EXPECTED, Item, Negated, ParseError
from fraclog.prolog.terms import Term
from fraclog.support.budget import paced

_SEPARATORS = {"COMMA": ",", "BAR": "|"}
# After an operand, `-(a)` and `-1` are an infix operator joined to its right side.
_JOINED_TO_OPERAND = frozenset({"FUNCTOR", "NUMBER"})
_ABOVE_ALL_PRIORITIES = 1201


def fold(items: list[Item]) -> Term:
    """The term that a row spells.

    Args:
        items: One or more tokens and finished terms, with no brackets among them.
    """
    if len(items) == 1 and items[0].type not in _SEPARATORS:
        return items[0].value
    yard = _ShuntingYard()
    for item in paced(items):
        yard.take(item)
    return yard.finish()


def fold_arguments(items: list[Item], closer: Item) -> list[Term]:
    """The terms between the commas of a row.

    Args:
        items: The row.
        closer: The token that ends it, which is blamed if the last argument is missing.
    """
    terms: list[Term] = []
    start = 0
    for place, item in enumerate((*items, closer)):
        if item.type == "COMMA" or item is closer:
            if place == start:
                raise ParseError(item.start_pos, "an argument is missing here; is a comma astray?")
            if place == start + 1 and items[start].type != "BAR":
                terms.append(items[start].value)
            else:
                terms.append(fold(items[start:place]))
            start = place + 1
    return terms


class _ShuntingYard:
    """Two stacks: the operands so far, and the operators that still wait for theirs."""

    __slots__ = ("after_operand", "operands", "waiting")

    def __init__(self) -> None:
        self.operands: list[tuple[Term, int]] = []  # each with its priority
        self.waiting: list[tuple[Operator, Item]] = []
        self.after_operand = False

    def take(self, item: Item) -> None:
        uses = item.uses
        if uses is not None and (self.after_operand or item.type not in _JOINED_TO_OPERAND):
            if uses.prefix and not self.after_operand:
                self.waiting.append((uses.prefix, item))
                return
            if uses.infix and (self.after_operand or self.reread_last(uses.infix.left)):
                self.push_infix(uses.infix, item)
                return
            postfix = None if item.type in _JOINED_TO_OPERAND else uses.postfix
            if postfix and (self.after_operand or self.reread_last(postfix.left)):
                self.reduce(postfix.left)
                self.waiting.append((postfix, item))
                return
        if self.after_operand:
            raise ParseError(item.start_pos, OPERATOR_EXPECTED)
        if item.type in _SEPARATORS:
            message = f"a term is missing before this {_SEPARATORS[item.type]}"
            raise ParseError(item.start_pos, message)
        self.operands.append((item.value, 0))
        self.after_operand = True

    def push_operand(self, term: Term) -> None:
        self.operands.append((term, 0))
        self.after_operand = True

    def push_infix(self, operator: Operator, item: Item) -> None:
        if self.waiting:
            self.reduce(operator.left)
        self.waiting.append((operator, item))
        self.after_operand = False
        if item.type == "NUMBER":
            self.push_operand(Negated(item.value))
        elif item.type == "FUNCTOR":
            if len(item.value) > 2:  # kept, so that folding an enclosing row again does not recurse
                item.value = (operator.name, fold(item.inside))
            self.push_operand(item.value[1])

    def reread_last(self, priority: int) -> bool:
        """Try to make the last operator end an operand that has at most this priority.

        A prefix operator becomes an atom, as in `- = x`, and an infix one becomes postfix.
        """
        if self.waiting:
            operator, item = self.waiting[-1]
            if operator.priority < priority and operator.left < 0:
                self.waiting.pop()
                self.push_operand(operator.name)
            elif operator.priority < priority and item.uses and item.uses.postfix:
                self.waiting[-1] = (item.uses.postfix, item)
                self.after_operand = True
        return self.after_operand

    def reduce(self, priority: int) -> None:
        """Apply the waiting operators of at most this priority to their operands."""
        operands, waiting = self.operands, self.waiting
        while waiting and waiting[-1][0].priority <= priority:
            (name, _, own_priority, left_limit, right_limit), item = waiting.pop()
            last, last_priority = operands.pop()
            if left_limit < 0 or right_limit < 0:  # prefix or postfix
                clash = last_priority > max(left_limit, right_limit)
                operands.append(((name, last), own_priority))
            else:
                first, first_priority = operands.pop()
                clash = first_priority > left_limit or last_priority > right_limit
                operands.append(((name, first, last), own_priority))
            if clash:
                raise _priority_clash(item, name)
        if waiting and waiting[-1][0].right < 0:  # a postfix operator that binds too loosely
            operator, item = waiting[-1]
            raise _priority_clash(item, operator.name)

    def finish(self) -> Term:
        if not (self.after_operand or self.reread_last(_ABOVE_ALL_PRIORITIES)):
            operator, item = self.waiting[-1]
            raise ParseError(item.start_pos, f"a term is missing after this {operator.name}")
        self.reduce(_ABOVE_ALL_PRIORITIES)
        term, _ = self.operands[0]
        return term


def _priority_clash(item: Item, name: str) -> ParseError:
    if name in (":-", "-->"):
        message = f"this clause has a second {name}; is a full stop missing?"
    else:
        message = f"operator priority clash: put brackets round what stands beside this {name}"
    return ParseError(item.start_pos, message)
