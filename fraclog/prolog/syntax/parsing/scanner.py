"""Cutting one clause at a time into the grammar's tokens, and finding what each one means."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from fraclog.prolog.syntax.characters import ascii_classes
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.literals import LiteralError, atom_text, number_value, unquote
from fraclog.prolog.syntax.parsing.parser import (
    CLOSERS,
    OPENERS,
    bare_token_pattern,
    clause_pattern,
    terminal_pattern,
    token_pattern,
)
from fraclog.prolog.syntax.parsing.template import template_for
from fraclog.prolog.syntax.parsing.tokens import ParseError, TokenKind, token_kind
from fraclog.prolog.terms import NESTING, Ref, String, Term, make_list
from fraclog.support.budget import LONG, OverBudgetError, paced
from fraclog.support.errors import LimitError

STRAY = "this character cannot stand outside quotes"
UNFINISHED = "the text ends before this clause does; a full stop is missing"

_PAIRS = {"{": "{}", "[": "[]"}
_CONSTANT, _VARIABLE = token_kind("NAME", None), token_kind("VARIABLE", None)


class Scanner:
    """A position in a text, and the named variables of the clause last read.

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
        self.singletons: list[str] = []
        """The names in `variables` that occur only once."""
        self.has_empty_brackets = False
        self._max_depth = NESTING.value
        self._lexicon = _Lexicon(declarations)
        self._layout = terminal_pattern("LAYOUT").match
        self._full_stop = terminal_pattern("END").match
        self._cut = clause_pattern().findall

    def matches(self, start: int) -> Iterator[re.Match[str]]:
        """Tokens without their values. Each is the `lastgroup` of its match; the last is EOF."""
        return token_pattern().finditer(self.ascii_text, start)

    def skip_layout(self, start: int) -> int:
        """The first position from `start` on that is in no space or comment."""
        layout = self._layout(self.ascii_text, start)
        return layout.end() if layout else start

    def term(self, start: int, *, stop_optional: bool = False) -> Term:
        """The term up to the next full stop, after which `position` then stands.

        Args:
            start: Where its first token starts.
            stop_optional: Whether the end of the text may stand for the full stop.
        """
        spellings = self._cut(self.ascii_text, start)
        if not spellings[-1]:
            spellings.pop()
        end = start + len("".join(spellings))
        if self.text is not self.ascii_text and not self.text[start:end].isascii():
            bounds = accumulate(map(len, spellings), initial=start)
            spellings = [self.text[first:last] for first, last in pairwise(bounds)]
        try:
            kinds, values = self._meanings(spellings)
            if self._full_stop(self.ascii_text, end):
                self.position = end + 1
            elif end < len(self.text):
                raise ParseError(len(spellings), STRAY)
            elif stop_optional:
                self.position = end
            else:
                raise ParseError(len(spellings), UNFINISHED)
            template = template_for(kinds)
        except ParseError as fault:
            raise self._located(fault, start, spellings) from None
        self.has_empty_brackets = template.has_empty_brackets
        self._make_variables(values, template.variable_places)
        return template.fill(values)

    def _meanings(self, spellings: list[str]) -> tuple[tuple[TokenKind, ...], list[Term]]:
        """The kinds and the values of some tokens. A variable's value is its name."""
        lexicon = self._lexicon
        if lexicon.version != self.declarations.version or len(lexicon) > LONG:
            lexicon = self._lexicon = _Lexicon(self.declarations)
        try:
            kinds = tuple(map(lexicon.__getitem__, paced(spellings)))
        except OverBudgetError:  # of the query that is reading, and no fault of the text
            raise
        except (LiteralError, LimitError) as error:
            culprit = [spelling in lexicon for spelling in spellings].index(False)
            raise ParseError(culprit, str(error)) from None
        if len(kinds) > self._max_depth:
            self._check_nesting(kinds)
        return kinds, list(map(lexicon.value_of, spellings))

    def _check_nesting(self, kinds: Sequence[TokenKind]) -> None:
        depth = 0
        for place, kind in enumerate(kinds):
            depth += (kind.terminal in OPENERS) - (kind.terminal in CLOSERS)
            if depth > self._max_depth:
                raise ParseError(place, NESTING.refusal())

    def _make_variables(self, values: list[Term], places: list[int]) -> None:
        """Replace the names at these places by variables."""
        variables: dict[str, Ref] = {}
        singletons: dict[str, None] = {}
        for place in places:
            name = values[place]
            if name in variables:
                values[place] = variables[name]
                singletons.pop(name, None)
            elif name == "_":
                values[place] = Ref()
            else:
                values[place] = variables[name] = Ref()
                singletons[name] = None
        self.variables, self.singletons = variables, list(singletons)

    def _located(self, fault: ParseError, start: int, spellings: list[str]) -> ParseError:
        """An error at a token's place, as one at its position in the text."""
        position = start + sum(map(len, spellings[: fault.position]))
        if position == len(self.text):  # point at the last token's end, and not past any comment
            last = position - len(spellings[-1])
            position = next(self.matches(last)).end()
        return ParseError(position, fault.message)


class _Lexicon(dict[str, TokenKind]):
    """The kind and the value of each token so far, by its spelling with the layout after it."""

    def __init__(self, declarations: Declarations) -> None:
        self.version = declarations.version
        self._declarations, self._uses = declarations, declarations.operators.uses.get
        self._values: dict[str, Term] = {}
        self.value_of = self._values.__getitem__

    def __missing__(self, spelling: str) -> TokenKind:
        token = bare_token_pattern().match(ascii_classes(spelling))
        assert token
        kind, value = self._meaning(token.lastgroup or "", spelling[: token.end()])
        self[spelling], self._values[spelling] = kind, value
        return kind

    def _meaning(self, terminal: str, spelling: str) -> tuple[TokenKind, Term]:
        if terminal == "VARIABLE":
            return _VARIABLE, spelling
        if terminal == "NUMBER":
            minus = self._uses(spelling[0])
            return token_kind(terminal, minus) if minus else _CONSTANT, number_value(spelling)
        if terminal == "FUNCTOR":
            spelling = _PAIRS.get(spelling[0], spelling[:-1])
        if spelling[0] in '"`':
            return _CONSTANT, self._text(unquote(spelling), spelling[0])
        if spelling[0] != "'":
            return token_kind(terminal, self._uses(spelling)), sys.intern(spelling)
        # As in SWI-Prolog, an atom in quotes is an operator only if it cannot do without them.
        name = unquote(spelling)
        uses = self._uses(name)
        return token_kind(terminal, uses if uses and atom_text(name) != name else None), name

    def _text(self, text: str, quote: str) -> Term:
        reading = "codes" if quote == "`" else self._declarations.double_quotes
        if reading in ("codes", "chars"):
            return make_list(text if reading == "chars" else list(map(ord, text)))
        return text if reading == "atom" else String(text)
