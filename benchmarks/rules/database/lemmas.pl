% Fibonacci numbers, each asserted as a rule with a cut, ahead of the rule that found it.
:- dynamic fibonacci/2.

start :-
    retractall(fibonacci(_, _)),
    assertz((fibonacci(0, 0) :- !)),
    assertz((fibonacci(1, 1) :- !)),
    assertz((fibonacci(N, F) :-
        N1 is N - 1, N2 is N - 2, fibonacci(N1, F1), fibonacci(N2, F2),
        F is F1 + F2, asserta((fibonacci(N, F) :- !)))).

answer(F) :- start, fibonacci(100, F).
