"""How to build a clause's term from its tokens' values.

Whether a clause parses, and to what, depends only on the kinds of its tokens. So the parser sees
each sequence of kinds once, with every token's place in the clause standing for its value.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TypeAlias

from fraclog.prolog.syntax.parsing.parser import parse
from fraclog.prolog.syntax.parsing.tokens import Negated, TokenKind
from fraclog.prolog.terms import Term

_MOST_TOKENS_REMEMBERED = 200
"""A longer clause is unlikely to have a twin, and its template would take much memory."""

_Build: TypeAlias = Callable[[list[Term]], Term]


class Template:
    """The term of every clause that has these kinds of token.

    Args:
        kinds: Those of a clause's tokens, without its full stop.

    Attributes:
        variable_places: Which tokens are variables.
        has_empty_brackets: Whether the term has a `name()` in it.

    Raises:
        ParseError: Its position is the place of a token.
    """

    __slots__ = ("_slots", "_steps", "has_empty_brackets", "variable_places")

    def __init__(self, kinds: Sequence[TokenKind]) -> None:
        self.variable_places = [i for i, kind in enumerate(kinds) if kind.terminal == "VARIABLE"]
        self.has_empty_brackets = False
        # Each part of the term that is no token gets a slot after the tokens, outer parts first.
        slots = self._slots = [parse(kinds)]
        self._steps: list[tuple[int, _Build]] = []
        for slot, part in enumerate(slots, len(kinds)):
            if type(part) is tuple and len(part) > 1:
                places = list(part)
                for number, inner in enumerate(part):
                    if type(inner) is not int:
                        places[number] = len(kinds) + len(slots)
                        slots.append(inner)
                self._steps.append((slot, itemgetter(*places)))
            elif build := self._odd_step(part):
                self._steps.append((slot, build))
        self._steps.reverse()

    def _odd_step(self, part: Term) -> _Build | None:
        """How to build a part that has no arguments. None if it stands for itself, as `[]` does."""
        if type(part) is int:
            return itemgetter(part)
        if type(part) is Negated:
            return lambda values: -values[part.place]
        if type(part) is tuple:
            self.has_empty_brackets = True
            return lambda values: (values[part[0]],)
        return None

    def fill(self, values: list[Term]) -> Term:
        """The term, given its tokens' `values`, to which its parts are appended."""
        root = len(values)
        values += self._slots
        for slot, build in self._steps:
            values[slot] = build(values)
        return values[root]


_remembered = lru_cache(2000)(Template)


def template_for(kinds: tuple[TokenKind, ...]) -> Template:
    """The template of the clauses whose tokens are of these `kinds`."""
    return Template(kinds) if len(kinds) > _MOST_TOKENS_REMEMBERED else _remembered(kinds)
