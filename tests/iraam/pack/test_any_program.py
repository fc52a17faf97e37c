"""Width, nesting and skew cost discs, never exactness."""

import itertools

import numpy as np
import pytest

import fraclog
from fraclog.geometry.index.boxes import Boxes
from fraclog.iraam.model import EMPTY_MODEL
from fraclog.iraam.pack.free_space import FreeSpace
from fraclog.iraam.pack.homes import HomeSearch, dragon_homes
from fraclog.iraam.symbols import FACT, StructureSymbol
from tests.plain import decode

PROGRAMS = {
    "deep": ["d(" + "s(" * 10_000 + "z" + ")" * 10_000 + ")", "d(z)"],
    "long": [f"l({list(range(10_000))})".replace(" ", ""), "l([])"],
    "wide": [f"w({','.join(str(n + k) for k in range(200))})" for n in range(40)],
    "duplicates": ["same(a,b)"] * 5000,
    "many predicates": [f"p{n}(a)" for n in range(3000)],
    "skewed": [f"s(hub,{n})" for n in range(20_000)] + [f"s({n},hub)" for n in range(50)],
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_saved_model_spells_its_source(name, tmp_path):
    fraclog.loads("".join(f"{fact}.\n" for fact in PROGRAMS[name])).save(tmp_path / "model.npz")
    kb = fraclog.load(tmp_path / "model.npz")
    assert list(map(str, kb.generate(10**6))) == PROGRAMS[name]
    assert kb.holds(PROGRAMS[name][0])


def test_a_subterm_is_not_a_fact():
    kb = fraclog.loads("loves(ann, bob). knows(barney, loves(fred, wilma)).")
    assert kb.columns("loves(X, _)") == {"X": ["ann"]}


def test_each_facts_point_decodes_to_it_by_the_definitions_alone():
    kb = fraclog.load("examples/victoria.pl")
    model = kb.model
    assert len(model.radii) == 9
    for fact in kb.generate(9):
        head, body = decode(model, np.array([kb.encode("F", F=fact)]))[0]
        assert model.symbols[model.labels[head]] == StructureSymbol(FACT, fact.name, 1)
        assert model.symbols[model.labels[body]] == fact.args[0]


def test_the_margin_is_how_far_a_point_can_move():
    kb = fraclog.loads("p(a, b).")
    model, margin, point = kb.model, kb.check().margin, np.array(kb.encode("p(a, b)"))
    ring = np.column_stack([f(np.linspace(0, 2 * np.pi, 200)) for f in (np.cos, np.sin)])
    assert set(decode(model, point + 0.99 * margin * ring)) == set(decode(model, point[None]))
    assert None in decode(model, point + 1.01 * margin * ring)


def test_the_default_decoders_homes_are_those_that_a_search_finds():
    search = HomeSearch(EMPTY_MODEL.attractor, EMPTY_MODEL.discs, EMPTY_MODEL.heads)
    homes = dragon_homes()
    assert len(homes) == 18
    assert homes.keys() == search.candidates.keys()
    assert homes == {shape: search.find(shape) for shape in homes}


def test_plots_lie_apart_in_their_home():
    space = FreeSpace(EMPTY_MODEL.attractor, EMPTY_MODEL.discs, EMPTY_MODEL.heads)
    plots = space.plots([("L", "R")] * 40)
    x, y, reach = dragon_homes()["L", "R"]
    assert plots.within(Boxes.around(np.array([[x], [y]]), reach + 1e-15)).all()
    for a, b in itertools.combinations(range(40), 2):
        assert (plots[a : a + 1] & plots[b : b + 1]).reach.min() < 1e-15


def test_a_model_stays_changeable_over_many_saves():
    kb = fraclog.loads("n(0, a).")
    for n in range(1, 25):
        kb = fraclog.KnowledgeBase(kb.model)
        kb.add("n(N, a)", N=n)
    assert fraclog.KnowledgeBase(kb.model).columns("n(N, a)") == {"N": list(range(25))}
