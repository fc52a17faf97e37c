"""The predicates that are written in Prolog. They are ours, and no part of any model.

Each .pl file here is a row of sections. A section opens with a line for each predicate that it
offers to programs, which help/1 prints:

    %! last(?List, ?Last): Last is the last item of List.
    %! digits(-Codes)//: all the digits that come next.

Its other predicates are private. A section is parsed when one of its predicates is first called,
once in a process. Its calls are to our predicates, whatever a program has redefined. A goal that
it passes on as a closure needs `system:` to the same end.
"""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import cast

from fraclog.prolog.builtins import BUILTINS, RESERVED
from fraclog.prolog.builtins.system import FORBIDDEN
from fraclog.prolog.engine.control import GOAL_ARGUMENTS, map_goals
from fraclog.prolog.engine.procedures import Procedure, definition
from fraclog.prolog.engine.registry import keys_in
from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.store import Predicate, StoredRule
from fraclog.prolog.syntax.reader import read_clauses
from fraclog.prolog.terms import Key, Ref, Term, key_of
from fraclog.prolog.terms.walks import is_compound, resolve

# A name, any modes in brackets, and the // that marks a nonterminal.
_OFFER = re.compile(r"^%! (\w+)(?:\((.*?)\))?(//)?: ", re.MULTILINE)

_procedures = {key: Procedure(step) for key, step in BUILTINS.items()}
_loading = threading.Lock()


@dataclass
class _RulesOnly:
    """As much of a `Predicate` as a definition uses when there are no facts."""

    rules: list[StoredRule] = field(default_factory=list)
    fact_count: int = 0
    version: int = 0


@cache
def sections() -> dict[Key, str]:
    """The text of the section that offers each predicate."""
    section_of = {}
    for path in sorted(Path(__file__).parent.glob("*.pl")):
        for section in re.split(r"\n\n(?=%! )", path.read_text(encoding="utf-8")):
            for name, modes, nonterminal in _OFFER.findall(section):
                arity = modes.count(",") + 1 if modes else 0
                section_of[name, arity + 2 if nonterminal else arity] = section
    return section_of


def offers(key: Key) -> bool:
    """Whether the predicate of this name and arity is built in, or offered by the library."""
    return key in BUILTINS or key in sections()


def offered() -> set[Key]:
    """Every predicate of ours that a program may call."""
    public = {key for key in (*BUILTINS, *sections()) if not key[0].startswith("$")}
    return public - set(keys_in(FORBIDDEN))


def procedure(key: Key) -> Procedure | None:
    """Our predicate of this name and arity, be it built in, offered, or private and loaded."""
    if key not in _procedures and key in sections():
        with _loading:
            if key not in _procedures:  # another thread may have loaded it while this one waited
                _procedures.update(_load(sections()[key]))
    return _procedures.get(key)


def clauses_in(section: str) -> Iterator[tuple[Term, Term]]:
    """The head and body of each clause in a section's text, with grammar rules translated."""
    for source in read_clauses(section):
        clause = source.term
        if is_compound(clause, "-->", 2):
            clause = resolve(translate_rule(clause))
        yield clause[1:] if is_compound(clause, ":-", 2) else (clause, "true")


def _load(section: str) -> dict[Key, Procedure]:
    predicates: dict[Key, _RulesOnly] = {}
    for number, (head, body) in enumerate(clauses_in(section)):
        rule = StoredRule(number, head, _qualified(body))
        predicates.setdefault(key_of(head), _RulesOnly()).rules.append(rule)
    return {
        key: Procedure(definition(key, cast(Predicate, rules), _link))
        for key, rules in predicates.items()
    }


def _qualified(body: Term) -> Term:
    """The body with `system:` before each goal that a program could redefine."""

    def qualify(goal: Term) -> Term:
        if type(goal) is Ref:
            return goal
        key = key_of(goal)
        if key in GOAL_ARGUMENTS:
            parts = list(goal)
            for place in GOAL_ARGUMENTS[key]:
                parts[place] = _qualified(parts[place])
            goal = tuple(parts)
        return goal if key in RESERVED else (":", "system", goal)

    return map_goals(body, qualify)


def _link(goal: Term) -> tuple[Procedure | None, Term]:
    """The procedure that a library goal calls, and the goal without its `system:`."""
    if is_compound(goal, ":", 2):
        goal = goal[2]
    return procedure(key_of(goal)), goal
