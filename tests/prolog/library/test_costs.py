"""Built-ins and library predicates do no needless work, which is counted and never timed."""

import os
import subprocess
import sys

import pytest

import fraclog
from tests.work import lines_run

LIST = "numlist(1, N, L)"
ASSOC = f"{LIST}, pairs_keys_values(P, L, L), list_to_assoc(P, A)"
HEAP = f"{LIST}, pairs_keys_values(P, L, L), list_to_heap(P, H)"
CHAIN = "findall(V-[W], (between(1, N, V), W is V mod N + 1), G)"

LINEAR = {
    "gen_assoc by key": f"{ASSOC}, forall(member(K, L), gen_assoc(K, A, K))",
    "gen_assoc once": f"{ASSOC}, forall(member(_, L), once(gen_assoc(_, A, _)))",
    "map_assoc that fails": f"{ASSOC}, forall(member(_, L), \\+ map_assoc(atom, A))",
    "distinct/1": f"{LIST}, aggregate_all(count, distinct(member(_, L)), N)",
    "distinct/2": f"{LIST}, aggregate_all(count, distinct(X-L, member(X, L)), N)",
    "=@=": f"{LIST}, forall(member(_, L), \\+ f(L) =@= g(L))",
    "\\=@=": f"{LIST}, forall(member(_, L), L \\=@= [0|L])",
    "subsumes_term": f"{LIST}, forall(member(_, L), \\+ subsumes_term(g(_), f(L)))",
    "nonground": f"{LIST}, forall(member(_, L), nonground(f(_, L), _))",
    "del_vertices": f"{CHAIN}, findall(V, (member(V-_, G), V mod 2 =:= 0), Even), "
    "del_vertices(G, Even, [1-[], 3-[]|_])",
    "compose": f"{CHAIN}, compose(G, G, [1-[3]|_])",
    "delete_from_heap": f"{HEAP}, foldl([K, A, B]>>delete_from_heap(A, _, K, B), L, H, _)",
}


def work(kb, goal):
    held = []
    lines = lines_run(lambda: held.append(kb.holds(goal)))
    assert held == [True]
    return lines


@pytest.mark.parametrize("job", LINEAR)
def test_the_work_is_linear(job):
    kb = fraclog.loads("")
    _, small, large = (work(kb, f"N = {count}, {LINEAR[job]}") for count in (300, 100, 1000))
    assert large < 20 * small  # a tree's depth grows too


@pytest.mark.parametrize(
    "goal",
    [
        "term_hash(L, _)",
        "tokenize_atom(Text, L)",
        "nth1(1000, L, 1000)",
        "random_member(_, L)",
        "randset(1000, 2000, _)",
        "findnsols(1000, X, between(1, inf, X), L), !",
    ],
)
def test_a_thousand_items_take_few_inferences(goal):
    searched = 1000 if "between" in goal else 0
    answer = fraclog.loads("").once(
        "numlist(1, 1000, L), atomic_list_concat(L, ' ', Text), set_random(seed(1)), "
        f"statistics(inferences, Before), {goal}, statistics(inferences, After)"
    )
    assert answer["After"] - answer["Before"] < searched + 30


def test_a_digit_is_not_sought_among_all_characters():
    kb = fraclog.loads("")
    goal = "forall(between(1, 100, _), char_type(_, digit(7)))"
    work(kb, goal)
    assert work(kb, goal) < 100 * 256 * 2  # to try a character takes several lines


def test_must_be_tests_for_a_variable_as_directly_as_for_an_integer():
    kb = fraclog.loads("")

    def inferences(goal):
        answer = kb.once(f"statistics(inferences, A), {goal}, statistics(inferences, B)")
        return answer["B"] - answer["A"]

    most = inferences("must_be(integer, 1)") + 1
    assert inferences("must_be(nonvar, 1)") <= most
    assert inferences("must_be(var, _)") <= most


def test_an_index_far_into_a_cyclic_list_meets_the_timeout():
    with pytest.raises(fraclog.LimitError, match="timeout"):
        fraclog.loads("").holds("_L = [a|_L], nth1(1000000000000000, _L, _)", timeout=0.05)


def test_a_hash_is_the_same_in_every_process():
    code = "import fraclog; print(fraclog.loads('').once('term_hash(f(a, [1, 2.0]), H)')['H'])"
    environment = {**os.environ, "PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert fraclog.loads("").holds(f"term_hash(f(a, [1, 2.0]), {int(printed)})")


def test_a_table_may_call_itself_after_a_chunk_but_not_within_the_first():
    kb = fraclog.loads("""
        :- table after/1, within/1.
        after(X) :- findnsols(1, Y, member(Y, [1, 2]), [Z]), after(0), X = Z.
        after(0).
        within(L) :- findnsols(2, X, within(X), L).
    """)
    assert kb.holds("findall(X, after(X), [0, 1, 2])")
    with pytest.raises(fraclog.PrologError, match="negation"):
        kb.holds("within(_)")
