% Applying a goal to each item of a list.

%! maplist/2
maplist(Goal, As) :- map_over(As, Goal).

map_over([], _).
map_over([A|As], Goal) :- call(Goal, A), map_over(As, Goal).

%! maplist/3
maplist(Goal, As, Bs) :- map_over(As, Bs, Goal).

map_over([], [], _).
map_over([A|As], [B|Bs], Goal) :- call(Goal, A, B), map_over(As, Bs, Goal).

%! maplist/4
maplist(Goal, As, Bs, Cs) :- map_over(As, Bs, Cs, Goal).

map_over([], [], [], _).
map_over([A|As], [B|Bs], [C|Cs], Goal) :- call(Goal, A, B, C), map_over(As, Bs, Cs, Goal).

%! maplist/5
maplist(Goal, As, Bs, Cs, Ds) :- map_over(As, Bs, Cs, Ds, Goal).

map_over([], [], [], [], _).
map_over([A|As], [B|Bs], [C|Cs], [D|Ds], Goal) :-
    call(Goal, A, B, C, D), map_over(As, Bs, Cs, Ds, Goal).

%! foldl/4
foldl(Goal, As, Start, End) :- fold_over(As, Goal, Start, End).

fold_over([], _, End, End).
fold_over([A|As], Goal, Start, End) :- call(Goal, A, Start, Next), fold_over(As, Goal, Next, End).

%! foldl/5
foldl(Goal, As, Bs, Start, End) :- fold_over(As, Bs, Goal, Start, End).

fold_over([], [], _, End, End).
fold_over([A|As], [B|Bs], Goal, Start, End) :-
    call(Goal, A, B, Start, Next), fold_over(As, Bs, Goal, Next, End).

%! foldl/6
foldl(Goal, As, Bs, Cs, Start, End) :- fold_over(As, Bs, Cs, Goal, Start, End).

fold_over([], [], [], _, End, End).
fold_over([A|As], [B|Bs], [C|Cs], Goal, Start, End) :-
    call(Goal, A, B, C, Start, Next), fold_over(As, Bs, Cs, Goal, Next, End).

%! scanl/4
scanl(Goal, As, Start, [Start|Rest]) :- scan_over(As, Goal, Start, Rest).

scan_over([], _, _, []).
scan_over([A|As], Goal, Start, [Next|Rest]) :-
    call(Goal, A, Start, Next), scan_over(As, Goal, Next, Rest).

%! include/3, exclude/3, partition/4
include(Test, List, In) :- split_by(List, Test, In, _).
exclude(Test, List, Out) :- split_by(List, Test, _, Out).
partition(Test, List, In, Out) :- split_by(List, Test, In, Out).

split_by([], _, [], []).
split_by([X|Xs], Test, In, Out) :-
    ( call(Test, X) -> In = [X|Ins], Out = Outs ; In = Ins, Out = [X|Outs] ),
    split_by(Xs, Test, Ins, Outs).

%! partition/5
partition(Order, List, Less, Equal, Greater) :- split_by(List, Order, Less, Equal, Greater).

split_by([], _, [], [], []).
split_by([X|Xs], Order, Less, Equal, Greater) :-
    call(Order, X, Sign),
    (   Sign == (<) -> Less = [X|Rest], split_by(Xs, Order, Rest, Equal, Greater)
    ;   Sign == (=) -> Equal = [X|Rest], split_by(Xs, Order, Less, Rest, Greater)
    ;   must_be(oneof([<, =, >]), Sign), Greater = [X|Rest], split_by(Xs, Order, Less, Equal, Rest)
    ).

%! convlist/3
convlist(Goal, As, Bs) :- convert_over(As, Bs, Goal).

convert_over([], [], _).
convert_over([A|As], Converted, Goal) :-
    ( call(Goal, A, B) -> Converted = [B|Bs] ; Converted = Bs ),
    convert_over(As, Bs, Goal).
