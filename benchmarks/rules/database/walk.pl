% Nothing but look-ups, one after another, in a table that is too large to be compiled.
:- dynamic next/2.
:- forall(between(1, 3000, From), (To is From * 17 mod 3001, assertz(next(From, To)))).

walk(0, At, At) :- !.
walk(Steps, At, End) :- next(At, To), Left is Steps - 1, walk(Left, To, End).

answer(End) :- walk(500, 1, End).
