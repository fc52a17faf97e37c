"""`pack` hands on its own witnesses. They are what a survey of its discs, from nothing, finds."""

import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import fraclog
from fraclog.geometry.decoder import Decoder
from fraclog.geometry.index.discs import SMALLEST_RADIUS
from fraclog.geometry.presets import DRAGON
from fraclog.geometry.survey import survey
from fraclog.iraam.decoders import empty_model
from fraclog.iraam.pack import placement
from fraclog.iraam.pack.free_space import NoRoomError
from fraclog.iraam.pack.packer import Packer
from fraclog.iraam.store.store import FractalStore, packed
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import FACT
from fraclog.iraam.trees import flatten_clause
from fraclog.iraam.witnesses.arguments import argument_leaves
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


def surveyed(table):
    """Each tree's discs, found from the discs alone."""
    heads = np.flatnonzero(table.symbols.kinds.array[table.labels] >= FACT)
    held = survey(table.attractor, table.discs, heads)
    return sorted(tuple(discs) for found in held for discs in found.leaves.T.tolist())


@pytest.mark.parametrize("seed", seeds(6))
def test_a_survey_finds_the_trees_that_pack_placed_and_no_others(seed):
    rng = random.Random(seed)
    base = empty_model(["dragon", "fern", "pebble"][seed % 3])
    if seed % 2:  # beside other discs, the homes are searched for even on the default decoder
        base = packed(random_clauses(rng, 5), beside=base)
    clauses, symbols = random_clauses(rng, 25), SymbolTable()
    table, trees, _ = Packer(base).pack(Clauses(clauses), symbols)
    assert list(map(canonical, table.clauses(trees))) == list(map(canonical, clauses))

    assert trees_of_discs(table) == surveyed(table)


@pytest.mark.parametrize("seed", seeds(3))
def test_they_agree_down_to_the_smallest_discs_that_pack_allows(seed):
    base = empty_model(["dragon", "fern", "pebble"][seed % 3])
    clauses, packer = Clauses(random_clauses(random.Random(seed), 8)), Packer(base)
    with pytest.raises(NoRoomError, match="smaller discs"):
        while True:
            table, _, _ = packer.pack(clauses, SymbolTable())
            plots = packer._space._plots
            plots.update({shape: 2 * number for shape, number in plots.items()})
    assert table.discs.radii.min() < 4 * SMALLEST_RADIUS
    assert trees_of_discs(table) == surveyed(table)


def test_on_a_decoder_that_is_no_preset_the_discs_are_surveyed_too(monkeypatch):
    base = empty_model(Decoder(DRAGON.decoder.weights * 1.001, DRAGON.decoder.biases))
    clauses = Clauses([("p", "a", "b")])
    assert len(Packer(base).pack(clauses, SymbolTable()).trees) == 1
    monkeypatch.setattr(placement, "survey", lambda *_: [])
    with pytest.raises(fraclog.ModelError, match="exact on this decoder"):
        Packer(base).pack(clauses, SymbolTable())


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


def test_a_witness_outside_a_disc_that_bodies_share_is_refused(monkeypatch):
    clauses = Clauses([("p", "a", number) for number in range(50)])
    discs_of_cells, factors = placement._discs, iter([1, 4])

    def overstated_below_the_heads(*arguments):
        discs, covered = discs_of_cells(*arguments)
        return discs, next(factors) * covered

    monkeypatch.setattr(placement, "_discs", overstated_below_the_heads)
    with pytest.raises(NoRoomError, match="float64"):
        Packer(empty_model("dragon")).pack(clauses, SymbolTable())


@pytest.mark.parametrize("trees_per_pass", [1, 300, 10**6])
def test_clauses_read_alike_whenever_the_whole_table_is_decoded(monkeypatch, trees_per_pass):
    monkeypatch.setattr("fraclog.iraam.witnesses.table._TREES_PER_PASS", trees_per_pass)
    clauses = random_clauses(random.Random(0), 50)
    table, trees, _ = Packer(empty_model("dragon")).pack(Clauses(clauses), SymbolTable())
    assert list(table.read_all(trees[1:])) == [flatten_clause(c)[1:] for c in clauses[1:]]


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


@pytest.mark.parametrize("seed", seeds(3))
def test_an_arguments_leaves_are_the_symbols_that_spell_it(seed):
    rng = random.Random(seed)
    arity = [3, 12, 60][seed % 3]
    texts = [f"p({','.join(term_text(rng, 3) for _ in range(arity))})." for _ in range(12)]
    facts = [clause.term for clause in read_clauses(" ".join(texts))]
    table, trees, _ = Packer(empty_model("dragon")).pack(Clauses(facts), SymbolTable())
    wanted = rng.sample(range(arity), 3)
    for place, leaves in zip(wanted, argument_leaves(table, trees, arity, wanted), strict=True):
        symbols = table.symbols.values.array[table.labels[leaves.discs]]
        for row, fact in enumerate(facts):
            start, end = (len(flatten_clause(fact[: n + 1])) for n in (place, place + 1))
            assert Counter(symbols[leaves.trees == row]) == Counter(flatten_clause(fact)[start:end])


def test_a_plain_query_draws_no_polygon():
    script = (
        "import sys, fraclog; assert fraclog.load('examples/family.pl').holds('parent(_, _)'); "
        "assert 'shapely' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
