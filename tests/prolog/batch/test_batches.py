"""Batch evaluation gives what the resolver, and plain Python, give."""

import random
from itertools import product

import pandas as pd
import pytest

import fraclog
from fraclog.support import arrays
from tests.seeds import seeds


def graph(seed, nodes, edges):
    rng = random.Random(seed)
    return [(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(edges)]


def facts(name, rows):
    return "".join(f"{name}({', '.join(map(str, row))}).\n" for row in rows)


def rows(answers):
    return [tuple(answer.values()) for answer in answers]


def closure(edges):
    found = set(edges)
    while new := {(a, d) for a, b in found for c, d in edges if b == c} - found:
        found |= new
    return found


GOALS = [
    "e(X, Y), e(Y, Z)",
    "e(X, Y), e(Y, X)",
    "e(X, X)",
    "e(X, Y), f(Z, Y), X \\= Z, e(Z, 3)",
    "e(3, Y), f(Y, Z), e(Z, W)",
    "e(X, 2), f(Y, Z)",
    "sibling(X, Y)",
    "e(X, Y), e(Y, absent)",
]


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("largest", [50, 4_000_000])
def test_a_conjunction_keeps_prologs_order(goal, largest, monkeypatch):
    monkeypatch.setattr(arrays, "LARGEST_JOIN", largest)
    rule = "sibling(X, Y) :- e(P, X), e(P, Y), X \\== Y.\n"
    kb = fraclog.loads(facts("e", graph(1, 25, 300)) + facts("f", graph(2, 30, 90)) + rule)
    for pair in graph(3, 25, 30):
        kb.once(
            "asserta(e(A, B)), assertz(e(B, A)), ignore(retract(e(A, _)))", A=pair[0], B=pair[1]
        )
    one_by_one = rows(kb.query(f"call(({goal}))"))
    assert one_by_one or "absent" in goal
    assert rows(kb.query(goal)) == one_by_one
    assert list(zip(*kb.columns(goal).values(), strict=True)) == one_by_one


@pytest.mark.parametrize("change_at", [0, 5, 400, 1500])
def test_a_change_between_answers_is_seen_as_prolog_sees_it(change_at):
    def run(goal):
        kb, seen = fraclog.loads(facts("e", graph(4, 40, 160))), []
        for number, answer in enumerate(kb.query(goal)):
            seen.append(answer)
            if number == change_at:
                kb.once(
                    "forall(between(0, 39, _N), (ignore(retract(e(_N, _))), asserta(e(_N, 7))))"
                )
        return seen

    goal = "e(A, B), e(B, C), e(C, D)"
    expected = run(f"call(({goal}))")
    assert len(expected) > change_at
    assert run(goal) == expected


RECURSIONS = {
    "left": "path(X, Z) :- path(X, Y), e(Y, Z).",
    "right": "path(X, Z) :- e(X, Y), path(Y, Z).",
    "double": "path(X, Z) :- path(X, Y), path(Y, Z).",
    "mutual": ":- table via/2. path(X, Z) :- via(X, Z). via(X, Z) :- path(Y, Z), e(X, Y).",
    "helper": "path(X, Z) :- path(X, Y), hop(Y, Z). hop(X, Y) :- e(X, Y).",
}


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("recursion", RECURSIONS)
def test_tabled_closure(recursion, seed):
    edges = graph(seed, 60, 75)
    rules = ":- table path/2. path(X, Y) :- e(X, Y).\n" + RECURSIONS[recursion]
    kb, truth = fraclog.loads(facts("e", edges) + rules), closure(edges)
    asked = [*range(0, 70, 2), 4]
    found = kb.columns("path(X, Y)", Y=asked)
    assert sorted(zip(*found.values(), strict=True)) == sorted(
        pair for y in asked for pair in truth if pair[1] == y
    )
    for x, y in product(range(4), range(5)):
        assert kb.holds("path(X, Y)", X=x, Y=y) == ((x, y) in truth)
        assert sorted(rows(kb.query("path(X, Y)", X=x))) == sorted(p for p in truth if p[0] == x)
    assert sorted(rows(kb.query("path(X, Y)"))) == sorted(truth)
    assert sorted(rows(kb.query("path(X, X)"))) == sorted((x,) for x, y in truth if x == y)

    kb.add("e(X, Y)", X=edges[0][1], Y=99)
    kb.retract("e(X, Y)", X=edges[1][0], Y=edges[1][1])
    truth = closure([edges[0], *edges[2:], (edges[0][1], 99)])
    assert sorted(rows(kb.query("path(X, Y)"))) == sorted(truth)
    assert kb.once("aggregate_all(count, path(_, _), N)") == {"N": len(truth)}


def test_a_long_chain_goes_to_the_resolver_and_is_still_right():
    rules = ":- table path/2. path(X, Y) :- e(X, Y). " + RECURSIONS["left"]
    kb = fraclog.loads(facts("e", [(n, n + 1) for n in range(2000)]) + rules)
    assert sorted(kb.columns("path(0, Y)")["Y"]) == list(range(1, 2001))


def test_same_generation():
    edges = [(n // 3, n) for n in range(1, 120)]
    rules = """:- table same/2.
        same(X, Y) :- e(P, X), e(P, Y), X \\= Y.
        same(X, Y) :- e(P, X), same(P, Q), e(Q, Y)."""
    depth = {0: 0}
    for parent, child in edges:
        depth[child] = depth[parent] + 1
    truth = [(x, y) for x, y in product(depth, depth) if x != y and depth[x] == depth[y]]
    kb = fraclog.loads(facts("e", edges) + rules)
    assert sorted(rows(kb.query("same(40, Y)"))) == [(y,) for x, y in truth if x == 40]
    assert sorted(rows(kb.query("same(X, Y)"))) == truth


def test_a_whole_frame_is_not_taken_for_a_column_of_its_names():
    kb, frame = fraclog.loads("p(a). p(name)."), pd.DataFrame({"name": ["a"]})
    assert kb.columns("p(X)", X=frame["name"]) == {"X": ["a"]}
    with pytest.raises(fraclog.FraclogError, match="one of the columns"):
        kb.columns("p(X)", X=frame)
