"""Gaps, searches and rankings on random planes, against the definitions written plainly."""

import random
from itertools import pairwise, product

import numpy as np
import pytest

import fraclog
from fraclog.planes import search
from tests.planes import plain
from tests.seeds import seeds

PEOPLE = list("abcdefg")
MIXED = [
    ("rain",),
    ("tall", "a"),
    ("size", 1, 1.0, []),
    ("wide", *PEOPLE),
    ("knows", "a", ("loves", "b", "c")),
    ("knows", ("pair", ("f", "a"), ["b", ["c"], 2]), "d"),
]


def random_facts(seed, count=24):
    rng = random.Random(seed)
    pairs = [(name, a, b) for name in "pq" for a, b in product(PEOPLE, repeat=2) if a != b]
    facts = [("p", a, b) for a, b in pairwise(PEOPLE)]
    facts += [("q", "a", "a"), ("q", "b", "c"), ("t", "a", "b", "c"), ("t", "c", "d", "e")]
    return list(dict.fromkeys([*facts, ("odd", "a"), ("odd", "c"), *rng.sample(pairs, count)]))


@pytest.mark.parametrize("seed", seeds(3))
def test_a_gap_is_as_defined(seed):
    kb = plain.with_random_planes(MIXED, seed=seed)
    for fact in [*MIXED, ("knows", ("f", ("loves", 1, [])), ["a"]), ("tall", 1.0)]:
        assert kb.gap(plain.text(fact)) == pytest.approx(plain.gap(kb.model.planes, fact), abs=1e-4)


def differ(*people):
    return len(set(people)) == len(people)


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize(
    ("goal", "fact", "allowed"),
    [
        ("p(a, X)", lambda x, y, z: ("p", "a", x), lambda x, y, z: x != "a"),
        ("q(X, b)", lambda x, y, z: ("q", x, "b"), lambda x, y, z: True),
        ("p(X, X)", lambda x, y, z: ("p", x, x), lambda x, y, z: True),
        ("p(X, Y)", lambda x, y, z: ("p", x, y), lambda x, y, z: x != y),
        ("q/2", lambda x, y, z: ("q", x, y), lambda x, y, z: True),
        ("t", lambda x, y, z: ("t", x, y, z), differ),
        ("t(X, Y, X)", lambda x, y, z: ("t", x, y, x), lambda x, y, z: True),
        ("q(X, Y), odd(Y)", lambda x, y, z: ("q", x, y), lambda x, y, z: y in "ac"),
        ("q(X, Y), \\+ odd(Y), X @< Y", lambda x, y, z: ("q", x, y), lambda x, y, z: x < y != "c"),
        ("q(X, Y), t(Y, _, X)", lambda x, y, z: ("q", x, y), lambda x, y, z: x + y in ("ca", "ec")),
        (
            "q(X, Y), odd(X), t(X, Y, _)",
            lambda x, y, z: ("q", x, y),
            lambda x, y, z: x + y in ("ab", "cd"),
        ),
    ],
)
def test_suggestions_are_the_missing_facts_in_order_of_gap(goal, fact, allowed, seed, monkeypatch):
    monkeypatch.setattr(search, "FIRST_COUNT", 3)
    monkeypatch.setattr(search, "GAPS_AT_ONCE", 30)
    facts = random_facts(seed)
    kb = plain.with_random_planes(facts, seed=seed)
    planes = kb.model.planes
    missing = {fact(*people) for people in product(PEOPLE, repeat=3) if allowed(*people)}
    expected = {plain.text(each): plain.gap(planes, each) for each in missing - set(facts)}
    found = kb.suggest(goal, k=1000)
    assert {each.fact: each.gap for each in found} == pytest.approx(expected, abs=1e-4)
    assert [each.gap for each in found] == pytest.approx(sorted(expected.values()), abs=1e-4)
    assert kb.suggest(goal, k=2) == found[:2]


def test_a_variable_stands_for_terms_of_each_stored_shape():
    facts = [("has", ("f", "a", "b")), ("has", ("f", "b", "c")), ("has", ["a"]), ("has", "c")]
    kb = plain.with_random_planes(facts)
    values = [("f", x, y) for x, y in product("abc", repeat=2) if x != y]
    missing = [("has", v) for v in [*values, *map(list, "abc"), *"abc"] if ("has", v) not in facts]
    missing.sort(key=lambda fact: plain.gap(kb.model.planes, fact))
    found = kb.suggest("has(X)", k=100)
    assert [each.fact for each in found] == list(map(plain.text, missing))
    assert {"X": ["b"]} in [each.bindings for each in found]


def test_several_variables_keep_to_their_sorts():
    kb = plain.with_random_planes([("takes", "ann", "art"), ("takes", "bob", "law")])
    for goal in ("takes(S, C)", None):
        assert {each.fact for each in kb.suggest(goal)} == {"takes(ann,law)", "takes(bob,art)"}


def test_past_the_limit_a_search_varies_known_facts(monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_COMBINATIONS", "100")
    facts = random_facts(0)
    near = {
        plain.text((*fact[:place], other, *fact[place + 1 :]))
        for fact, place, other in product(facts, (1, 2, 3), PEOPLE)
        if fact[0] == "t" and other not in fact
    }
    kb = plain.with_random_planes(facts)
    assert {each.fact for each in kb.suggest("t/3", k=1000)} == near
    monkeypatch.setenv("FRACLOG_MAX_COMBINATIONS", "10")
    with pytest.raises(fraclog.LimitError, match="FRACLOG_MAX_COMBINATIONS"):
        kb.suggest("t(g, X, Y)")


@pytest.mark.parametrize("seed", seeds(3))
def test_evaluation_is_the_filtered_ranking(seed):
    *own, first, second, third, other = random_facts(seed)
    test = [first, second, third, ("odd", "g"), ("p", "a", "stranger")]
    kb = plain.with_random_planes(own, seed=seed)
    planes = kb.model.planes

    def by_gap(fact, _):
        ruled_out = "stranger" in fact or (fact[0] == "p" and fact[1] == fact[2])
        return np.inf if ruled_out else plain.gap(planes, fact)

    def by_counting(fact, place):
        return -sum(known[0] == fact[0] and known[place] == fact[place] for known in own)

    result = kb.evaluate(
        fraclog.loads(plain.program(test)), [fraclog.loads(plain.program([other]))]
    )
    for scores, score in (result, by_gap), (result.counting, by_counting):
        ranks = plain.ranks(score, test, {*own, *test, other}, [*PEOPLE, "stranger"])
        expected = np.mean(1 / ranks), np.mean(ranks <= 1), np.mean(ranks <= 10)
        assert (scores.mrr, scores.hits_at_1, scores.hits_at_10) == pytest.approx(expected)
    assert (result.tested, result.unseen) == (5, 1)
