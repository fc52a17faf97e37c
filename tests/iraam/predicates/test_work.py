"""Finding and removing clauses costs what the answers do. Work is counted, never timed."""

import pytest

from fraclog.iraam.predicates import block
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.trees import is_rule, predicate_of
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Ref, make_list
from tests.work import lines_run


def digits(n):
    return make_list([n >> shift & 3 for shift in range(0, 12, 2)])


PROGRAMS = {
    "a queue": (lambda n: [("q", n)], lambda n: [Ref()]),
    "a queue behind other keys": (lambda n: [("f", "a", n), ("f", "b", n)], lambda n: ["b", Ref()]),
    "lists of digits": (lambda n: [("seen", digits(n))], lambda n: [digits(n)]),
    "cells of a grid": (lambda n: [("cell", n % 20, n // 20)], lambda n: [n % 20, n // 20]),
    "keys inside terms": (lambda n: [("m", ("k", n, Ref()))], lambda n: [("k", n, "x")]),
    "rules by key": (lambda n: [(":-", ("r", n, Ref()), "body")], lambda n: [n, "x"]),
}


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("name", PROGRAMS)
def test_taking_every_clause_by_its_key_is_linear(name, loaded, monkeypatch):
    monkeypatch.setattr(block, "MOST_KEPT", 0)  # or only the smaller case would stay decoded
    clauses_for, goal_for = PROGRAMS[name]

    def work(count):
        store = FractalStore()
        clauses = [clause for n in range(count) for clause in clauses_for(n)]
        for clause in () if loaded else clauses:
            store.add(clause)
        store.load(Clauses(clauses if loaded else []))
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
    store = FractalStore()
    clauses = [("p", ("f", n), 0) for n in range(count - 1)] + [("p", "open", Ref())]
    for clause in () if loaded else clauses:
        store.add(clause)
    store.load(Clauses(clauses if loaded else []))

    def last_two_reads(key):
        facts = store.predicates["p", 2].facts
        rows = [row for _ in range(1100) for _, row in facts([key, Ref()])]
        return [row for row in rows if row[0] == key][-2:]

    one, other = last_two_reads(("f", 1))
    assert (one[0] is other[0]) == (count == 3)
    one, other = last_two_reads("open")
    assert one[1] is not other[1]
