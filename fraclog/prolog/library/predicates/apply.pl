% Applying a goal to each item of a list.

%! maplist(:Goal, ?As): call(Goal, A) holds for each item.
maplist(Goal, As) :- map_over(As, Goal).

map_over([], _).
map_over([A|As], Goal) :- call(Goal, A), map_over(As, Goal).

%! maplist(:Goal, ?As, ?Bs): call(Goal, A, B) holds for the items at each place.
maplist(Goal, As, Bs) :- map_over(As, Bs, Goal).

map_over([], [], _).
map_over([A|As], [B|Bs], Goal) :- call(Goal, A, B), map_over(As, Bs, Goal).

%! maplist(:Goal, ?As, ?Bs, ?Cs): call(Goal, A, B, C) holds for the items at each place.
maplist(Goal, As, Bs, Cs) :- map_over(As, Bs, Cs, Goal).

map_over([], [], [], _).
map_over([A|As], [B|Bs], [C|Cs], Goal) :- call(Goal, A, B, C), map_over(As, Bs, Cs, Goal).

%! maplist(:Goal, ?As, ?Bs, ?Cs, ?Ds): call(Goal, A, B, C, D) holds for the items at each place.
maplist(Goal, As, Bs, Cs, Ds) :- map_over(As, Bs, Cs, Ds, Goal).

map_over([], [], [], [], _).
map_over([A|As], [B|Bs], [C|Cs], [D|Ds], Goal) :-
    call(Goal, A, B, C, D), map_over(As, Bs, Cs, Ds, Goal).

%! foldl(:Goal, ?As, ?Start, ?End): threads a value through call(Goal, A, Before, After).
foldl(Goal, As, Start, End) :- fold_over(As, Goal, Start, End).

fold_over([], _, End, End).
fold_over([A|As], Goal, Start, End) :- call(Goal, A, Start, Next), fold_over(As, Goal, Next, End).

%! foldl(:Goal, ?As, ?Bs, ?Start, ?End): as foldl/4, over two lists.
foldl(Goal, As, Bs, Start, End) :- fold_over(As, Bs, Goal, Start, End).

fold_over([], [], _, End, End).
fold_over([A|As], [B|Bs], Goal, Start, End) :-
    call(Goal, A, B, Start, Next), fold_over(As, Bs, Goal, Next, End).

%! foldl(:Goal, ?As, ?Bs, ?Cs, ?Start, ?End): as foldl/4, over three lists.
foldl(Goal, As, Bs, Cs, Start, End) :- fold_over(As, Bs, Cs, Goal, Start, End).

fold_over([], [], [], _, End, End).
fold_over([A|As], [B|Bs], [C|Cs], Goal, Start, End) :-
    call(Goal, A, B, C, Start, Next), fold_over(As, Bs, Cs, Goal, Next, End).

%! scanl(:Goal, ?As, ?Start, ?Values): as foldl/4, but lists every value on the way.
scanl(Goal, As, Start, [Start|Rest]) :- scan_over(As, Goal, Start, Rest).

scan_over([], _, _, []).
scan_over([A|As], Goal, Start, [Next|Rest]) :-
    call(Goal, A, Start, Next), scan_over(As, Goal, Next, Rest).

%! include(:Test, +List, -In): In has the items that pass Test.
%! exclude(:Test, +List, -Out): Out has the items that fail Test.
%! partition(:Test, +List, -In, -Out): In has the items that pass Test, and Out the others.
include(Test, List, In) :- split_by(List, Test, In, _).
exclude(Test, List, Out) :- split_by(List, Test, _, Out).
partition(Test, List, In, Out) :- split_by(List, Test, In, Out).

split_by([], _, [], []).
split_by([X|Xs], Test, In, Out) :-
    ( call(Test, X) -> In = [X|Ins], Out = Outs ; In = Ins, Out = [X|Outs] ),
    split_by(Xs, Test, Ins, Outs).

%! partition(:Order, +List, -Less, -Equal, -Greater): splits by call(Order, X, Sign): <, = or >.
partition(Order, List, Less, Equal, Greater) :- split_by(List, Order, Less, Equal, Greater).

split_by([], _, [], [], []).
split_by([X|Xs], Order, Less, Equal, Greater) :-
    call(Order, X, Sign),
    (   Sign == (<) -> Less = [X|Rest], split_by(Xs, Order, Rest, Equal, Greater)
    ;   Sign == (=) -> Equal = [X|Rest], split_by(Xs, Order, Less, Rest, Greater)
    ;   must_be(oneof([<, =, >]), Sign), Greater = [X|Rest], split_by(Xs, Order, Less, Equal, Rest)
    ).

%! convlist(:Goal, +As, -Bs): as maplist/3, but leaves out the items for which Goal fails.
convlist(Goal, As, Bs) :- convert_over(As, Bs, Goal).

convert_over([], [], _).
convert_over([A|As], Converted, Goal) :-
    ( call(Goal, A, B) -> Converted = [B|Bs] ; Converted = Bs ),
    convert_over(As, Bs, Goal).
