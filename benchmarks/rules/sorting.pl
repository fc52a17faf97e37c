% Quicksort with cuts, and merge sort with if-then-else.
scattered(0, _, []) :- !.
scattered(Count, Seed, [Item|Items]) :-
    Next is (Seed * 1103 + 12345) mod 65536, Item is Next // 64,
    Fewer is Count - 1, scattered(Fewer, Next, Items).

split([], _, [], []).
split([Item|Items], Pivot, [Item|Low], High) :- Item < Pivot, !, split(Items, Pivot, Low, High).
split([Item|Items], Pivot, Low, [Item|High]) :- split(Items, Pivot, Low, High).

quick([], Rest, Rest).
quick([Pivot|Items], Sorted, Rest) :-
    split(Items, Pivot, Low, High), quick(Low, Sorted, [Pivot|Middle]), quick(High, Middle, Rest).

dealt([], [], []).
dealt([Item|Items], [Item|Odd], Even) :- dealt(Items, Even, Odd).

merged([], Items, Items) :- !.
merged(Items, [], Items) :- !.
merged([X|Xs], [Y|Ys], Merged) :-
    (   X =< Y
    ->  Merged = [X|Rest], merged(Xs, [Y|Ys], Rest)
    ;   Merged = [Y|Rest], merged([X|Xs], Ys, Rest)
    ).

by_merging([], []).
by_merging([Item], [Item]).
by_merging([X, Y|Items], Sorted) :-
    dealt([X, Y|Items], Odd, Even), by_merging(Odd, Left), by_merging(Even, Right), merged(Left, Right, Sorted).

answer(Sorted) :- scattered(200, 1, Items), quick(Items, Sorted, []), by_merging(Items, Again), Sorted == Again.
