% Takeuchi's function: integer arithmetic, and clauses that only their guards tell apart.
takeuchi(X, Y, Z, Z) :- X =< Y.
takeuchi(X, Y, Z, Value) :-
    X > Y,
    LessX is X - 1, takeuchi(LessX, Y, Z, First),
    LessY is Y - 1, takeuchi(LessY, Z, X, Second),
    LessZ is Z - 1, takeuchi(LessZ, X, Y, Third),
    takeuchi(First, Second, Third, Value).

answer(Value) :- takeuchi(15, 10, 5, Value).
