"""Proof trees."""

import pytest

from fraclog.prolog.engine import procedures
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.syntax.writer import write_term
from tests.prolog.engines import engine_of, prove

PROGRAM = """
edge(a, b). edge(b, c). edge(c, a). edge(c, d).
sink(X) :- edge(_, X), \\+ edge(X, _).
pick(X, Y) :- ( edge(X, Y), Y \\== a -> true ; Y = none ).
:- table path/2.
path(X, Y) :- path(X, Z), edge(Z, Y).
path(X, Y) :- edge(X, Y).
far(X) :- path(a, X), X == c.
"""


def outline(proof):
    because = f" ({'; '.join(map(outline, proof.children))})" if proof.children else ""
    return f"{proof.kind} {write_term(proof.goal, max_depth=5)}{because}"


def proofs_of(goal):
    return list(prove(engine_of(PROGRAM), read_term(goal)[0]))


@pytest.mark.parametrize(
    ("goal", "outlines"),
    [
        ("edge(c, X)", ["fact edge(c,a)", "fact edge(c,d)"]),
        ("edge(a, X), atom(X)", ["fact edge(a,b); built-in atom(b)"]),
        ("pick(c, Y)", ["rule pick(c,d) (fact edge(c,d); built-in d\\==a)"]),
        ("\\+ edge(d, a)", ["negation \\+edge(d,a)"]),
        ("maplist(edge(a), [X])", ["built-in maplist(edge(a),[b]) (fact edge(a,b))"]),
        (
            "far(X)",
            [
                "rule far(c) (tabled path(a,c) (tabled path(a,b) (fact edge(a,b)); "
                "fact edge(b,c)); built-in c==c)"
            ],
        ),
    ],
)
def test_a_proof_holds_what_succeeded_and_nothing_that_was_tried(goal, outlines, monkeypatch):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 0)  # as the library may be by now
    assert ["; ".join(map(outline, proofs)) for proofs in proofs_of(goal)] == outlines


def test_a_proof_names_the_clause_that_it_used():
    engine = engine_of(PROGRAM)
    (proof,) = next(prove(engine, read_term("sink(X)")[0]))
    fact, negation = proof.children
    edges = {tuple(row): order for order, row in engine.store.predicates["edge", 2].facts("cd")}
    assert proof.clause_id == engine.store.predicates[proof.key].rules[0].clause_id
    assert (fact.clause_id, negation.clause_id) == (edges["c", "d"], None)


def test_no_answer_on_a_cycle_is_its_own_reason():
    def check(proof, above):
        assert proof.children or proof.kind == "fact"
        assert proof.goal not in above
        return all(check(child, [*above, proof.goal]) for child in proof.children)

    assert [check(proof, []) for (proof,) in proofs_of("path(X, Y)")] == [True] * 12
