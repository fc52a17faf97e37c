% The source of version1.npz: every kind of symbol and declaration that format 1 has.
:- op(700, xfx, likes).
:- dynamic unused/1.
:- table reach/2.

edge(a, b).
edge(b, c).
edge(c, a).
edge(a, b).
reach(X, Y) :- edge(X, Y).
reach(X, Z) :- reach(X, Y), edge(Y, Z).
'Zoë' likes "tea".
sample([1, 2.5, -0.0, 1000000000000000000000000000000, [], f('[]')]).
first([X|_], X).
wide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12).
flag.
