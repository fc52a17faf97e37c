"""Memory follows the living clauses."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest

from fraclog.geometry.presets import FERN
from fraclog.iraam.decoders import empty_model
from fraclog.iraam.store import contents
from fraclog.iraam.store.store import FractalStore, packed
from fraclog.prolog.store import Clauses


def bytes_taken(step, rounds):
    """The memory held after each round."""
    held = []
    tracemalloc.start()
    try:
        for number in range(rounds):
            step(number)
            gc.collect(0)
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    return held


def test_a_counter_takes_no_more_memory_as_it_counts():
    store = FractalStore()
    store.add(("count", 0))

    def count(number):
        for n in range(1000):
            store.erase(("count", 1), store.next_id - 1)
            store.add(("count", 1000 * number + n))

    held = bytes_taken(count, 4)
    assert held[-1] - held[0] < 20_000


def test_loads_that_replace_each_other_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(contents, "LEAST_WASTE", 500)
    store = FractalStore()

    def reload(number):
        old = np.arange(store.next_id)
        store.load(Clauses([("p", f"atom {number} {n}") for n in range(1000)]))
        store.remove(("p", 1), old)

    held = bytes_taken(reload, 12)
    assert max(held[6:]) < 1.2 * max(held[:6])


@pytest.mark.parametrize("loaded", [False, True])
def test_the_few_survivors_of_many_clauses_take_little(loaded, monkeypatch):
    monkeypatch.setattr(contents, "LEAST_WASTE", 200)
    store = FractalStore()
    clauses = [("p", n) for n in range(4000)]

    def step(number):
        if number:
            for clause_id in range(1, 4001):
                if clause_id % 100:
                    store.erase(("p", 1), clause_id)
        elif loaded:
            store.load(Clauses(clauses))
        else:
            for clause in clauses:
                store.add(clause)

    full, nearly_empty = bytes_taken(step, 2)
    assert nearly_empty < full / 2
    assert list(store.clauses()) == clauses[99::100]


def test_a_model_whose_clauses_have_all_gone_is_let_go(monkeypatch):
    monkeypatch.setattr(contents, "LEAST_WASTE", 200)
    store = FractalStore(packed([("p", n) for n in range(2000)], empty_model("fern")))
    discs = weakref.ref(store.model().discs)
    store.erase_all(("p", 1))
    assert discs() is None
    assert store.model().attractor == FERN
