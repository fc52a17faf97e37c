"""The numbering of discs, against a search of every numbering."""

import random
from itertools import permutations

import pytest

from fraclog.fitting.numbering import number_discs
from tests.seeds import seeds


def is_in_order(predicates, numbering):
    ranks = [[sorted(map(numbering.index, c), reverse=True) for c in p] for p in predicates]
    return all(clauses == sorted(clauses) for clauses in ranks)


@pytest.mark.parametrize("seed", seeds(4))
def test_source_order_is_kept_whenever_any_numbering_keeps_it(seed):
    rng = random.Random(seed)
    for _ in range(40):
        predicates = [[rng.choices(range(5), k=rng.randint(2, 3)) for _ in "abc"] for _ in "pq"]
        numbering = number_discs(predicates, 5)
        assert sorted(numbering) == list(range(5))
        possible = any(is_in_order(predicates, order) for order in permutations(range(5)))
        assert is_in_order(predicates, numbering) == possible
