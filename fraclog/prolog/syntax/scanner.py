"""Cutting one clause at a time into the grammar's tokens, each with its value."""

import re
import sys
from collections.abc import Iterator

from fraclog.prolog.syntax import runs
from fraclog.prolog.syntax.characters import silhouette
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.literals import LiteralError, parse_number, unquote
from fraclog.prolog.syntax.parser import terminal_pattern, token_pattern
from fraclog.prolog.syntax.tokens import FaultError, Item
from fraclog.prolog.terms import NESTING, Ref, String, Term, make_list
from fraclog.support.budget import OverBudgetError, check_budget
from fraclog.support.errors import LimitError

STRAY = "this character cannot stand outside quotes"
UNFINISHED = "the text ends before this clause does; a full stop is missing"


class Scanner:
    """A position in a text, and the named variables of the clause last scanned."""

    def __init__(self, text: str, declarations: Declarations) -> None:
        self.text = text
        self.outline = silhouette(text)
        self.declarations = declarations
        self.position = 0
        self._deepest = NESTING.value
        self.variables: dict[str, Ref] = {}
        self.repeated: set[str] = set()

    def matches(self, start: int) -> Iterator[re.Match[str]]:
        """Tokens without their values. Each is the `lastgroup` of its match; the last is EOF."""
        return token_pattern().finditer(self.outline, start)

    def skip_layout(self, start: int) -> int:
        layout = terminal_pattern("LAYOUT").match(self.outline, start)
        return layout.end() if layout else start

    def clause(self, *, stop_optional: bool = False) -> Iterator[Item]:
        """The tokens up to the next full stop, after which `position` then stands."""
        text, uses = self.text, self.declarations.operators.uses.get
        self.variables, self.repeated = {}, set()
        depth, deepest, start, end = 0, self._deepest, self.position, self.position
        try:
            for match in self.matches(self.position):
                kind = match.lastgroup or ""
                start, end = match.span(kind)
                spelling = text[start:end]
                if kind == "PLAIN_TERM":
                    yield self._plain_term(spelling, start)
                elif kind == "FUNCTOR":
                    depth += 1
                    if spelling[0] == "'":
                        yield Item(kind, unquote(spelling[:-1]), start)
                    else:
                        name = sys.intern(spelling[:-1])
                        yield Item(kind, name, start, uses(name))
                elif kind in ("CLOSE", "CLOSE_LIST", "CLOSE_CURLY"):
                    depth -= 1
                    yield Item(kind, spelling, start)
                elif kind in ("NAME", "COMMA", "BAR"):
                    yield Item(kind, sys.intern(spelling), start, uses(spelling))
                elif kind == "VARIABLE":
                    yield Item(kind, self._variable(spelling), start)
                elif kind == "CONSTANTS":
                    check_budget()
                    yield Item(kind, runs.values(runs.spellings(spelling)), start, uses(","))
                elif kind == "NUMBER":
                    yield Item(kind, parse_number(spelling), start, uses(spelling[0]))
                elif kind == "QUOTED":
                    yield Item(kind, self._quoted(spelling), start)
                elif kind in ("OPEN", "OPEN_LIST", "OPEN_CURLY"):
                    depth += 1
                    yield Item(kind, spelling, start)
                elif kind == "STRAY":
                    raise FaultError(start, STRAY)
                else:
                    self.position = end
                    yield Item("END", spelling, start if kind == "END" else match.start())
                    if kind == "EOF" and not stop_optional:
                        raise FaultError(match.start(), UNFINISHED)
                    return
                if depth > deepest:
                    NESTING.check(depth)
        except OverBudgetError:  # of the query that is reading, and no fault of the text
            raise
        except (LiteralError, LimitError) as error:
            raise FaultError(start, str(error)) from None

    def _plain_term(self, spelling: str, start: int) -> Item:
        term, uses = runs.plain_term(spelling, self._variable), self.declarations.operators.uses
        item = Item("PLAIN_TERM", term, start, uses.get(term[0]))
        if item.uses:
            rest = Item("CONSTANTS", term[2:], start, uses[","])
            item.inside = [Item("TERM", term[1], start), rest]
        return item

    def _variable(self, name: str) -> Ref:
        if name == "_":
            return Ref()
        if name in self.variables:
            self.repeated.add(name)
        else:
            self.variables[name] = Ref()
        return self.variables[name]

    def _quoted(self, spelling: str) -> Term:
        text = unquote(spelling)
        reading = {"'": "atom", "`": "codes", '"': self.declarations.double_quotes}[spelling[0]]
        if reading == "atom":
            return text
        if reading == "string":
            return String(text)
        return make_list(text if reading == "chars" else [ord(character) for character in text])
