% A puzzle of five houses: unification of partly known terms, and backtracking.
among(House, [House|_]).
among(House, [_|Houses]) :- among(House, Houses).

left_of(Left, Right, [Left, Right|_]).
left_of(Left, Right, [_|Houses]) :- left_of(Left, Right, Houses).

beside(One, Other, Houses) :- left_of(One, Other, Houses).
beside(One, Other, Houses) :- left_of(Other, One, Houses).

% house(Door, Trade, Pet, Drink, Game)
answer(Trade) :-
    Street = [_, _, _, _, _],
    among(house(red, baker, _, _, _), Street),
    among(house(_, smith, dog, _, _), Street),
    among(house(green, _, _, coffee, _), Street),
    among(house(_, tailor, _, tea, _), Street),
    left_of(house(white, _, _, _, _), house(green, _, _, _, _), Street),
    among(house(_, _, snail, _, chess), Street),
    among(house(yellow, _, _, _, darts), Street),
    Street = [_, _, house(_, _, _, milk, _), _, _],
    Street = [house(_, miller, _, _, _)|_],
    beside(house(_, _, _, _, go), house(_, _, fox, _, _), Street),
    beside(house(_, _, _, _, darts), house(_, _, horse, _, _), Street),
    among(house(_, _, _, juice, whist), Street),
    among(house(_, cooper, _, _, bowls), Street),
    beside(house(_, miller, _, _, _), house(blue, _, _, _, _), Street),
    among(house(_, Trade, owl, _, _), Street).
