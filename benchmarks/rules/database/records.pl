% A queue in the recorded database.

drain(SoFar, Sum) :-
    recorded(queue, item(N), Reference), !,
    erase(Reference), Next is SoFar + N, drain(Next, Sum).
drain(Sum, Sum).

answer(Sum) :- forall(between(1, 200, N), recordz(queue, item(N))), drain(0, Sum).
