"""The predicates that are written in Prolog. They are ours, and no part of any model.

A line `%! name/arity, ...` opens a section and lists what it offers to programs. A section is read
when one of those is first called, once in a process. Its calls are to our predicates, whatever a
program has redefined. A goal that it passes on as a closure needs `system:` to the same end.
"""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import cast

from fraclog.prolog.builtins import BUILTINS, RESERVED
from fraclog.prolog.engine.control import GOAL_ARGUMENTS, map_goals
from fraclog.prolog.engine.procedures import Procedure, definition
from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.store import Predicate, Rule
from fraclog.prolog.syntax.reader import read_clauses
from fraclog.prolog.terms import Key, Ref, Term, key_of
from fraclog.prolog.terms.walks import is_compound, resolve

_procedures = {key: Procedure(step) for key, step in BUILTINS.items()}
_loading = threading.Lock()


@dataclass
class _Rules:
    """As much of a `Predicate` as a definition uses when there are no facts."""

    rules: list[Rule] = field(default_factory=list)
    fact_count: int = 0
    version: int = 0


@cache
def sections() -> dict[Key, str]:
    """The text of the section that offers each predicate."""
    offered = {}
    for path in sorted(Path(__file__).parent.glob("*.pl")):
        for section in path.read_text(encoding="utf-8").split("\n%! ")[1:]:
            heading, _, text = section.partition("\n")
            for name, arity in (entry.split("/") for entry in heading.split(", ")):
                offered[name, int(arity)] = text
    return offered


def offers(key: Key) -> bool:
    return key in BUILTINS or key in sections()


def procedure(key: Key) -> Procedure | None:
    """Our predicate of this name and arity, be it built in, offered, or a loaded helper."""
    if key not in _procedures and key in sections():
        with _loading:
            if key not in _procedures:
                _procedures.update(_load(sections()[key]))
    return _procedures.get(key)


def _load(text: str) -> dict[Key, Procedure]:
    predicates: dict[Key, _Rules] = {}
    for order, (head, body) in enumerate(clauses_in(text)):
        rule = Rule(order, head, _qualified(body))
        predicates.setdefault(key_of(head), _Rules()).rules.append(rule)
    return {
        key: Procedure(definition(key, cast(Predicate, rules), _link))
        for key, rules in predicates.items()
    }


def clauses_in(text: str) -> Iterator[tuple[Term, Term]]:
    for clause, *_ in read_clauses(text):
        if is_compound(clause, "-->", 2):
            clause = resolve(translate_rule(clause))
        yield clause[1:] if is_compound(clause, ":-", 2) else (clause, "true")


def _qualified(body: Term) -> Term:
    def qualify(goal: Term) -> Term:
        if type(goal) is Ref:
            return goal
        if places := GOAL_ARGUMENTS.get(key_of(goal)):
            goal = tuple(_qualified(part) if i in places else part for i, part in enumerate(goal))
        return goal if key_of(goal) in RESERVED else (":", "system", goal)

    return map_goals(body, qualify)


def _link(goal: Term) -> tuple[Procedure | None, Term]:
    if is_compound(goal, ":", 2):
        goal = goal[2]
    return procedure(key_of(goal)), goal
