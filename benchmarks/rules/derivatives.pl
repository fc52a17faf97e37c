% Symbolic differentiation: a switch on the functor, and large terms built.
slope(F + G, X, DF + DG) :- !, slope(F, X, DF), slope(G, X, DG).
slope(F - G, X, DF - DG) :- !, slope(F, X, DF), slope(G, X, DG).
slope(F * G, X, DF * G + F * DG) :- !, slope(F, X, DF), slope(G, X, DG).
slope(F / G, X, (DF * G - F * DG) / G ^ 2) :- !, slope(F, X, DF), slope(G, X, DG).
slope(F ^ N, X, N * F ^ Less * DF) :- integer(N), !, Less is N - 1, slope(F, X, DF).
slope(sin(F), X, cos(F) * DF) :- !, slope(F, X, DF).
slope(cos(F), X, -sin(F) * DF) :- !, slope(F, X, DF).
slope(-F, X, -DF) :- !, slope(F, X, DF).
slope(log(F), X, DF / F) :- !, slope(F, X, DF).
slope(X, X, 1) :- !.
slope(_, _, 0).

answer(Third) :-
    slope(log(x ^ 3 + 1) * sin(x) / (x - a), x, First), slope(First, x, Second), slope(Second, x, Third).
