"""The resolver's own tabling, against searches of the same graphs in Python."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse.csgraph import floyd_warshall

from fraclog.prolog.engine import procedures
from fraclog.prolog.errors import PrologError
from fraclog.support.errors import LimitError
from tests.prolog.engines import answers, engine_of
from tests.seeds import seeds

NODES = 9
PATHS = """
:- table path/2, via/2, cost(_, _, min).
:- dynamic edge/3.
path(X, Y) :- edge(X, Y, _).
cost(X, Y, C) :- edge(X, Y, C).
"""
RECURSIONS = {
    "left": """path(X, Y) :- path(X, Z), edge(Z, Y, _).
               cost(X, Y, C) :- cost(X, Z, A), edge(Z, Y, B), C is A + B.""",
    "right": """path(X, Y) :- edge(X, Z, _), path(Z, Y).
                cost(X, Y, C) :- edge(X, Z, A), cost(Z, Y, B), C is A + B.""",
    "double": """path(X, Y) :- path(X, Z), path(Z, Y).
                 cost(X, Y, C) :- cost(X, Z, A), cost(Z, Y, B), C is A + B.""",
    "mutual": """path(X, Y) :- via(X, Z), path(Z, Y).
                 via(X, Y) :- path(X, Y).
                 cost(X, Y, C) :- cost(Z, Y, B), edge(X, Z, A), C is A + B.""",
}


def unaided(program):
    engine = engine_of(program)
    engine.bottom_up = None
    return engine


def least_costs(edges):
    """Of each walk of one edge or more."""
    weights = np.full((NODES, NODES), np.inf)
    for (x, y), cost in edges.items():
        weights[x, y] = cost
    costs = (weights[:, :, None] + floyd_warshall(weights)[None]).min(axis=1)
    return [[x, y, int(cost)] for (x, y), cost in np.ndenumerate(costs) if cost < np.inf]


@pytest.mark.parametrize("recursion", RECURSIONS)
@pytest.mark.parametrize("seed", seeds(4))
def test_tables_are_complete_and_follow_the_facts(recursion, seed):
    rng = random.Random(seed)
    engine, edges = unaided(PATHS + RECURSIONS[recursion]), {}
    for _ in range(3):
        for _ in range(8):
            x, y = edge = rng.randrange(NODES), rng.randrange(NODES)
            if edges.pop(edge, None):
                answers(engine, f"retract(edge({x}, {y}, _))")
            else:
                edges[edge] = rng.randint(1, 9)
                answers(engine, f"assertz(edge({x}, {y}, {edges[edge]}))")
        costs = least_costs(edges)
        for start in rng.sample(range(NODES), 4):
            row = [[y, cost] for x, y, cost in costs if x == start]
            assert sorted(answers(engine, f"path({start}, X)")) == [y for y, _ in row]
            assert sorted(answers(engine, f"cost({start}, Y, C), X = [Y, C]")) == row
        assert sorted(answers(engine, "path(A, B), X = [A, B]")) == [cost[:2] for cost in costs]


def test_a_table_is_filled_once_until_what_it_read_changes(capsys):
    engine = unaided(":- table t/1, u/1. u(X) :- t(X). t(X) :- write(run), f(X). f(1). g(1).")
    found = answers(engine, "t(_), u(_), assertz(g(2)), u(_), write(' '), assertz(f(2)), u(X)")
    assert (found, capsys.readouterr().out) == ([1, 2], "run run")


@pytest.mark.parametrize("stop", [KeyboardInterrupt, LimitError])
def test_an_interruption_leaves_no_half_filled_table(stop):
    engine = unaided(":- table n/1. n(0). n(X) :- n(Y), Y < 5, check(Y), X is Y + 1.")
    interruptions = [stop()]

    def check(n):
        if n == 3 and interruptions:
            raise interruptions.pop()
        return (n,)

    engine.define("check", 1, check)
    with pytest.raises(stop):
        answers(engine, "n(X)")
    assert answers(engine, "n(X)") == [0, 1, 2, 3, 4, 5]


def test_subgoals_nest_deeper_than_pythons_stack():
    engine = unaided(":- table d/2. d(0, 0). d(N, D) :- N > 0, M is N - 1, d(M, E), D is E + 1.")
    assert answers(engine, "d(5000, X)") == [5000]


def test_an_accelerator_answers_in_place_of_the_clauses_and_is_followed():
    engine = unaided(":- table fast/1, slow/1. fast(X) :- f(X). slow(X) :- fast(X). f(1).")
    rows = [("given",)]
    engine.bottom_up = SimpleNamespace(accelerate=lambda goal: rows if goal[0] == "fast" else None)
    assert answers(engine, "slow(X)") == ["given"]
    rows.append(("later",))
    assert answers(engine, "assertz(f(2)), slow(X)") == ["given", "later"]


@pytest.mark.parametrize("runs_before_compiling", [0, 20])
@pytest.mark.parametrize(
    "loses",
    [
        "tnot(win(Y))",
        "\\+ win(Y)",
        "( win(Y) -> fail ; true )",
        "( win(Y) *-> fail ; true )",
        "findall(Y, win(Y), [])",
        "forall(win(Y), fail)",
        "aggregate_all(count, helper(Y), 0)",
    ],
)
def test_a_goal_that_rests_on_its_own_negation_is_refused(
    loses, runs_before_compiling, monkeypatch
):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", runs_before_compiling)
    engine = unaided(f"""
        :- table win/1.
        win(X) :- move(X, Y), {loses}.
        helper(X) :- win(X).
        move(a, b). move(b, a). move(1, 2). move(2, 3). move(3, 4).
    """)
    with pytest.raises(PrologError, match="its own negation"):
        answers(engine, "win(a)")
    assert answers(engine, "member(X, [1, 2, 3, 4]), win(X)") == [1, 3]
