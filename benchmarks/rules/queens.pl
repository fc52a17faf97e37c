% All the ways to place seven queens: generate and test.
taken(Row, [Row|Rows], Rows).
taken(Row, [Other|Rows], [Other|Left]) :- taken(Row, Rows, Left).

unattacked([], _, _).
unattacked([Other|Queens], Row, Distance) :-
    Row =\= Other + Distance, Row =\= Other - Distance,
    Further is Distance + 1,
    unattacked(Queens, Row, Further).

placed([], Queens, Queens).
placed(Rows, Placed, Queens) :-
    taken(Row, Rows, Left), unattacked(Placed, Row, 1), placed(Left, [Row|Placed], Queens).

answer(Count) :- numlist(1, 7, Rows), findall(Queens, placed(Rows, [], Queens), All), length(All, Count).
