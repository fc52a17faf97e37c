"""Ten times the job is about ten times the work, which is counted and never timed."""

import pytest

import fraclog
from tests.work import bytes_taken, lines_run


def each(template, count):
    return "".join(template.format(n=n, next=n + 1) for n in range(count))


CHAIN = ":- table p{n}/1.\np{n}(X) :- p{next}(X).\n"
DEPTH = ":- table depth/2. depth(0, 0). depth(N, D) :- succ(M, N), depth(M, E), succ(E, D). "
WIDE = each("d{n}.\n", 40) + "wide :- " + each("d{n}, ", 40) + "true.\n"
DRAINED = "drained([]). drained([X|Xs]) :- ord_selectchk(X, [X|Xs], Rest), drained(Rest)."

JOBS = {
    "a chain of tables": (lambda n: each(CHAIN, n) + f"p{n}(a).", "findall(X, p0(X), [a])"),
    "a chain of tables that is not Datalog": (
        lambda n: each(CHAIN, n) + f"p{n}(X) :- X is 1 + 1.",
        "findall(X, p0(X), [2])",
    ),
    "a ring of tables": (lambda n: each(CHAIN, n) + f"p{n}(X) :- X is 2 ; p0(X).", "p0(2)"),
    "a recursive table that reads many predicates, between changes to another": (
        lambda n: WIDE + ":- table c/1. c(0). c(N) :- wide, succ(M, N), c(M). z(0).",
        "forall(between(1, N, I), (c(I), assertz(z(I))))",
    ),
    "pure tables beneath one that is filled again and again": (
        lambda n: DEPTH + ":- table g/2. g(N, X-D) :- c(X), depth(N, D). c(0).",
        "forall(between(1, N, I), (retract(c(_)), assertz(c(I)), g(I, I-I)))",
    ),
    "tables between declarations that are not new": (
        lambda n: DEPTH,
        "forall(between(1, N, I), (dynamic(c/1), depth(I, I)))",
    ),
    "rules with =>, by key": (
        lambda n: each("p(k({next}), Y) => Y = {n}.\n", n),
        "forall((between(1, 3, _), between(1, N, I)), (p(k(I), Y), I is Y + 1))",
    ),
    "rules whose key is deep in an open list": (
        lambda n: each("r([what, is, a, {next}|_], Y) :- Y = {n}.\n", n),
        "forall((between(1, 3, _), between(1, N, I)), (r([what, is, a, I], Y), I is Y + 1))",
    ),
    "a lexicon that grows as it is used": (
        lambda n: "",
        "forall(between(1, N, I), (assertz((n(S0, S) :- S0 = [I|S])), phrase(n, [I])))",
    ),
    "goals that bind their arguments in 64 ways": (
        lambda n: "bit(I, B, X) :- ( I >> B /\\ 1 =:= 1 -> X = x ; true ).",
        "forall(between(1, N, I), assertz(r(I, x, x, x, x, x, x))), forall(between(1, N, I), "
        "(maplist(bit(I), [0, 1, 2, 3, 4, 5], Xs), G =.. [r, I|Xs], G))",
    ),
    "a key deep in a goal that is partly bound": (
        lambda n: "",
        "forall(between(1, N, I), (assertz(r([a, b, c, d, e, I, z])), r([a, b, c, d, e, I|_])))",
    ),
    "a key in a wide term that is partly bound": (
        lambda n: "wide(I, T) :- functor(T, w, 20), arg(20, T, I).",
        "forall(between(1, N, I), (wide(I, T), assertz(r(T)), wide(I, G), r(G)))",
    ),
    "a table over rules that grow": (
        lambda n: ":- table t/1. t(X) :- r(0, X).",
        "forall(between(201, 400, I), assertz((r(-I, X) :- X = I))), "
        "forall(between(1, N, I), (assertz((r(I, X) :- X = I)), \\+ t(_)))",
    ),
    "varnumbers": (
        lambda n: "",
        "length(L, N), numbervars(L, 0, _), varnumbers(L-L, A-B), A == B, term_variables(A, A)",
    ),
    "the occurs check, with one list for many variables": (
        lambda n: "",
        "length(_A, N), length(_B, N), numlist(1, N, L), maplist(=(L), _B), "
        "unify_with_occurs_check(_A, _B)",
    ),
    "findalls whose goal carries a long list": (
        lambda n: "s(1).",
        "numlist(1, N, L), "
        "forall(member(_, L), (multifile(s/1), findall(X, (s(X), L = [_|_]), _)))",
    ),
    "transposing long rows": (lambda n: "", "numlist(1, N, L), transpose([L, L], [[1, 1]|_])"),
    "selecting from an ordered set": (lambda n: DRAINED, "numlist(1, N, L), drained(L)"),
    "the first vertex's neighbours": (
        lambda n: "",
        "findall(V-[], between(1, N, V), G), forall(member(_, G), neighbours(1, G, []))",
    ),
}


def test_many_tables_do_not_each_copy_what_a_common_callee_has_read():
    def memory(count):
        kb = fraclog.loads(
            each("base :- p{n}(x).\n", count)
            + each("p{n}(x).\n", count)
            + ":- table base/0, t/1. t(I) :- base, (I mod 2 =:= 0 -> even ; odd). even. odd."
        )
        assert kb.holds("base, forall(between(1, 100, I), t(-I))")
        return bytes_taken(lambda: kb.holds("forall(between(1, 1000, I), t(I))"))

    memory(40)  # imports are no part of the job
    assert memory(400) < 1.2 * memory(40)


@pytest.mark.parametrize("job", JOBS)
def test_the_work_is_linear(job):
    program_of, goal = JOBS[job]

    def work(count):
        kb, held = fraclog.loads(program_of(count)), []
        lines = lines_run(lambda: held.append(kb.holds(f"N = {count}, {goal}")))
        assert held == [True]
        return lines

    work(100)  # imports, and compiling the library, are no part of the job
    assert work(1000) < 15 * work(100)


@pytest.mark.parametrize(
    ("goal", "most"),
    [
        ("maplist(next, L, _)", 1.1),
        ("maplist([X, Y]>>(next(X, Z), succ(Z, Y)), L, _)", 1.1),
        ("G = next, maplist(G, L, _)", 3),
        ("forall(member(X, L), phrase(long(L), [X]))", 3),
    ],
)
def test_a_closure_costs_little_more_in_a_module(goal, most):
    def work(heading):
        program = f"next(X, Y) :- Y is X + 1. long(_) --> [_]. go :- numlist(1, 500, L), {goal}."
        kb = fraclog.loads(heading + program)
        assert kb.holds("forall(between(1, 30, _), go)")
        return lines_run(lambda: kb.holds("go"))

    assert work(":- module(m, [go/0]). ") < most * work("")


def test_a_call_that_wants_one_fact_of_many_decodes_only_two():
    kb = fraclog.loads("".join(f"in(e{n}, {n % 100}).\n" for n in range(1500)))
    kb.holds("forall(between(0, 99, K), in(_, K))")  # makes the index and the quick reader
    first = lines_run(lambda: kb.holds("forall(between(0, 99, K), in(_, K))"))
    every = lines_run(lambda: kb.holds("forall(between(0, 99, K), (in(_, K), fail ; true))"))
    assert first < every / 2
    assert kb.columns("findall(_E, in(_E, 7), L)")["L"] == [[f"e{n}" for n in range(7, 1500, 100)]]
