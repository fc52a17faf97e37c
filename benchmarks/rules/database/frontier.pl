% Breadth-first search of the water jugs, with whole paths in an asserted queue.
:- dynamic seen/1, queued/2.

move(jugs(_, B), jugs(7, B)).
move(jugs(A, _), jugs(A, 11)).
move(jugs(_, B), jugs(0, B)).
move(jugs(A, _), jugs(A, 0)).
move(jugs(A, B), jugs(C, D)) :- Poured is min(A, 11 - B), C is A - Poured, D is B + Poured.
move(jugs(A, B), jugs(C, D)) :- Poured is min(B, 7 - A), C is A + Poured, D is B - Poured.

search(Path) :-
    once(retract(queued(State, Before))),
    (   State = jugs(_, 9)
    ->  Path = Before
    ;   forall((move(State, Next), \+ seen(Next)), visit(Next, Before)),
        search(Path)
    ).

visit(State, Before) :- assertz(seen(State)), assertz(queued(State, [State|Before])).

answer(Path) :-
    retractall(seen(_)), retractall(queued(_, _)),
    visit(jugs(0, 0), []), search(Path).
