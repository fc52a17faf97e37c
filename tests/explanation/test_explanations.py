"""What an explanation claims, checked by decoding straight from the definitions."""

import random
import re

import numpy as np
import pytest
import shapely

import fraclog
from fraclog import Compound
from tests import plain
from tests.plots.reading import program, spelt
from tests.seeds import seeds


def decoded(model, points):
    trees = plain.decode(model, np.array(points, float))
    return [None if tree is None else spelt(model, tree) for tree in trees]


def printed_points(explanation):
    return re.findall(r":decode (\S+) (\S+)", str(explanation))


def leaves(tree):
    return [leaf for side in tree for leaf in leaves(side)] if isinstance(tree, tuple) else [tree]


def outline(explanation):
    """The first proof or failure, as each line's indent, goal and reason."""
    lines = str(explanation).split("\n\n")[1].splitlines()
    rows = (re.fullmatch(r"( *)(\S.*?)  +(.*?)(?: \[\d+\])?", line) for line in lines)
    return [(len(row[1]) // 2, row[2], row[3]) for row in rows if row]


@pytest.mark.parametrize(
    ("name", "goal", "trees"),
    [
        ("victoria", "female(Who)", [("female", "alice"), ("female", "victoria")]),
        ("climbed", "parent(albert)", [("parent", "albert")]),
        ("nested", "knows(betty, _)", [("knows", ("betty", ("loves", ("wilma", "fred"))))]),
        ("family", "father(F, alice)", [("parents", ("alice", ("victoria", "albert")))]),
    ],
)
def test_the_printed_point_decodes_to_the_fact(name, goal, trees):
    kb = program(name)
    assert decoded(kb.model, printed_points(kb.explain(goal))) == trees


@pytest.mark.parametrize("seed", seeds(5))
def test_random_goals_are_explained_by_the_facts_that_match(seed):
    rng, kb = random.Random(seed), fraclog.loads("")
    facts = [[rng.choice("abcd") for _ in range(3)] for _ in range(12)]
    for fact in facts:
        kb.add("F", F=Compound("p", fact))
    for _ in range(6):
        goal = [rng.choice("abcd_") for _ in range(3)]
        matches = [f for f in facts if all(g in (a, "_") for g, a in zip(goal, f, strict=True))]
        why = kb.explain(f"p({', '.join(goal)})", limit=20)
        trees = decoded(kb.model, printed_points(why)) if why else []
        assert [leaves(tree)[1:] for tree in trees] == matches
        assert len(why.misses) == (0 if matches else 1)


@pytest.mark.parametrize("name", ["victoria", "climbed"])
def test_the_intersection_is_where_the_fact_decodes(name):
    kb = program(name)
    (fact,) = kb.explain("female(alice)").facts
    area, rng = fact.intersection, np.random.default_rng(0)
    size = shapely.minimum_bounding_radius(area)
    points = fact.point + rng.uniform(-2 * size, 2 * size, (2000, 2))
    points = points[shapely.distance(area.boundary, shapely.points(points)) > size / 50]
    held = [tree == ("female", "alice") for tree in decoded(kb.model, points)]
    assert any(held) and held == shapely.contains_xy(area, *points.T).tolist()


@pytest.mark.parametrize("name", ["victoria", "climbed"])
def test_the_gap_is_the_distance_between_the_inverse_images(name):
    model, turn = program(name).model, np.linspace(0, 2 * np.pi, 500)

    def rims(symbol, side):
        discs = [d for d in range(len(model.radii)) if spelt(model, d) == symbol]
        circle = np.column_stack([np.cos(turn), np.sin(turn)])
        points = np.vstack([model.centers[d] + model.radii[d] * circle for d in discs])
        logits = np.log(points / (1 - points)) - model.biases[side]
        return logits @ np.linalg.inv(model.weights[side]).T

    gap = np.linalg.norm(rims("female", 0)[:, None] - rims("albert", 1), axis=2).min()
    text = str(program(name).explain("female(albert)"))
    printed = re.search(r"inverse image of albert misses that of female by (\S+)\.\n", text)
    assert float(printed[1]) == pytest.approx(gap, rel=0.06)


def test_a_query_is_told_in_the_papers_words():
    text = str(program("victoria").explain("female(Who)"))
    assert "The left inverse of female, taken right forward, hits alice and victoria." in text


@pytest.mark.parametrize(
    ("goal", "steps"),
    [
        (
            "mother(victoria, alice)",
            [
                (0, "mother(victoria, alice)", "rule"),
                (1, "parents(alice, victoria, albert)", "fact"),
            ],
        ),
        (
            "sister_of(victoria, W)",
            [
                (0, "sister_of(victoria, W)", "fails"),
                (1, "female(victoria)", "holds"),
                (1, "sibling(victoria, W)", "fails"),
                (2, "parents(victoria, _, _)", "fails"),
            ],
        ),
        (
            r"\+ mother(alice, _)",
            [
                (0, r"\+mother(alice, _)", "negation"),
                (1, "mother(alice, _)", "fails"),
                (2, "parents(_, alice, _)", "fails"),
            ],
        ),
        (r"\+ male(_)", [(0, r"\+male(_)", "fails"), (1, "male(albert)", "holds")]),
    ],
)
def test_outlines(goal, steps):
    assert outline(program("family").explain(goal)) == steps


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ("knows(nobody, _)", "no disc carries nobody"),
        ("same(a, b)", "does not unify with it"),
        (r"\+ knows(fred, _)", "the inverse image of fred misses that of knows"),
    ],
)
def test_a_miss_names_its_cause(goal, cause):
    assert cause in str(program("nested").explain(goal))


@pytest.mark.parametrize("table", ["", ":- table len/2, factorial/2."])
@pytest.mark.parametrize("goal", ["len([a, b], 3)", "factorial(3, 7)"])
def test_a_rule_that_fails_is_not_blamed_on_its_base_case(goal, table):
    why = fraclog.loads(f"""{table}
        len([], 0). len([_|T], N) :- len(T, M), N is M + 1.
        factorial(0, 1). factorial(N, F) :- N > 0, M is N - 1, factorial(M, G), F is G * N.
    """).explain(goal)
    assert not why.misses and re.search(r"\d is \d[+*]\d +fails", str(why))


def test_each_answer_gets_the_fact_that_proved_it():
    kb = fraclog.loads("p(a). p(_). p(b). p(a).")
    why = kb.explain("p(a)")
    assert [fact.match.fact for fact in why.facts] == ["p(a)", "p(_0)", "p(a)"]
    assert len({fact.point for fact in why.facts}) == 3


def test_side_effects_happen_once():
    kb = fraclog.loads(
        r":- dynamic seen/1. n(1). go :- assertz(seen(a)), \+ (assertz(seen(b)), n(2))."
    )
    assert kb.explain("go") and not kb.explain("go, fail")
    assert kb.columns("seen(X)") == {"X": ["a", "b", "a", "b"]}


def test_a_long_proof_and_endless_answers_are_cut_short():
    kb = fraclog.loads(
        r"n(0). n(N) :- n(M), N is M + 1. down(0). down(N) :- \+ N = 0, M is N - 1, down(M)."
    )
    assert len(str(kb.explain("down(2000)", limit=1)).splitlines()) < 50
    assert "The search stopped at 3;" in str(kb.explain("n(N)", limit=3))


def test_a_fact_retracted_on_the_way_is_given_no_point():
    why = fraclog.loads(":- dynamic p/1. p(a).").explain("p(X), retract(p(X))")
    assert "has been retracted" in str(why) and not printed_points(why)
