"""Reading `greet()` as `greet`.

To SWI-Prolog the two are one head and one goal, but two terms. A model has no symbol for a compound
with no arguments, so only where it stands as data does fraclog differ, and the reader says so.
"""

from fraclog.prolog.syntax.meta_arguments import META_ARGUMENTS
from fraclog.prolog.terms import Term, key_of
from fraclog.prolog.terms.walks import Recursion, trampoline

_OF_HEADS_AND_GOALS = frozenset({":-", "?-", "-->", "=>", ":"})
_ARITHMETIC = frozenset({"is", "<", ">", "=<", ">=", "=:=", "=\\="})


def without_empty_brackets(term: Term) -> tuple[Term, list[str]]:
    """A clause or a goal with an atom for each `name()`, and the names of those that were data.

    >>> without_empty_brackets((":-", ("greet",), ("write", ("hello",))))
    ((':-', 'greet', ('write', 'hello')), ['hello'])
    """
    as_data: list[str] = []
    return trampoline(_replace(term, "goal", as_data)), as_data


def _replace(term: Term, role: str, as_data: list[str]) -> Recursion:
    if type(term) is not tuple:
        return term
    name, arguments = term[0], term[1:]
    if not arguments:
        if role == "data":
            as_data.append(name)
        return name
    replaced = [name]
    for place, argument in enumerate(arguments):
        inner_role = _role_of_argument(term, place) if role == "goal" else role
        replaced.append((yield _replace(argument, inner_role, as_data)))
    return tuple(replaced)


def _role_of_argument(goal: Term, place: int) -> str:
    if goal[0] in _ARITHMETIC:
        return "expression"
    specification = META_ARGUMENTS.get(key_of(goal))
    is_goal = goal[0] in _OF_HEADS_AND_GOALS or (specification and specification[place] != "?")
    return "goal" if is_goal else "data"
