"""SWI-Prolog's single sided unification rules, `Head, Guard => Body`, as ordinary clauses.

Such a rule applies if its head matches the call without binding the call's variables, and its guard
holds. It then commits. A call to which no rule applies is an error.
"""

from fraclog.prolog.errors import indicator
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.terms import Key, Ref, Term, make_term
from fraclog.prolog.terms.walks import is_compound


def translate_single_sided(rule: Term) -> Term:
    """The clause for `Head => Body` or `Head, Guard => Body`.

    >>> from fraclog.prolog.syntax.reader import read_term
    >>> from fraclog.prolog.syntax.writer import letter_names, write_term
    >>> clause = translate_single_sided(read_term("same(f(X), X) => yes")[0])
    >>> write_term(clause, names=letter_names(clause))
    'same(A,B):-nonvar(A),A=f(C),C==B,!,yes'
    """
    _, head, body = rule
    head, guards = (head[1], [head[2]]) if is_compound(head, ",", 2) else (head, [])
    module, head = split_module("", head)
    tests: list[Term] = []
    if type(head) is tuple:
        head, tests = _matching(head)
    body = (",", "!", body)
    for goal in reversed(tests + guards):
        body = (",", goal, body)
    return (":-", (":", module, head) if module else head, body)


def no_matching_rule(key: Key) -> Term:
    """The clause that follows the last of a predicate's rules."""
    head = make_term(key[0], [Ref() for _ in range(key[1])])
    formal = ("existence_error", "matching_rule", head)
    return (":-", head, ("throw", ("error", formal, ("context", indicator(key), Ref()))))


def _matching(head: Term) -> tuple[Term, list[Term]]:
    """A head of distinct variables, and the tests that take its arguments apart like `head`'s.

    subsumes_term/2 would do the same, but would walk the whole of each argument at every call.
    """
    seen: set[Ref] = set()
    unmatched: list[tuple[Ref, Term]] = []

    def outline(compound: Term) -> Term:
        arguments = []
        for pattern in compound[1:]:
            if type(pattern) is Ref and pattern not in seen:
                seen.add(pattern)
                arguments.append(pattern)
            else:
                arguments.append(Ref())
                unmatched.append((arguments[-1], pattern))
        return (compound[0], *arguments)

    general = outline(head)
    tests: list[Term] = []
    for variable, pattern in unmatched:  # which grows as compounds are opened
        if type(pattern) is tuple:
            tests += [("nonvar", variable), ("=", variable, outline(pattern))]
        else:
            tests.append(("==", variable, pattern))
    return general, tests
