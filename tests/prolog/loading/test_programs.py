"""Whole programs, in one file or several, print what they print in SWI-Prolog.

In each, `%% name` starts another file. The first file is loaded, and then `go` is called.
"""

import re
import subprocess

import pytest

from tests.prolog.syntax.helpers import needs_swipl, program_in

TRY = """
t(G) :- catch((G -> write(yes) ; write(no)), error(E, _), (E =.. [N|_], write(N))), write(' ').
all(X, G) :- findall(X, G, L), writeq(L).
"""

PROGRAMS = {
    "directives run in order": (
        """a(1). :- all(X, a(X)). a(2). ?- all(X, a(X)). :- initialization(write(i)).
        :- member(X, [p, q]), write(X). :- initialization(write(n), now). go.""",
        "[1][1,2]pni",
    ),
    "asserted and written clauses mix": (
        """:- dynamic s/1. s(a). :- assertz(s(b)), asserta(s(c)). s(d). :- retract(s(a)).
        go :- all(X, s(X)).""",
        "[c,b,d]",
    ),
    "a goal declares an operator": (
        "ops :- op(700, xfx, on). :- ops. a on b. go :- all(X-Y, X on Y).",
        "[a-b]",
    ),
    "conditions see the file": (
        """debug_on. :- if(current_predicate(debug_on/0)). m(1). :- else. m(2). :- endif.
        :- if(\\+ debug_on). m(3). :- elif(m(1)). m(4). :- endif. go :- all(X, m(X)).""",
        "[1,4]",
    ),
    "term expansion": (
        """term_expansion(cat(N), [pet(N), (likes(N, F) :- food(F)), (:- write(N))]) :- ok(N).
        term_expansion(gone(_), []). term_expansion(say(W), (word --> [W])).
        ok(tom). ok(misty). food(fish).
        cat(misty). cat(rex). cat(tom). gone(1). gone(2). gone(3). gone(4). gone(5). say(hi).
        go :- all(X, pet(X)), all(X, cat(X)), all(X-F, likes(X, F)), t(gone(_)), t(word([hi], [])).
        """,
        "mistytom[misty,tom][rex][misty-fish,tom-fish]existence_error yes ",
    ),
    "goal expansion": (
        """goal_expansion(double(X, Y), Y is 2 * X).
        go :- double(2, A), ( double(A, B) -> write(B) ; true ).""",
        "8",
    ),
    "empty brackets": (
        """greet() :- write(hi). s() --> []. :- initialization(greet()).
        go() :- greet, forall(true, greet()), phrase(s(), []), X is truncate(pi()), write(X).""",
        "hihihi3",
    ),
    "single sided rules": (
        """k(0, S) => S = zero. k([X, X], S) => S = pair. k(f(N), S), N > 0 => S = big.
        k(_, S) => S = other. only(a) => true.
        go :- all(S, (member(T, [0, _, [V, V], [_, _], f(1), f(0)]), k(T, S))),
            t(only(a)), t(only(_)).""",
        "[zero,other,pair,other,big,other]yes existence_error ",
    ),
    "a list of clauses": ("[a, (b :- a)]. []. go :- t(b).", "yes "),
    "comments nest": ("a(1). /* a(2). /* x */ a(3). */ a(4). go :- all(X, a(X)).", "[1,4]"),
    "the unknown flag": (":- set_prolog_flag(unknown, fail). go :- t(nothing).", "no "),
    "later rules replace earlier": (
        """:- consult(one). c :- write(main). :- multifile m/1. m(X) :- X = 2. e :- write(lost).
        :- [two]. go :- forall(c, true), all(X, m(X)), forall(e, true).
        %% one
        :- multifile m/1. c. c :- write(one). m(X) :- X = 1.
        %% two
        e :- write(two).""",
        "main[1,2]two",
    ),
    "a nested file is initialized at its end": (
        ":- initialization(write(c)). :- [one]. :- write(b). go.\n%% one\n"
        ":- initialization(write(a)).",
        "abc",
    ),
    "private predicates": (
        """:- use_module(shop). rate(99). append(_, _, mine).
        go :- all(P, price(P)), all(R, rate(R)), all(R, shop:rate(R)), t(hidden).
        %% shop
        :- module(shop, [price/1]).
        price(P) :- rate(P). price(P) :- last([1], P). price(P) :- G = rate(P), G.
        rate(10). hidden. last(_, own).""",
        "[10,own,10][99][10]existence_error ",
    ),
    "clauses for other modules": (
        """m1:p(1). m2:p(2). m2:(q(X) :- p(X)). m1:r(X) :- s(X). s(user). m1:n --> [x].
        go :- all(X, m1:p(X)), all(X, m2:q(X)), all(X, m1:r(X)), t(p(_)), t(m1:q(_)),
            assertz(m1:d(1)), t(m2:d(_)), t(retract(m1:d(1))), t(phrase(m1:n, [x])),
            member(M, [m2]), all(X, call(M:p, X)).""",
        "[1][2][user]existence_error existence_error existence_error yes yes [2]",
    ),
    "closures and databases in a module": (
        """:- use_module(m). inc(_, wrong). seen(user).
        go :- run, all(X, seen(X)), twice(inc, 0, Y), write(Y).
        %% m
        :- module(m, [run/0, twice/3]). :- dynamic count/1. :- table path/2.
        :- meta_predicate twice(2, ?, ?).
        twice(G, A, C) :- call(G, A, B), call(G, B, C).
        run :- maplist(inc, [1], A), maplist([X, Y]>>inc(X, Y), A, B), twice(inc, 0, C),
            setof(K, V^pair(K, V), D), phrase((word, word), [w, w]), assertz(count(1)),
            assertz((seen(Z) :- inc(1, Z))), seen(E), retract(count(F)),
            aggregate_all(count, path(a, _), H), catch(inc(6, I), _, true),
            writeq([B, C, D, E, F, H, I]).
        inc(X, Y) :- Y is X + 1.
        pair(b, 1). pair(a, 2). pair(a, 3). pair(b, 4). pair(b, 5). pair(b, 6). pair(b, 7).
        word --> [w]. path(X, Y) :- path(X, Z), path(Z, Y). path(a, b). path(b, a).""",
        "[[3],2,[a,b],2,1,2,7][user]wrong",
    ),
    "a module's tables and formats call its own predicates": (
        """:- use_module(m). hi :- write(wrong). less(_, _). go :- run.
        %% m
        :- module(m, [run/0]). :- table best(lattice(least/3)), first(po(less/2)).
        least(A, B, C) :- C is min(A, B). less(A, B) :- A < B. hi :- write(hi).
        best(3). best(1). first(3). first(1).
        run :- best(X), first(Y), T = "~w~*c~@~w", format(T, [X, 1, 0'-, hi, Y]).""",
        "1-hi1",
    ),
    "a meta-predicate learns its caller's module": (
        """:- use_module(m). go :- add(fact(1)), all(X, fact(X)), inside.
        %% m
        :- module(m, [add/1, inside/0]). :- meta_predicate add(:).
        add(M:C) :- write(M), assertz(M:C).
        inside :- G = (add(fact(2)), fact(X), write(X)), G.""",
        "user[1]m2",
    ),
    "two modules export one name": (
        """:- use_module(m1, [p/1 as first]), use_module(m2), use_module(m3, except([p/1])).
        go :- all(X, first(X)), all(X, p(X)), all(X, m1:p(X)), all(X, q(X)), t(inner).
        %% m1
        :- module(m1, [p/1]). p(1).
        %% m2
        :- module(m2, [p/1]). p(2).
        %% m3
        :- module(m3, [p/1, q/1]). :- use_module(m4). p(3). q(X) :- inner, p(X).
        %% m4
        :- module(m4, [inner/0]). inner.""",
        "[1][2][1][3]existence_error ",
    ),
    "a local definition overrides an import": (
        """:- use_module(m). size(big). go :- all(X, size(X)), all(X, own(X)).
        %% m
        :- module(m, [size/1, own/1]). size(small). own(X) :- size(X).""",
        "[big][small]",
    ),
    "a dynamic predicate is shared by its importers": (
        """:- use_module(a). :- use_module(db).
        go :- assertz(fact(2)), add(3), retract(fact(1)), all(X, fact(X)), all(X, db:fact(X)).
        %% a
        :- module(a, [add/1]). :- use_module(db). add(X) :- assertz(fact(X)).
        %% db
        :- module(db, [fact/1]). :- dynamic fact/1. fact(1).""",
        "[2,3][2,3]",
    ),
    "modules that import each other, and one that passes exports on": (
        """:- use_module(even). go :- t(even(s(s(0)))), t(odd(0)).
        %% even
        :- module(even, [even/1]). :- reexport(odd). even(0). even(s(N)) :- odd(N).
        %% odd
        :- module(odd, [odd/1]). :- use_module(even). odd(s(N)) :- even(N).""",
        "yes no ",
    ),
    "a module's operators are its own unless it exports them": (
        """:- op(200, xfy, mine). :- use_module(a). :- use_module(b, [q/1]).
        go :- p(X), q(Y), writeq([X, Y, passed(1, 2), shared(1, 2), unasked(1, 2)]).
        %% a
        :- module(a, [p/1, op(200, xfy, public_op)]). :- op(200, xfy, own).
        :- op(200, xfy, user:shared). :- reexport(c).
        p(1 own 2 public_op 3 mine 4 passed 5).
        %% b
        :- module(b, [q/1, op(200, xfy, unasked)]). q(own(1, 2) unasked 3).
        %% c
        :- module(c, [op(200, xfy, passed)]). :- \\+ current_op(_, _, own) -> write(unseen).""",
        "unseen[own(1,2 public_op 3 mine 4 passed 5),unasked(own(1,2),3),1 passed 2,1 shared 2,"
        "unasked(1,2)]",
    ),
    "a module has its own double_quotes": (
        """:- set_prolog_flag(double_quotes, codes). :- use_module(m).
        go :- p(X), q(Y), writeq([X, Y, "c"]).
        %% m
        :- module(m, [p/1, q/1]). p("a"). :- set_prolog_flag(double_quotes, atom). q("b").""",
        '["a",b,[99]]',
    ),
    "closures in a module mean its predicates, interpreted or compiled": (
        """:- use_module(m). own(_, user). nt --> [user]. only_users(_, users).
        go :- run(First), forall(between(1, 100, _), run(First)), writeq(First).
        %% m
        :- module(m, [run/1]). :- meta_predicate twice(2, ?, ?), whose(:, -).
        own(X, m(X)). succ_or_zero(_, mine). nt --> [m]. whose(M:_, M). chosen(own).
        twice(G, X, Z) :- call(G, X, Y), call(G, Y, Z).
        run([A, B, C, D, E, F, G, H, I, J]) :-
            maplist(own, [1], A), maplist(succ_or_zero, [1], B), maplist(only_users, [1], C),
            maplist([X, Y]>>(own(X, Z), own(Z, Y)), [1], D), maplist([_]>>own(2), [1], E),
            twice(own, 1, F), twice(whose, p, G), chosen(P), maplist(P, [1], H),
            ( assertz(late(1, 2)), maplist(late, [1], I) -> true ), phrase(nt, J).""",
        "[[m(1)],[mine],[users],[m(m(1))],[m(2)],m(m(1)),m,[m(1)],[2],[m]]",
    ),
    "a module asserts its own version of a library predicate": (
        """:- use_module(m). go :- run(Own), sum_list([1], Sum), writeq(Own-Sum).
        %% m
        :- module(m, [run/1]).
        learn :- assertz(sum_list(_, mine)), asserta((max_list(_, R) :- R = too)).
        run(A-B) :- learn, maplist(sum_list, [[1]], A), max_list([1], B).""",
        "[mine]-too-1",
    ),
    "test units keep their helpers": (
        """:- begin_tests(u). helper(1). test(a, X == 1) :- helper(X).
        test(b, [setup(helper(Y))]) :- Y == 1. :- end_tests(u). helper(2).
        go :- t(run_tests), all(X, helper(X)).""",
        "yes [2]",
    ),
    "a missing file can be caught": ("go :- t(consult(absent)).", "existence_error "),
}


def written(folder, text):
    main, *others = re.split(r"\n *%% (\w+)\n", text)
    for name, content in zip(["main", *others[::2]], [TRY + main, *others[1::2]], strict=True):
        (folder / f"{name}.pl").write_text(content + "\n", encoding="utf-8")
    return folder / "main.pl"


@pytest.mark.parametrize(("text", "output"), PROGRAMS.values(), ids=PROGRAMS)
def test_fraclog_prints_it(text, output, tmp_path, capsys):
    kb = program_in(written(tmp_path, text)).kb
    assert kb.holds("go")
    assert capsys.readouterr().out == output
    assert kb.check()


@needs_swipl
@pytest.mark.parametrize(("text", "output"), PROGRAMS.values(), ids=PROGRAMS)
def test_swipl_prints_it(text, output, tmp_path):
    command = ["swipl", "-q", "-g", "go", "-t", "halt", written(tmp_path, text)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.stdout == output
