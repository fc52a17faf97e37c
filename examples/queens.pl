% N queens on an N by N board, none attacking another. An answer lists each row's column.
%
%   ?- queens(8, Columns), board(Columns).
%   ?- aggregate_all(count, queens(8, _), Count).

queens(N, Columns) :-
    numlist(1, N, Free),
    place(Free, [], Columns).

place([], Columns, Columns).
place(Free, Placed, Columns) :-
    select(Column, Free, Others),
    safe(Placed, Column, 1),
    place(Others, [Column|Placed], Columns).

safe([], _, _).
safe([Other|Placed], Column, Distance) :-
    abs(Other - Column) =\= Distance,
    Further is Distance + 1,
    safe(Placed, Column, Further).

board(Columns) :-
    length(Columns, N),
    forall(member(Queen, Columns), row(N, Queen)).

row(N, Queen) :-
    forall(between(1, N, Column), ( Column =:= Queen -> write(' Q') ; write(' .') )),
    nl.
