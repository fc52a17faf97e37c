"""`pack` hands on its own witnesses. They are what a survey of its discs, from nothing, finds."""

import random

import numpy as np
import pytest

import fraclog
from fraclog.geometry.survey import survey
from fraclog.iraam.decoders import empty_model
from fraclog.iraam.pack import placement
from fraclog.iraam.pack.free_space import NoRoomError
from fraclog.iraam.pack.packer import Packer
from fraclog.iraam.store.store import FractalStore, packed
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import FACT
from fraclog.iraam.witnesses.registration import register_model
from fraclog.prolog.store import Clauses
from fraclog.prolog.syntax.reader import read_clauses
from tests.prolog.syntax.helpers import canonical
from tests.seeds import seeds


def term_text(rng, depth):
    if depth == 0 or rng.random() < 0.6:
        return rng.choice(["a", "b", "1", "2.5", "[]", str(rng.randrange(999))] * 4 + ["X", "_"])
    items = ",".join(term_text(rng, depth - 1) for _ in range(rng.choice([1, 1, 2, 2, 3, 9])))
    return rng.choice([f"f({items})", f"g({items})", f"[{items}]"])


def random_clauses(rng, count):
    texts = []
    for _ in range(count):
        depth, arity = rng.randrange(4), rng.choice([*range(1, 15), 60])
        head = f"{rng.choice('pq')}({','.join(term_text(rng, depth) for _ in range(arity))})"
        texts += [rng.choice([head, head, head, "r", f"{head} :- r, s(X)"])] * rng.choice([1, 1, 3])
    return [clause.term for clause in read_clauses(".\n".join(texts) + ".")]


def trees_of_discs(table):
    """Each tree's discs, found by decoding its witness."""
    return sorted(tuple(table.decoded(tree).discs) for tree in range(len(table.witnesses)))


@pytest.mark.parametrize("seed", seeds(6))
def test_a_survey_finds_the_trees_that_pack_placed_and_no_others(seed):
    rng = random.Random(seed)
    base = empty_model(["dragon", "fern", "pebble"][seed % 3])
    if seed % 2:  # beside other discs, the homes are searched for even on the default decoder
        base = packed(random_clauses(rng, 5), beside=base)
    clauses, symbols = random_clauses(rng, 25), SymbolTable()
    table, trees, _ = Packer(base).pack(Clauses(clauses), symbols)
    assert list(map(canonical, table.clauses(trees))) == list(map(canonical, clauses))

    heads = np.flatnonzero(symbols.kinds.array[table.labels] >= FACT)
    held = survey(table.attractor, table.discs, heads)
    surveyed = sorted(tuple(discs) for found in held for discs in found.leaves.T.tolist())
    assert trees_of_discs(table) == surveyed


@pytest.mark.parametrize("seed", seeds(2))
def test_a_packed_model_opens_with_the_same_order_and_nesting(seed):
    clauses = random_clauses(random.Random(seed), 80)
    table, trees, _ = Packer(empty_model("dragon")).pack(Clauses(clauses), SymbolTable())
    opened, opened_trees, _ = register_model(SymbolTable(), packed(clauses))
    assert list(map(canonical, opened.clauses(opened_trees))) == list(map(canonical, clauses))
    assert opened.nesting[opened_trees].tolist() == table.nesting[trees].tolist()


def test_a_witness_outside_a_shared_disc_is_refused(monkeypatch):
    discs_of_cells = placement._discs

    def overstated(*arguments):
        discs, covered = discs_of_cells(*arguments)
        return discs, 4 * covered

    monkeypatch.setattr(placement, "_discs", overstated)
    with pytest.raises(NoRoomError, match="float64"):
        packed([("p", number) for number in range(50)])


def test_pack_refuses_a_clause_that_could_not_be_opened_again(monkeypatch):
    clause = ("p", *range(100))
    model = packed([clause])
    symbols = len(model.radii) - len(model.heads)
    monkeypatch.setenv("FRACLOG_MAX_CLAUSE_SYMBOLS", str(symbols))
    assert list(FractalStore(packed([clause])).clauses()) == [clause]
    monkeypatch.setenv("FRACLOG_MAX_CLAUSE_SYMBOLS", str(symbols - 1))
    for take_in in (lambda: packed([clause]), lambda: FractalStore(model)):
        with pytest.raises(fraclog.LimitError, match="CLAUSE_SYMBOLS"):
            take_in()
