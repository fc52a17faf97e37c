"""Sorting by columns agrees with comparing term by term."""

import math
import random
from functools import cmp_to_key

import pytest

from fraclog.prolog.terms import NIL, Ref, String, make_list
from fraclog.prolog.terms.order import compare
from fraclog.prolog.terms.sorting import sorted_by
from tests.seeds import seeds

VARIABLES = [Ref(), Ref()]
POOLS = [
    [0, 1, 2, -5],
    ["a", "b", "B"],
    [1, 1.0, 0.0, -0.0, math.nan, "a", NIL, String("a"), *VARIABLES],
    [NIL, ("f", 1), ("f", 1, 2), ("g", 0), make_list(range(150)), make_list(range(151))],
]


def maker(rng, depth):
    """A function that gives random terms, all of one shape down to their leaves."""
    if depth == 0 or rng.random() < 0.3:
        pool = rng.choice(POOLS)
        return lambda: (
            behind_a_variable(rng.choice(pool)) if rng.random() < 0.1 else rng.choice(pool)
        )
    names, parts = (
        rng.choice(["-", "fg"]),
        [maker(rng, depth - 1) for _ in range(rng.randint(1, 3))],
    )
    return lambda: (rng.choice(names), *(part() for part in parts))


def behind_a_variable(term):
    variable = Ref()
    variable.value = term
    return variable


@pytest.mark.parametrize("seed", seeds(60))
def test_a_sort_is_stable_and_in_the_standard_order(seed):
    rng = random.Random(seed)
    make = maker(rng, rng.randrange(5))
    keys, reverse = [make() for _ in range(40)], rng.random() < 0.5
    places = list(range(len(keys)))
    by_key = cmp_to_key(lambda a, b: compare(keys[a], keys[b]))
    expected = sorted(places, key=by_key, reverse=reverse)
    assert sorted_by(places, keys, unique=False, reverse=reverse) == expected
    firsts = [a for a in expected if all(compare(keys[a], keys[b]) for b in range(a))]
    assert sorted_by(places, keys, unique=True, reverse=reverse) == firsts
