% Tabling: least costs round a ring of roads, and a recurrence.
:- table cost(_, min), ways/2.

road(From, To, 1) :- To is (From + 1) mod 200.
road(From, To, 3) :- To is (From * 7 + 2) mod 200.

cost(0, 0).
cost(To, Cost) :- cost(From, Before), road(From, To, Length), Cost is Before + Length.

ways(0, 1).
ways(1, 1).
ways(Steps, Ways) :-
    Steps > 1, One is Steps - 1, Two is Steps - 2, ways(One, Some), ways(Two, Others), Ways is Some + Others.

answer(Worst-Ways) :- abolish_all_tables, aggregate_all(max(Cost), cost(_, Cost), Worst), ways(200, Ways).
