% The zebra puzzle: five houses in a row, and fourteen clues to who lives where.
%
%   ?- owns(Who, zebra).
%   ?- drinks(Who, water).

% house(Colour, Nation, Pet, Drink, Smoke)
street(Houses) :-
    Houses = [house(_, norwegian, _, _, _), _, house(_, _, _, milk, _), _, _],
    beside(house(_, norwegian, _, _, _), house(blue, _, _, _, _), Houses),
    nextto(house(ivory, _, _, _, _), house(green, _, _, _, _), Houses),
    member(house(green, _, _, coffee, _), Houses),
    member(house(red, english, _, _, _), Houses),
    member(house(yellow, _, _, _, kools), Houses),
    beside(house(_, _, _, _, kools), house(_, _, horse, _, _), Houses),
    member(house(_, ukrainian, _, tea, _), Houses),
    member(house(_, _, _, orange_juice, lucky_strike), Houses),
    member(house(_, japanese, _, _, parliament), Houses),
    member(house(_, spanish, dog, _, _), Houses),
    member(house(_, _, snails, _, old_gold), Houses),
    beside(house(_, _, _, _, chesterfield), house(_, _, fox, _, _), Houses),
    member(house(_, _, zebra, _, _), Houses),
    member(house(_, _, _, water, _), Houses).

beside(A, B, Houses) :- nextto(A, B, Houses) ; nextto(B, A, Houses).

owns(Nation, Pet) :- street(Houses), member(house(_, Nation, Pet, _, _), Houses).
drinks(Nation, Drink) :- street(Houses), member(house(_, Nation, _, Drink, _), Houses).
