"""Cutting one clause at a time into the grammar's tokens, each with its value."""

import re
import sys
from collections.abc import Iterator

from fraclog.prolog.syntax.characters import ascii_classes
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.literals import LiteralError, atom_text, split_number, unquote
from fraclog.prolog.syntax.parsing.parser import terminal_pattern, token_pattern
from fraclog.prolog.syntax.parsing.tokens import Item, ParseError
from fraclog.prolog.terms import NESTING, Ref, String, Term, make_list
from fraclog.support.budget import LONG, OverBudgetError, check_budget
from fraclog.support.errors import LimitError

STRAY = "this character cannot stand outside quotes"
UNFINISHED = "the text ends before this clause does; a full stop is missing"

_DEPTH_CHANGE = {
    **dict.fromkeys(["FUNCTOR", "OPEN", "OPEN_LIST", "OPEN_CURLY"], 1),
    **dict.fromkeys(["CLOSE", "CLOSE_LIST", "CLOSE_CURLY"], -1),
}


class Scanner:
    """A position in a text, and the named variables of the clause last scanned.

    Args:
        text: Prolog text, whose lines end in a newline alone.
        declarations: The operators and flags, which may change between clauses.
    """

    def __init__(self, text: str, declarations: Declarations) -> None:
        self.text = text
        self.ascii_text = ascii_classes(text)
        self.declarations = declarations
        self.position = 0
        self.variables: dict[str, Ref] = {}
        self.repeated: set[str] = set()
        """The names in `variables` that occur more than once."""
        self.has_empty_brackets = False
        self._max_depth = NESTING.value

    def matches(self, start: int) -> Iterator[re.Match[str]]:
        """Tokens without their values. Each is the `lastgroup` of its match; the last is EOF."""
        return token_pattern().finditer(self.ascii_text, start)

    def skip_layout(self, start: int) -> int:
        """The first position from `start` on that is in no space or comment."""
        layout = terminal_pattern("LAYOUT").match(self.ascii_text, start)
        return layout.end() if layout else start

    def clause(self, *, stop_optional: bool = False) -> list[Item]:
        """The brackets and rows up to the next full stop, after which `position` then stands.

        Args:
            stop_optional: Whether the end of the text may stand for the full stop.
        """
        text, operator_uses = self.text, self.declarations.operators.uses.get
        self.variables, self.repeated, self.has_empty_brackets = {}, set(), False
        tokens: list[Item] = []
        row: list[Item] = []
        depth, start, next_budget_check = 0, self.position, self.position + LONG
        try:
            # This loop is much of the cost of reading, so the commonest tokens are tried first.
            for match in self.matches(self.position):
                kind = match.lastgroup or ""
                start, end = match.span(kind)
                spelling = text[start:end]
                if kind == "VARIABLE":
                    row.append(Item(kind, self._variable(spelling), start))
                elif kind in {"COMMA", "NAME", "BAR"}:
                    row.append(Item(kind, sys.intern(spelling), start, operator_uses(spelling)))
                elif kind == "NUMBER":
                    row += self._number(spelling, start)
                elif kind == "QUOTED":
                    row.append(self._quoted(spelling, start))
                else:
                    if row:
                        tokens.append(Item("ROW", row, start))
                        row = []
                    elif kind == "CLOSE" and tokens and tokens[-1].type == "FUNCTOR":
                        self.has_empty_brackets = True
                    if kind not in _DEPTH_CHANGE:
                        tokens.append(self._full_stop(match, stop_optional))
                        break
                    depth += _DEPTH_CHANGE[kind]
                    if depth > self._max_depth:
                        NESTING.check(depth)
                    if kind != "FUNCTOR":
                        tokens.append(Item(kind, spelling, start))
                    elif spelling[0] == "'":
                        tokens.append(self._quoted_atom(kind, unquote(spelling[:-1]), start))
                    else:
                        name = "{}" if spelling[0] == "{" else sys.intern(spelling[:-1])
                        tokens.append(Item(kind, name, start, operator_uses(name)))
                if end > next_budget_check:
                    check_budget()
                    next_budget_check = end + LONG
        except OverBudgetError:  # of the query that is reading, and no fault of the text
            raise
        except (LiteralError, LimitError) as error:
            raise ParseError(start, str(error)) from None
        return tokens

    def _full_stop(self, match: re.Match[str], stop_optional: bool) -> Item:
        """The END token, given a match that is neither a bracket nor part of a row."""
        if match.lastgroup == "STRAY":
            raise ParseError(match.start("STRAY"), STRAY)
        self.position = match.end()
        if match.lastgroup == "END":
            return Item("END", ".", match.start("END"))
        if not stop_optional:
            raise ParseError(match.start(), UNFINISHED)
        return Item("END", "", match.start())

    def _variable(self, name: str) -> Ref:
        if name in self.variables:
            self.repeated.add(name)
            return self.variables[name]
        variable = Ref()
        if name != "_":
            self.variables[name] = variable
        return variable

    def _number(self, spelling: str, start: int) -> list[Item]:
        """A number, and any operator that follows it with no space, as in `0b1mod 2`."""
        uses = self.declarations.operators.uses
        number, rest = split_number(spelling)
        items = [Item("NUMBER", number, start, uses.get(spelling[0]))]
        if rest:
            name, *operand = rest.split(maxsplit=1)
            if name not in uses:
                raise LiteralError("this number has a digit that its base lacks")
            start += len(spelling) - len(rest)
            items.append(Item("NAME", name, start, uses[name]))
            items += self._number(operand[0], start) if operand else ()
        return items

    def _quoted_atom(self, kind: str, name: str, start: int) -> Item:
        """As in SWI-Prolog, an atom in quotes is an operator only if it cannot do without them."""
        uses = self.declarations.operators.uses.get(name)
        return Item(kind, name, start, uses if uses and atom_text(name) != name else None)

    def _quoted(self, spelling: str, start: int) -> Item:
        text = unquote(spelling)
        if spelling[0] == "'":
            return self._quoted_atom("QUOTED", text, start)
        reading = "codes" if spelling[0] == "`" else self.declarations.double_quotes
        term: Term
        if reading in ("codes", "chars"):
            term = make_list(text if reading == "chars" else [ord(character) for character in text])
        else:
            term = text if reading == "atom" else String(text)
        return Item("QUOTED", term, start)
