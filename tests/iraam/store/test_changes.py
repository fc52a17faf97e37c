"""Under any mix of changes, the store is a plain list of clauses, and open calls see the past."""

import random
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

import fraclog
from fraclog.iraam.certificate import certify
from fraclog.iraam.predicates import clause_list
from fraclog.iraam.store import contents
from fraclog.iraam.store.store import FractalStore, packed
from fraclog.iraam.trees import is_rule, predicate_of
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Ref, make_list
from tests.seeds import seeds

KEYS = [("flat", 2), ("nested", 2)]


class AbandonedError(Exception):
    pass


def matches(pattern, term):
    """Whether a ground term is an instance of a pattern whose variables all differ."""
    if type(pattern) is tuple and type(term) is tuple:
        return len(pattern) == len(term) and all(map(matches, pattern, term))
    return type(pattern) is Ref or repr(pattern) == repr(term)


class Twins:
    """A store, and a dict of the clauses that it should have, by their ids."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.store = FractalStore()
        self.clauses = {}
        self.open_calls = []

    def constant(self):
        return self.rng.choice(["a", "b", 1, 1.0, self.rng.randrange(10**6)])

    def clause(self):
        if self.rng.random() < 0.5:
            return "flat", self.constant(), self.constant()
        digits = make_list([self.rng.randrange(2) for _ in range(self.rng.choice([1, 3, 9]))])
        head = "nested", self.constant(), self.rng.choice([digits, ("f", digits, "a"), "a"])
        return (":-", head, "body") if self.rng.random() < 0.2 else head

    def loosened(self, term):
        if self.rng.random() < 0.25:
            return Ref()
        return (term[0], *map(self.loosened, term[1:])) if type(term) is tuple else term

    def add(self):
        clause, first = self.clause(), self.rng.random() < 0.3
        self.clauses[-self.store.next_id if first else self.store.next_id] = clause
        self.store.add(clause, first=first)

    def load(self):
        clauses = [self.clause() for _ in range(self.rng.choice([2, 70]))]
        self.clauses.update(enumerate(clauses, self.store.next_id))
        self.store.load(Clauses(clauses))

    def erase(self):
        ids = sorted(self.clauses)
        start = self.rng.choice([0, len(ids) // 2])
        for clause_id in ids[start : start + self.rng.choice([1, 1, 1, 30])]:
            key = predicate_of(self.clauses.pop(clause_id))
            assert self.store.erase(key, clause_id)
            assert not self.store.erase(key, clause_id)

    def remove(self):
        key = self.rng.choice(KEYS)
        gone = [i for i, c in self.clauses.items() if predicate_of(c) == key and i % 4]
        self.store.remove(key, np.array(gone, dtype=int))
        self.clauses = {i: c for i, c in self.clauses.items() if i not in gone}

    def adopt(self):
        assert self.store.adopt(packed(self.store.clauses())) == {}

    def transact(self):
        before = dict(self.clauses)
        with suppress(AbandonedError), self.store.transaction():
            for _ in range(8):
                self.step()
            if self.rng.random() < 0.7:
                self.clauses = before
                raise AbandonedError

    def call(self):
        head = self.rng.choice([*self.clauses.values(), self.clause()])
        head = head[1] if is_rule(head) else head
        predicate = self.store.predicates.get(predicate_of(head))
        if predicate is not None:
            goal = (head[0], *map(self.loosened, head[1:]))
            facts, rules = predicate.facts(goal[1:]), predicate.rules_for(goal[1:])
            self.open_calls.append((goal, facts, rules, sorted(self.clauses.items())))

    def finish_call(self):
        if self.open_calls:
            at = self.rng.choice([0, -1, -1])
            goal, facts, rules, then = self.open_calls.pop(at)
            found = [(i, (goal[0], *row)) for i, row in facts]
            assert [f for f in found if matches(goal, f[1])] == [
                (i, c) for i, c in then if matches(goal, c)
            ]
            assert [rule.clause_id for rule in rules if matches(goal, rule.head)] == [
                i for i, c in then if is_rule(c) and matches(goal, c[1])
            ]

    def select(self):
        if ("flat", 2) in self.store.predicates:
            keys = [self.constant() for _ in range(3)]
            with self.store.keeping_codes():
                bound = {0: self.store.codes(keys)}
                goals, codes = self.store.predicates["flat", 2].select(3, bound, [1])
                found = list(zip(goals.tolist(), self.store.constants(codes), strict=True))
            facts = [c for _, c in sorted(self.clauses.items()) if c[0] == "flat"]
            expected = [(n, c[2]) for n, k in enumerate(keys) for c in facts if matches(k, c[1])]
            assert repr(found) == repr(expected)

    def step(self):
        weights = {self.add: 60, self.erase: 20, self.call: 30, self.finish_call: 25}
        weights |= {self.select: 6, self.load: 2, self.remove: 1, self.transact: 3, self.adopt: 0.3}
        self.rng.choices(list(weights), list(weights.values()))[0]()

    def check(self):
        clauses = [clause for _, clause in sorted(self.clauses.items())]
        assert repr(list(self.store.clauses())) == repr(clauses)
        counts = [p.fact_count + p.rule_count for p in self.store.predicates.values()]
        assert sum(counts) == len(clauses)
        certificate = certify(self.store.model(), clauses)
        assert certificate.exact and not certificate.reordered


@pytest.mark.parametrize("seed", seeds(3))
def test_any_mix_of_changes(seed, monkeypatch):
    # So low that moving, merging and sweeping all happen many times.
    monkeypatch.setattr(contents, "LEAST_WASTE", 30)
    monkeypatch.setattr(contents, "MOST_BLOCKS", 2)
    monkeypatch.setattr(clause_list, "_FEWEST_SWEPT", 4)
    twins = Twins(seed)
    for _ in range(2):
        for _ in range(200):
            twins.step()
        twins.check()
    while twins.open_calls:
        twins.finish_call()


@pytest.mark.parametrize("asserted", [False, True])
def test_each_clause_is_erased_by_just_one_thread(asserted):
    store = FractalStore()
    jobs = [("job", n) for n in range(2000)]
    for job in jobs if asserted else ():
        store.add(job)
    store.load(Clauses([] if asserted else jobs))
    taken = []

    def take():
        for clause_id, (number,) in store.predicates["job", 1].facts([Ref()]):
            if store.erase(("job", 1), clause_id):
                taken.append(number)
                store.add(("done", -1 - number))  # on the tree that was just given back

    threads = [threading.Thread(target=take) for _ in range(3)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert sorted(taken) == list(range(2000))


def test_a_model_in_another_order_gives_fresh_ids():
    store = FractalStore()
    store.load(Clauses([("p", "a"), ("p", "b"), ("q", "c")]))
    model = packed([("p", "b"), ("p", "a"), ("q", "c")])
    ((key, (old, new)),) = store.adopt(replace(model, provenance={"method": "learn"})).items()
    assert (key, old.tolist(), new.tolist()) == (("p", 1), [1, 2], [5, 4])
    assert store.predicates["q", 1].clause_ids().tolist() == [3]


def test_an_emptied_predicate_is_still_known_in_the_model():
    kb = fraclog.loads("p(1). ok :- \\+ p(_).")
    kb.retract("p(1)")
    assert fraclog.KnowledgeBase(kb.model).holds("ok")


def test_a_predicate_that_is_forgotten_and_comes_back_is_the_one_that_a_paused_call_holds():
    store = FractalStore()
    store.add(("p", 1))
    held = store.predicates["p", 1]
    store.erase_all(("p", 1))
    store.forget(("p", 1))
    store.add(("p", 2))
    assert [list(arguments) for _, arguments in held.facts([Ref()])] == [[2]]
