"""The value for a term."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from fraclog.prolog.terms import CONS, NIL, Ref, Term, deref, serial
from fraclog.prolog.terms.walks import check_long_walk, unroll
from fraclog.prolog.values.kinds import SHARED_TYPES, Compound, DeepList, Value, Var
from fraclog.support.budget import LONG

_PLAIN_LEVELS = 50
"""Among nested lists, one level in so many is a `DeepList`."""

_Build: TypeAlias = Callable[[list[Value]], Value]


def to_python(term: Term, variables: dict[Ref, Var] | None = None) -> Value:
    """A term's value.

    Args:
        term: Any term that is not cyclic, however deep.
        variables: The names of unbound variables. It gains those that it lacks.
    """
    term = deref(term)
    if type(term) in SHARED_TYPES:
        return term
    variables = {} if variables is None else variables
    result: list[Value] = []
    # Each frame holds what builds a value from its parts, the parts to come, and those so far.
    path: list[tuple[_Build, Iterator[Term], list[Value]]] = [(list, iter([term]), result)]
    steps, next_check = 0, LONG
    while True:
        build, parts, values = path[-1]
        for part in parts:
            part = deref(part)
            if type(part) in SHARED_TYPES:
                values.append(part)
            elif part is NIL:
                values.append([])
            elif type(part) is Ref:
                if part not in variables:
                    variables[part] = Var(f"_G{serial(part)}")
                values.append(variables[part])
            else:
                build_inner, inner = _builder_and_parts(part)
                steps += len(inner)
                # A walk this long may be going round a cycle.
                if steps > next_check:
                    next_check = check_long_walk(term, next_check)
                if build_inner is list and not len(path) % _PLAIN_LEVELS:
                    build_inner = DeepList
                path.append((build_inner, iter(inner), []))
                break
        else:
            path.pop()
            if not path:
                return result[0]
            _, _, outer_values = path[-1]
            outer_values.append(build(values))


def _builder_and_parts(term: Term) -> tuple[_Build, Sequence[Term]]:
    if term[0] != CONS or len(term) != 3:
        return partial(Compound, term[0]), term[1:]
    items, tail = unroll(term)
    return (list, items) if tail is NIL else (_partial_list, [*items, tail])


def _partial_list(values: list[Value]) -> Value:
    tail = values.pop()
    for value in reversed(values):
        tail = Compound(CONS, (value, tail))
    return tail
