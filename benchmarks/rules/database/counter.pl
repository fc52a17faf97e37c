% One fact, retracted and asserted again and again.
:- dynamic count/1.

bump :- retract(count(Old)), New is Old + 1, assertz(count(New)).

answer(Count) :-
    retractall(count(_)), assertz(count(0)),
    forall(between(1, 500, _), bump),
    count(Count).
