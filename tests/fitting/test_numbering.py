"""The numbering of discs, against a search of every numbering."""

import random
from itertools import permutations

import pytest

from fraclog.fitting.heads import with_further_heads
from fraclog.fitting.numbering import number_discs, strict_numbering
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


def test_neighbours_on_the_same_discs_are_in_no_certain_order():
    assert strict_numbering([[[0, 1, 2], [0, 2, 1]]], 3) is None


def is_strictly_ordered(facts, count):
    """Whether any numbering sorts each predicate's facts, with no two alike."""
    for numbering in permutations(range(count)):
        keys = {name: [] for name, _ in facts}
        for name, discs in facts:
            keys[name].append(tuple(sorted(map(numbering.index, discs), reverse=True)))
        if all(list(found) == sorted(set(found)) for found in keys.values()):
            return True
    return False


@pytest.mark.parametrize("seed", seeds(2))
def test_a_further_head_is_spent_only_where_order_needs_it(seed):
    rng = random.Random(seed)
    for _ in range(25):
        facts = [(name, [name, *rng.choices([2, 3], k=2)]) for name in rng.choices([0, 1], k=4)]
        heads, copied = with_further_heads(facts, 4)
        spent = [
            (name, [head, *rest]) for head, (name, (_, *rest)) in zip(heads, facts, strict=True)
        ]
        assert [[0, 1, 2, 3, *copied][head] for head in heads] == [name for name, _ in facts]
        assert is_strictly_ordered(spent, 4 + len(copied))
        assert is_strictly_ordered(facts, 4) == (not copied)
