"""The predicates that are written in Prolog. They are ours, and no part of any model.

A section of their source (see index.py) is parsed when one of its predicates is first called, once
in a process. Its calls are to our predicates, whatever a program has redefined. A goal that it
passes on as a closure needs `system:` to the same end.

help.py and listing.py hold the built-ins that show the library to a user.
"""

import threading

from fraclog.prolog.builtins import BUILTINS, RESERVED
from fraclog.prolog.builtins.system import FORBIDDEN
from fraclog.prolog.engine.control import GOAL_ARGUMENTS, map_goals
from fraclog.prolog.engine.linking import Procedure
from fraclog.prolog.engine.procedures import fixed_procedure
from fraclog.prolog.engine.registry import keys_in
from fraclog.prolog.library import help, listing  # noqa: F401
from fraclog.prolog.library.index import clauses_in, library_index
from fraclog.prolog.store import StoredRule
from fraclog.prolog.terms import Key, Ref, Term, key_of
from fraclog.prolog.terms.walks import is_compound

_procedures = {key: Procedure(step) for key, step in BUILTINS.items()}
_loading = threading.Lock()


def offers(key: Key) -> bool:
    """Whether the predicate of this name and arity is built in, or offered by the library."""
    return key in BUILTINS or key in library_index()


def offered() -> set[Key]:
    """Every predicate of ours that a program may call."""
    public = {key for key in (*BUILTINS, *library_index()) if not key[0].startswith("$")}
    return public - set(keys_in(FORBIDDEN))


def procedure(key: Key) -> Procedure | None:
    """Our predicate of this name and arity, be it built in, offered, or private and loaded."""
    if key not in _procedures and key in library_index():
        with _loading:
            if key not in _procedures:  # another thread may have loaded it while this one waited
                _procedures.update(_load(library_index()[key].section))
    return _procedures.get(key)


def _load(section: str) -> dict[Key, Procedure]:
    predicates: dict[Key, list[StoredRule]] = {}
    for number, (head, body, _) in enumerate(clauses_in(section)):
        predicates.setdefault(key_of(head), []).append(StoredRule(number, head, _qualified(body)))
    return {key: fixed_procedure(key, rules, _link) for key, rules in predicates.items()}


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
