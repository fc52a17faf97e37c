"""How far into their arguments some clauses must be told apart.

A hash of a whole argument is no use against `[what, is, cat|_]`, since the variable may match
anything. So wherever some head has a variable inside a compound term, that term is *opened*, in
heads and goals alike: its name and each of its arguments count as arguments of their own. If
another term there has more arguments than were opened, the others stay with its name.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from fraclog.iraam.predicates.patterns import DEEPEST, MOST_HASHED, WIDEST, first_symbols
from fraclog.prolog.terms import NIL, Ref, Term, deref

Places: TypeAlias = tuple["Places", ...]
"""For each argument of a term, the places within it. An argument that is not opened has none."""

_MOST_PLACES = 128
"""Within one argument. Each call pays for every place."""


class HeadOutline(NamedTuple):
    """The outline of some heads. Any outline finds every match; a fitting one finds few others.

    Attributes:
        places: Those of the arguments, or none if nothing is opened.
        most_hashed: No head has more symbols in one place, so a goal's need be read no further.
    """

    places: Places = ()
    most_hashed: int = 2

    def widened(self, arguments: Sequence[Term]) -> "HeadOutline":
        """The outline with one more head, which has these `arguments`. Nearly always itself."""
        if not any(type(term) is tuple or type(term) is Ref for term in arguments):
            return self
        sizes: list[int] = []
        places, most_hashed = _widened(self.places, arguments, sizes, depth=0), self.most_hashed
        while most_hashed < max(sizes, default=0):
            most_hashed *= 4  # each change makes the indexes anew
        if places != self.places:
            pairs = zip_longest(places, self.places, fillvalue=())
            places = tuple(new if _count(new) <= _MOST_PLACES else old for new, old in pairs)
        wider = HeadOutline(places if any(places) else (), most_hashed)
        return self if wider == self else wider

    def opened(self, arguments: Sequence[Term]) -> Sequence[Term]:
        """What a head or a goal with `arguments` has at each place. None is under a variable."""
        if not self.places:
            return arguments
        found = []
        pending = list(zip(arguments, self.places, strict=True))
        for term, inner in pending:  # which grows as it is read
            if inner:
                while type(term) is Ref:
                    term = term.value
                parts = [None if term is None else NIL] * len(inner)
                if type(term) is tuple:
                    parts[: len(term) - 1] = term[1:]
                    beyond = parts[len(inner) :]
                    term = (term[0], *beyond) if beyond else term[0]
                pending += zip(parts, inner, strict=False)
            found.append(term)
        return found


def _widened(places: Places, terms: Sequence[Term], sizes: list[int], depth: int) -> Places:
    """`places`, opened down to the variables of `terms`. `sizes` gets those of the other parts."""
    wider = [*places, *[()] * (len(terms) - len(places))]
    for position, term in enumerate(map(deref, terms)):
        if type(term) is not tuple:
            continue
        can_open = depth < DEEPEST and len(term) - 1 <= WIDEST
        symbols = None if wider[position] and can_open else first_symbols(term, MOST_HASHED)
        if symbols is not None:
            sizes.append(len(symbols))
        elif can_open:
            wider[position] = _widened(wider[position], term[1:], sizes, depth + 1)
    return tuple(wider)


def _count(places: Places) -> int:
    return len(places) + sum(map(_count, places))
