% The plain meta-interpreter, which reads naive reverse with clause/2.
:- dynamic join/3, backwards/2.

join([], Ys, Ys).
join([X|Xs], Ys, [X|Zs]) :- join(Xs, Ys, Zs).

backwards([], []).
backwards([X|Xs], Zs) :- backwards(Xs, Ys), join(Ys, [X], Zs).

prove(true) :- !.
prove((First, Second)) :- !, prove(First), prove(Second).
prove(Head) :- clause(Head, Body), prove(Body).

answer(Reversed) :- numlist(1, 20, Numbers), prove(backwards(Numbers, Reversed)).
