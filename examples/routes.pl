% Finding a way between towns. The roads form loops, which tabling makes harmless.
% Distances are in miles, and rough.
%
%   ?- reachable(penrith, Town).
%   ?- distance(workington, durham, Miles).
%   ?- shortest_route(workington, durham, Towns, Miles).

road(carlisle, newcastle, 58).
road(carlisle, penrith, 23).
road(carlisle, workington, 33).
road(darlington, durham, 21).
road(darlington, penrith, 62).
road(durham, newcastle, 18).
road(penrith, workington, 39).
road(douglas, ramsey, 15).

link(From, To, Miles) :- road(From, To, Miles).
link(From, To, Miles) :- road(To, From, Miles).

:- table reachable/2.
reachable(From, To) :- reachable(From, Via), link(Via, To, _).
reachable(From, To) :- link(From, To, _).

% The table keeps only the least distance for each pair of towns.
:- table distance(_, _, min).
distance(From, To, Miles) :- link(From, To, Miles).
distance(From, To, Miles) :-
    distance(From, Via, SoFar),
    link(Via, To, Last),
    Miles is SoFar + Last.

% Without a table, a search must remember where it has been.
route(From, To, Towns, Miles) :- walk(From, To, [From], Towns, Miles).

walk(To, To, _, [To], 0).
walk(From, To, Visited, [From|Towns], Miles) :-
    link(From, Next, First),
    \+ memberchk(Next, Visited),
    walk(Next, To, [Next|Visited], Towns, Rest),
    Miles is First + Rest.

shortest_route(From, To, Towns, Miles) :-
    aggregate_all(min(M, T), route(From, To, T, M), min(Miles, Towns)).
