"""Cyclic terms, such as X after X = f(X), cut open so that they can be written and copied."""

from fraclog.prolog.terms import Ref, Term, deref
from fraclog.prolog.terms.walks import CyclicTermError, Recursion, copy, trampoline


def factorize(term: Term) -> tuple[Term, dict[Ref, Term]]:
    """A term as finite parts, with a new variable for each subterm that contains itself.

    Returns:
        The skeleton, and the part that each new variable stands for, the outermost first.
    """
    # A compound term is known by its identity. To meet one that is still open is to find a cycle.
    variable_for: dict[int, Ref] = {}
    parts: dict[Ref, Term] = {}
    finished: dict[int, Term] = {}

    def cut(part: Term) -> Recursion:
        if type(part) is not tuple:
            return part
        if id(part) in finished:
            return finished[id(part)]
        if id(part) in variable_for:
            parts[variable_for[id(part)]] = None  # until it has been built
            return variable_for[id(part)]
        variable = variable_for[id(part)] = Ref()
        arguments = []
        for argument in part[1:]:
            arguments.append((yield cut(deref(argument))))
        whole: Term = (part[0], *arguments)
        if variable in parts:
            parts[variable], whole = whole, variable
        finished[id(part)] = whole
        return whole

    skeleton = trampoline(cut(deref(term)))
    return skeleton, {each: parts[each] for each in variable_for.values() if each in parts}


def copy_cyclic(term: Term) -> Term:
    """As `copy`, but the term may be cyclic."""
    try:
        return copy(term)
    except CyclicTermError:
        skeleton, parts = factorize(term)
    _, duplicate, *equations = copy(("", skeleton, *(("=", *pair) for pair in parts.items())))
    for _, variable, part in equations:
        variable.value = part  # nothing else can see the variable, so it needs no trail
    return duplicate
