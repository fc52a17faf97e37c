% Naive reverse of 30 items: nothing but calls and list cells.
joined([], Back, Back).
joined([Item|Front], Back, [Item|Both]) :- joined(Front, Back, Both).

reversed([], []).
reversed([Item|Items], Reversed) :- reversed(Items, Front), joined(Front, [Item], Reversed).

answer(Reversed) :- numlist(1, 30, Items), reversed(Items, Reversed).
