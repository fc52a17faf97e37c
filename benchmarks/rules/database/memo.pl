% Fibonacci numbers, each asserted once it is known.
:- dynamic known/2.

fibonacci(N, N) :- N < 2, !.
fibonacci(N, F) :- known(N, F), !.
fibonacci(N, F) :-
    N1 is N - 1, N2 is N - 2, fibonacci(N1, F1), fibonacci(N2, F2),
    F is F1 + F2, assertz(known(N, F)).

answer(F) :- retractall(known(_, _)), fibonacci(200, F).
