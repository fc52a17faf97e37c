"""The loops that unify, order and copy terms, against recursive definitions."""

import random
from functools import cmp_to_key

import pytest

from fraclog.prolog.terms import NIL, Ref, String, deref, make_list, serial
from fraclog.prolog.terms.order import compare, sort_key, variant_key
from fraclog.prolog.terms.unify import are_variants, identical, unify
from fraclog.prolog.terms.walks import copy, is_acyclic, variables
from tests.seeds import seeds
from tests.work import lines_run

CONSTANTS = [1.0, 1, 2, String("a"), NIL, "a", "b"]
"""In the standard order."""


def random_term(rng, own, depth=3):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice(own + CONSTANTS[: rng.choice([2, 7])])
    arguments = [random_term(rng, own, depth - 1) for _ in range(rng.choice([1, 2, 2, 3]))]
    return (rng.choice("ffg"), *arguments)


def rank(term):
    term = deref(term)
    if type(term) is Ref:
        return (0, serial(term))
    if type(term) is tuple:
        return (2, len(term), term[0], [rank(argument) for argument in term[1:]])
    return (1, [repr(constant) for constant in CONSTANTS].index(repr(term)))


def unifiable(pairs):
    """Robinson's algorithm with the occurs check, by substitution."""
    if not pairs:
        return True
    (left, right), *rest = pairs
    if type(left) is not Ref:
        left, right = right, left
    if type(left) is tuple and type(right) is tuple:
        is_alike = left[0] == right[0] and len(left) == len(right)
        return is_alike and unifiable([*zip(left[1:], right[1:], strict=True), *rest])
    if left is right or type(left) is not Ref:
        return repr(left) == repr(right) and unifiable(rest)

    def replaced(term):
        return (
            tuple(map(replaced, term)) if type(term) is tuple else right if term is left else term
        )

    return left not in variables(right) and unifiable([replaced(pair) for pair in rest])


@pytest.mark.parametrize("seed", seeds(3))
def test_terms_unify_if_robinsons_algorithm_says_so(seed):
    rng, outcomes = random.Random(seed), set()
    for _ in range(500):
        own = [Ref() for _ in range(5)]
        left, right = ("f", *(random_term(rng, own) for _ in "ab")), random_term(rng, own, 2)
        expected = unifiable([(left, right)])
        assert (unify(left, right, lambda _: None) and is_acyclic(left)) == expected
        assert not expected or identical(left, right)
        outcomes.add(expected)
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", seeds(3))
def test_comparing_and_sorting_follow_the_standard_order(seed):
    rng, own = random.Random(seed), [Ref(), Ref()]
    terms = [random_term(rng, own) for _ in range(200)]
    expected = sorted(map(rank, terms))
    assert list(map(rank, sorted(terms, key=sort_key))) == expected
    assert list(map(rank, sorted(terms, key=cmp_to_key(compare)))) == expected


@pytest.mark.parametrize("length", [3, 3000])
def test_a_copy_is_a_variant_with_no_variable_in_common(length):
    rng, own = random.Random(length), [Ref(), Ref()]
    term = make_list([*own, *(random_term(rng, own) for _ in range(length))])
    duplicate = copy(term)
    assert variant_key(duplicate) == variant_key(term)
    assert set(own).isdisjoint(variables(duplicate))


@pytest.mark.parametrize("tail", [NIL, "end", Ref(), ("f", Ref())])
def test_a_long_flat_list_is_copied_with_its_bindings_and_its_tail(tail):
    free, bound = Ref(), Ref()
    bound.value = 7
    term = make_list([free, bound, "a", free] * 100, tail)
    duplicate = copy(term)
    expected = variant_key(term)
    bound.value = None
    assert variant_key(duplicate) == expected
    assert set(variables(term)).isdisjoint(variables(duplicate))


def doubled(depth, leaf):
    """A term of 2^depth leaves, whose two halves are one at each level."""
    for _ in range(depth):
        leaf = ("f", leaf, leaf)
    return leaf


@pytest.mark.parametrize("same", [identical, are_variants])
def test_shared_subterms_are_not_walked_again_and_again(same):
    def work(depth):
        return lines_run(lambda: same(doubled(depth, "a"), doubled(depth, "a")))

    assert work(40) < 3 * work(7)
    half = doubled(40, "a")
    for last, expected in ("a", True), ("b", False):
        other = doubled(40, "a"), doubled(40, last)
        assert same(("f", half, half), ("f", *other)) == expected
        assert same(("f", half, half), ("f", *reversed(other))) == expected


@pytest.mark.parametrize("same", [identical, are_variants])
@pytest.mark.parametrize("periods", [(1, 1), (2, 3), (32, 64), (31, 33)])
def test_cycles_of_any_periods_are_compared_to_the_end(same, periods):
    def ring(items):
        whole = Ref()
        whole.value = make_list(items, whole)
        return whole

    first, second = (["a"] * period for period in periods)
    assert same(ring(first), ring(second))
    assert not same(ring(first), ring([*second, "b"]))
