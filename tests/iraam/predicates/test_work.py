"""Finding and removing clauses costs what the answers do. Work is counted, never timed."""

import random

import pytest

from fraclog.iraam.predicates import block
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.trees import is_rule, predicate_of
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import NIL, Ref, make_list
from fraclog.prolog.terms.unify import unifier
from tests.seeds import seeds
from tests.work import lines_run


def digits(n):
    return make_list([n >> shift & 3 for shift in range(0, 12, 2)])


def store_of(clauses, loaded):
    """A store of the clauses, which are either loaded together or asserted one by one."""
    store = FractalStore()
    if loaded:
        store.load(Clauses(clauses))
    else:
        for clause in clauses:
            store.add(clause)
    return store


PROGRAMS = {
    "a queue": (lambda n: [("q", n)], lambda n: [Ref()]),
    "a queue behind other keys": (lambda n: [("f", "a", n), ("f", "b", n)], lambda n: ["b", Ref()]),
    "lists of digits": (lambda n: [("seen", digits(n))], lambda n: [digits(n)]),
    "cells of a grid": (lambda n: [("cell", n % 20, n // 20)], lambda n: [n % 20, n // 20]),
    "keys inside terms": (lambda n: [("m", ("k", n, Ref()))], lambda n: [("k", n, "x")]),
    "keys beside wide terms": (
        lambda n: [("m", ("k", n, Ref()), *[("w", *[Ref()] * 63, "z")] * 2)],
        lambda n: [("k", n, "x"), Ref(), Ref()],
    ),
    "open lists": (
        lambda n: [("reply", make_list(["what", "is", "a", n], Ref()))],
        lambda n: [make_list(["what", "is", "a", n, "for"])],
    ),
    "a lexicon before the rest of a text": (
        lambda n: [("word", make_list([n], Ref()))],
        lambda n: [make_list([n, *range(50)])],
    ),
    "rules by key": (lambda n: [(":-", ("r", n, Ref()), "body")], lambda n: [n, "x"]),
}


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("name", PROGRAMS)
def test_taking_every_clause_by_its_key_is_linear(name, loaded, monkeypatch):
    monkeypatch.setattr(block, "MOST_KEPT", 0)  # or only the smaller case would stay decoded
    clauses_for, goal_for = PROGRAMS[name]

    def work(count):
        clauses = [clause for n in range(count) for clause in clauses_for(n)]
        store = store_of(clauses, loaded)
        key = predicate_of(clauses[0])
        predicate = store.predicates[key]
        per_key = len(clauses) // count
        # Keys are taken last first, so that the first candidate is seldom right by chance.
        is_queue = "queue" in name

        def take_all():
            for n in range(count) if is_queue else reversed(range(count)):
                if is_rule(clauses[0]):
                    found = (rule.clause_id for rule in predicate.rules_for(goal_for(n)))
                else:
                    found = (clause_id for clause_id, _ in predicate.facts(goal_for(n)))
                wanted = per_key * (n + 1)
                assert wanted in found and store.erase(key, wanted)

        return lines_run(take_all)

    assert work(1200) < 8 * 1.5 * work(150)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("open_first", [False, True])
@pytest.mark.parametrize("width", [1, 5, 70])
@pytest.mark.parametrize("opener", [("g", Ref()), ("-", "j", Ref()), make_list(["b"], Ref())])
def test_one_open_head_does_not_hide_the_keys_of_the_others(opener, width, open_first, loaded):
    def work(count):
        keys = [("w", *["a"] * width, n) for n in range(count)]
        clauses = [("p", key) for key in ([opener, *keys] if open_first else [*keys, opener])]
        store = store_of(clauses, loaded)
        facts = store.predicates["p", 1].facts
        return min(lines_run(lambda: list(facts([keys[-1]]))) for _ in range(10))

    assert work(240) < 1.5 * work(60)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("tail", [NIL, Ref()], ids=["closed", "open"])
def test_a_goal_is_read_no_further_than_the_clauses_go(tail, loaded):
    clauses = [("word", make_list([n % 30, n // 30], tail)) for n in range(600)]
    store = store_of(clauses, loaded)
    facts = store.predicates["word", 1].facts

    def work(length):
        goal = [make_list([7, *range(3, length)])]
        return min(lines_run(lambda: list(facts(goal))) for _ in range(100))

    assert work(2000) < 1.2 * work(100)


@pytest.mark.parametrize("held", [Ref(), make_list(list(range(900)))], ids=["variable", "long"])
def test_a_goal_with_many_paths_to_its_variables_is_not_followed_down_them_all(held):
    store = FractalStore()
    for n in range(40):
        store.add(("p", n, held))
    facts = store.predicates["p", 2].facts

    def work(depth):
        shared = Ref()
        for _ in range(depth):
            shared = ("f", Ref(), shared, shared, shared)
        return min(lines_run(lambda: list(facts([7, shared]))) for _ in range(2))

    assert work(10) < 1.5 * work(5)


@pytest.mark.parametrize("seed", seeds(6))
@pytest.mark.parametrize("loaded", [False, True])
def test_the_hash_indexes_miss_no_fact_however_the_heads_are_shaped(seed, loaded):
    rng = random.Random(seed)

    def term(depth, holes):
        roll = rng.random()
        if roll < holes:
            return Ref()
        if roll < 0.3 or not depth:
            return rng.choice(["a", "f", 1, 1.0, NIL])
        if roll < 0.6:
            items = [term(0, holes) for _ in range(rng.choice([1, 2, 3, 40]))]
            return make_list(items, term(0, 3 * holes))
        return ("f", *(term(depth - 1, holes) for _ in range(rng.randint(1, 3))))

    def loosened(part):
        if type(part) is Ref or rng.random() < 0.05:
            return term(1, 0.2)
        return (part[0], *map(loosened, part[1:])) if type(part) is tuple else part

    store, facts, matches = FractalStore(), [], 0
    for holes in 0, 0.02, 0.15:  # so that the outline grows while there are indexes
        new = [("p", term(3, holes), term(1, holes)) for _ in range(40)]
        facts += new
        for fact in () if loaded else new:
            store.add(fact)
        store.load(Clauses(new if loaded else []))
        for _ in range(150):
            goal = ("p", *map(loosened, rng.choice(facts)[1:]))
            found = {clause_id for clause_id, _ in store.predicates["p", 2].facts(goal[1:])}
            wanted = {n for n, fact in enumerate(facts, 1) if unifier(fact, goal) is not None}
            assert wanted <= found
            matches += len(wanted)
    assert matches > 200


def test_a_stack_is_not_searched_through_its_dead():
    def work(count):
        store = FractalStore()
        for n in range(count):
            store.add(("stack", n), first=True)

        def push_and_pop():
            for n in range(count):
                store.add(("stack", n), first=True)
                for _ in range(1 + n % 2):
                    clause_id, _ = next(iter(store.predicates["stack", 1].facts([Ref()])))
                    store.erase(("stack", 1), clause_id)

        return lines_run(push_and_pop)

    assert work(1200) < 8 * 1.5 * work(150)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("count", [3, 501])
def test_only_a_small_predicates_facts_stay_decoded(count, loaded):
    clauses = [("p", ("f", n), 0) for n in range(count - 1)] + [("p", "open", Ref())]
    store = store_of(clauses, loaded)

    def last_two_reads(key):
        facts = store.predicates["p", 2].facts
        rows = [row for _ in range(1100) for _, row in facts([key, Ref()])]
        return [row for row in rows if row[0] == key][-2:]

    one, other = last_two_reads(("f", 1))
    assert (one[0] is other[0]) == (count == 3)
    one, other = last_two_reads("open")
    assert one[1] is not other[1]
