% Sets as sorted lists without duplicates.

%! is_ordset(?Term): Term is a sorted list without duplicates.
%! ord_empty(?Set): Set is [].
is_ordset(Set) :- is_list(Set), sort(Set, Sorted), Set == Sorted.
ord_empty([]).

%! ord_memberchk(+X, +Set): X is in the ordered Set.
ord_memberchk(X, [Y|Ys]) :- ( X @> Y -> ord_memberchk(X, Ys) ; X == Y ).

%! ord_union(+Sets, -Union): Union has what is in any of the ordered Sets.
%! ord_union(+Xs, +Ys, -Union): Union has what is in either ordered set.
%! ord_add_element(+Set, +X, -More): More is the ordered Set with X.
%! ord_insert(+Set, +X, -More): an older name for ord_add_element/3.
ord_union(Sets, Union) :- must_be(list(list), Sets), append(Sets, All), sort(All, Union).

ord_union(Xs, Ys, Union) :-
    (   Xs == [] -> Union = Ys
    ;   Ys == [] -> Union = Xs
    ;   nonvar(Xs), Xs = [X|MoreXs], nonvar(Ys), Ys = [Y|MoreYs]
    ->  compare(Order, X, Y),
        (   Order == (<) -> Union = [X|Rest], ord_union(MoreXs, Ys, Rest)
        ;   Order == (>) -> Union = [Y|Rest], ord_union(Xs, MoreYs, Rest)
        ;   Union = [X|Rest], ord_union(MoreXs, MoreYs, Rest)
        )
    ;   existence_error(matching_rule, ordsets:ord_union(Xs, Ys, Union))
    ).

ord_insert(Set, X, More) :- ord_add_element(Set, X, More).

ord_add_element([], X, [X]).
ord_add_element([Y|Ys], X, More) :-
    (   X @> Y -> More = [Y|Rest], ord_add_element(Ys, X, Rest)
    ;   X == Y -> More = [Y|Ys]
    ;   More = [X, Y|Ys]
    ).

%! ord_subtract(+Xs, +Ys, -Only): Only has what is in the ordered set Xs but not in Ys.
%! ord_intersection(+Xs, +Ys, -Both): Both has what is in both ordered sets.
%! ord_symdiff(+Xs, +Ys, -Either): Either has what is in just one of the ordered sets.
%! ord_del_element(+Set, +X, -Fewer): Fewer is the ordered Set without X.
%! ord_subset(+Xs, +Ys): all of the ordered set Xs is in Ys.
%! ord_disjoint(+Xs, +Ys): the ordered sets share nothing.
%! ord_intersect(+Xs, +Ys): the ordered sets share something.
ord_subtract(Xs, Ys, Only) :-
    (   Ys == [] -> Only = Xs
    ;   nonvar(Xs), ( Xs == [] ; Xs = [_|_] ) -> ord_split(Xs, Ys, Only, _)
    ;   existence_error(matching_rule, ordsets:ord_subtract(Xs, Ys, Only))
    ).
ord_intersection(Xs, Ys, Both) :- ord_split(Xs, Ys, _, Both).
ord_symdiff(Xs, Ys, Either) :-
    ord_subtract(Xs, Ys, Left), ord_subtract(Ys, Xs, Right), ord_union(Left, Right, Either).
ord_del_element(Set, X, Fewer) :- ord_split(Set, [X], Fewer, _).
ord_subset(Xs, Ys) :- ord_split(Xs, Ys, [], _).
ord_disjoint(Xs, Ys) :- ord_split(Xs, Ys, _, []).
ord_intersect(Xs, Ys) :- ord_split(Xs, Ys, _, [_|_]).

ord_split([], _, [], []).
ord_split([X|Xs], Set, Only, Both) :-
    (   var(Set) -> instantiation_error(Set)
    ;   Set = [Y|Ys]
    ->  compare(Order, X, Y),
        (   Order == (=) -> Both = [X|Rest], ord_split(Xs, Ys, Only, Rest)
        ;   Order == (<) -> Only = [X|Rest], ord_split(Xs, Set, Rest, Both)
        ;   ord_split([X|Xs], Ys, Only, Both)
        )
    ;   Set == [], Only = [X|Xs], Both = []
    ).

%! ord_union(+Xs, +Ys, -Union, -New): as ord_union/3, and New is what Ys added.
%! ord_intersection(+Sets, -Common): Common has what is in all of the ordered Sets.
%! ord_intersection(+Xs, +Ys, -Both, -Others): as ord_intersection/3, and Others is the rest of Ys.
%! ord_selectchk(+X, +Set, -Others): X is in the ordered Set, and Others is the rest.
%! ord_seteq(+Xs, +Ys): the ordered sets are the same.
ord_union(Xs, Ys, Union, New) :- ord_union(Xs, Ys, Union), ord_subtract(Ys, Xs, New).
ord_intersection(Sets, Common) :-
    must_be(list(list), Sets), Sets = [First|Others],
    foldl(system:ord_intersection, Others, First, Common).
ord_intersection(Xs, Ys, Both, Others) :-
    ord_intersection(Xs, Ys, Both), ord_subtract(Ys, Xs, Others).
ord_selectchk(X, Set, Others) :-
    must_be(nonvar, Set), Set = [Y|Ys],
    ( X == Y -> Others = Ys ; X @> Y, Others = [Y|Rest], ord_selectchk(X, Ys, Rest) ).
ord_seteq(Xs, Ys) :- Xs == Ys.
