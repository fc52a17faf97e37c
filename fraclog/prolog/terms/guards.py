"""What a rule asks of a call before it does anything else."""

from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.walks import is_compound, is_small, substitute

_LONGEST_CHAIN = 8
"""So many unifications in a row are followed, as in `S0 = [a|S1], S1 = [b|S2]`."""


def guarded_head(head: Term, body: Term) -> Term:
    """A rule's `head`, with what the first unifications and `==` tests of its `body` ask for.

    A call that does not unify with it must fail. A grammar rule has its terminals there, and a rule
    with `=>` its patterns. Without this, a lexicon would be tried word by word.

    >>> words = Ref()
    >>> guarded_head(("noun", words), (",", ("=", words, "cat"), "more"))
    ('noun', 'cat')
    """
    wanted: dict[Ref, Term] = {}
    while body is not None:
        goal, body = body[1:] if is_compound(body, ",", 2) else (body, None)
        if is_compound(goal, "nonvar", 1):
            continue
        if not (is_compound(goal, "=", 2) or is_compound(goal, "==", 2)):
            break
        _, left, right = goal
        variable, value = (left, right) if type(left) is Ref else (right, left)
        if type(variable) is Ref and type(value) is not Ref:
            wanted.setdefault(variable, value)
    for _ in range(min(len(wanted), _LONGEST_CHAIN)):  # each pass opens the next level
        head = substitute(head, lambda variable: wanted.get(variable, variable))
        if not is_small(head):
            break
    return head
