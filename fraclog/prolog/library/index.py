"""Finding a predicate in the library's source, without parsing any of the rest.

Each file in predicates/ is a row of sections. A section opens with a line for each predicate that
it offers to programs, which help/1 prints. Its other predicates are private.

    %! last(?List, ?Last): Last is the last item of List.
    %! digits(-Codes)//: all the digits that come next.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.syntax.reader import read_clauses
from fraclog.prolog.terms import Key, Ref, Term
from fraclog.prolog.terms.walks import is_compound, resolve

# A whole line, and in it a name, any modes in brackets, and the // that marks a nonterminal.
_OFFER = re.compile(r"^%! ((\w+)(?:\((.*?)\))?(//)?: .*)", re.MULTILINE)


class Offer(NamedTuple):
    """A predicate's line of help, and the text of the section that defines it."""

    line: str
    section: str


class LibraryClause(NamedTuple):
    """A clause of the library, with its variables by name. A fact's body is `true`."""

    head: Term
    body: Term
    variables: dict[str, Ref]


@cache
def library_index() -> dict[Key, Offer]:
    """Every predicate that the library offers."""
    index = {}
    for path in sorted(Path(__file__).with_name("predicates").glob("*.pl")):
        for section in re.split(r"\n\n(?=%! )", path.read_text(encoding="utf-8")):
            for line, name, modes, nonterminal in _OFFER.findall(section):
                arity = modes.count(",") + 1 if modes else 0
                index[name, arity + 2 if nonterminal else arity] = Offer(line, section)
    return index


def clauses_in(section: str) -> Iterator[LibraryClause]:
    """The clauses in the text of a `section`, with grammar rules translated."""
    for source in read_clauses(section):
        clause = source.term
        if is_compound(clause, "-->", 2):
            clause = resolve(translate_rule(clause))
        head, body = clause[1:] if is_compound(clause, ":-", 2) else (clause, "true")
        yield LibraryClause(head, body, source.variables)
