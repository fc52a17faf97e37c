"""Spending head discs so that facts keep their order and their duplicates.

Clauses come in the order of their discs' numbers, so shared discs cannot always give source order:
in `p(a). p(b). q(b). q(a).`, a would have to come both before and after b. A duplicate is the same
case, since a fact cannot come after itself. A second disc for `q`, numbered above all the others,
lets its facts start a new run. This module cuts each predicate into such runs.
"""

from collections import defaultdict
from collections.abc import Sequence

from fraclog.fitting.numbering import strict_numbering
from fraclog.prolog.terms import Key


def with_further_heads(
    clauses: Sequence[tuple[Key, Sequence[int] | None]], count: int
) -> tuple[list[int], list[int]]:
    """Each fact's head, such that some numbering keeps source order; and what new heads copy.

    A fact starts a new run only if no numbering lets it join the last.

    Args:
        clauses: In source order, each one's predicate and its symbols, head first. A rule has None.
        count: The number of symbols. New heads are numbered from here.

    >>> p, q = ("p", 1), ("q", 1)
    >>> with_further_heads([(p, [0, 1]), (p, [0, 2]), (q, [3, 2]), (q, [3, 1])], 4)
    ([0, 0, 3, 4], [3])
    """
    heads: list[int] = []
    copied: list[int] = []
    current_head: dict[Key, int] = {}
    predicates: dict[Key, list[list[int]]] = defaultdict(list)
    # Each clause may need one disc of its own: a new head, or the last leaf of a packed rule.
    total = count + len(clauses)
    unused_rule_discs = list(range(count, total))
    # A numbering that suits the clauses so far. A disc that it lacks goes above all that it has.
    rank: dict[int, int] = {}
    for key, symbols in clauses:
        if symbols is None:
            discs = [unused_rule_discs.pop()]
        else:
            discs = [current_head.setdefault(key, symbols[0]), *symbols[1:]]
        earlier = predicates[key][-1] if predicates[key] else []
        predicates[key].append(discs)
        _rank_new(discs, rank)
        if symbols is None:
            continue
        if _sort_key(discs, rank) <= _sort_key(earlier, rank):
            numbering = strict_numbering(predicates.values(), total)
            if numbering is None:
                discs[0] = current_head[key] = count + len(copied)
                copied.append(symbols[0])
                _rank_new(discs, rank)
            else:
                in_use = [disc for disc in numbering if disc in rank]
                rank = {disc: place for place, disc in enumerate(in_use)}
        heads.append(discs[0])
    return heads, copied


def _rank_new(discs: list[int], rank: dict[int, int]) -> None:
    for disc in discs:
        rank.setdefault(disc, len(rank))


def _sort_key(discs: list[int], rank: dict[int, int]) -> list[int]:
    return sorted(map(rank.__getitem__, discs), reverse=True)
