"""A large saved model answers its first goal from an excerpt, and is surveyed for the rest."""

import pickle
import random
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import fraclog
from fraclog.iraam.store import excerpt
from fraclog.iraam.symbols import FACT, StructureSymbol
from fraclog.kb.knowledge_base import loader_of
from fraclog.support.collector import collector_paused


@pytest.fixture(scope="module")
def facts():
    rng = random.Random(0)
    names = [*(f"n{i}" for i in range(1500)), *range(300), 1.0]
    return [
        (rng.choice(["edge", "edge", "arc"]), *rng.choices(names, k=rng.choice([2, 2, 3])))
        for _ in range(20_000)
    ] * 2


@pytest.fixture(scope="module")
def path(facts, tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "graph.npz"
    text = "".join(f"{name}({','.join(map(str, rest))}).\n" for name, *rest in facts)
    fraclog.loads(text).save(path)
    return path


def expected(facts, name, arity, place, constant):
    rows = [rest for head, *rest in facts if head == name and len(rest) == arity]
    rows = [row for row in rows if repr(row[place]) == repr(constant)]
    return [dict(zip("ABC", row, strict=False)) for row in rows]


@pytest.mark.parametrize("constant", ["n7", 1, "unheard of"])
@pytest.mark.parametrize(
    ("name", "arity", "place"), [("edge", 2, 0), ("edge", 2, 1), ("arc", 3, 2)]
)
def test_the_first_goal_gets_its_answers_in_order(facts, path, name, arity, place, constant):
    kb, goal = fraclog.load(path), f"{name}({','.join('ABC'[:arity])})"
    found = list(kb.query(goal, **{"ABC"[place]: constant}))
    assert loader_of(kb)._unsurveyed
    assert found == expected(facts, name, arity, place, constant)


def test_the_rest_of_the_interface_sees_the_whole_model(facts, path):
    wanted = expected(facts, "edge", 2, 0, "n7")
    kb = fraclog.load(path)
    with ThreadPoolExecutor(4) as pool:
        assert all(
            a == wanted for a in pool.map(lambda _: list(kb.query("edge(A, B)", A="n7")), "1234")
        )
    assert sum(
        loader_of(pickle.loads(pickle.dumps(fraclog.load(path)))).clause_counts().values()
    ) == len(facts)
    kb = fraclog.load(path)
    kb.add("edge(n7, last)")
    assert list(kb.query("edge(A, B)", A="n7")) == [*wanted, {"A": "n7", "B": "last"}]
    with pytest.raises(fraclog.PrologError, match="did you mean edge/2"):
        fraclog.load(path).once("egde(n7, _)")


def test_a_tree_that_is_no_clause_is_refused_when_the_survey_meets_it(path, tmp_path):
    model = fraclog.load(path).model
    assert len(model.radii) >= excerpt.LARGE
    symbols = [
        StructureSymbol(FACT, "arc", 4) if s == StructureSymbol(FACT, "arc", 3) else s
        for s in model.symbols
    ]
    replace(model, symbols=symbols).save(tmp_path / "bad.npz")
    kb = fraclog.load(tmp_path / "bad.npz")
    with pytest.raises(fraclog.ModelError, match=r"bad\.npz is not a valid model: it holds"):
        kb.once("edge(_, _)")


def test_a_dropped_knowledge_base_is_freed_when_another_large_one_is_made():
    text = "".join(f"p({n}, {n}).\n" for n in range(60_000))
    with collector_paused():
        dropped = weakref.ref(fraclog.loads(text))
        assert dropped()
        fraclog.loads(text)
        assert not dropped()
