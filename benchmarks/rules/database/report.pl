% Counts and sets over a table that is too large to be compiled. The store answers them in bulk.
term_expansion(flights, Flights) :-
    findall(flight(From, To, Fare),
            ( between(1, 3000, N), From is N mod 700, To is N * N mod 701, Fare is N * 37 mod 400 ),
            Flights).
flights.

cheap_trip(From, To) :- flight(From, Via, First), flight(Via, To, Second), First + Second < 200.

answer(Count-Hubs) :-
    aggregate_all(count, cheap_trip(_, _), Count),
    setof(Hub, To^Out^Back^(flight(Hub, To, Out), flight(To, Hub, Back)), Hubs).
