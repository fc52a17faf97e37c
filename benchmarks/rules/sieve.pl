% The sieve of Eratosthenes in the database. Each assert packs a clause into discs.
:- dynamic struck/1.

strike(Multiple, _, Limit) :- Multiple > Limit, !.
strike(Multiple, Prime, Limit) :-
    ( struck(Multiple) -> true ; assertz(struck(Multiple)) ),
    Next is Multiple + Prime, strike(Next, Prime, Limit).

prime(Limit, Prime) :- between(2, Limit, Prime), \+ struck(Prime), Square is Prime * Prime, strike(Square, Prime, Limit).

answer(Count) :- retractall(struck(_)), aggregate_all(count, prime(2000, _), Count).
