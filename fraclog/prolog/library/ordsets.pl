% Sets as sorted lists without duplicates.

%! is_ordset/1, ord_empty/1
is_ordset(Set) :- is_list(Set), sort(Set, Sorted), Set == Sorted.
ord_empty([]).

%! ord_memberchk/2
ord_memberchk(X, [Y|Ys]) :- ( X == Y -> true ; X @> Y, ord_memberchk(X, Ys) ).

%! ord_union/2, ord_union/3, ord_add_element/3, ord_insert/3
ord_union(Sets, Union) :- append(Sets, All), sort(All, Union).
ord_union(Xs, Ys, Union) :- append(Xs, Ys, All), sort(All, Union).
ord_insert(Set, X, More) :- ord_add_element(Set, X, More).

ord_add_element([], X, [X]).
ord_add_element([Y|Ys], X, More) :-
    (   X @> Y -> More = [Y|Rest], ord_add_element(Ys, X, Rest)
    ;   X == Y -> More = [Y|Ys]
    ;   More = [X, Y|Ys]
    ).

%! ord_subtract/3, ord_intersection/3, ord_symdiff/3, ord_del_element/3, ord_subset/2, ord_disjoint/2, ord_intersect/2
ord_subtract(Xs, Ys, Only) :- ord_split(Xs, Ys, Only, _).
ord_intersection(Xs, Ys, Both) :- ord_split(Xs, Ys, _, Both).
ord_symdiff(Xs, Ys, Either) :-
    ord_subtract(Xs, Ys, Left), ord_subtract(Ys, Xs, Right), ord_union(Left, Right, Either).
ord_del_element(Set, X, Fewer) :- ord_split(Set, [X], Fewer, _).
ord_subset(Xs, Ys) :- ord_split(Xs, Ys, [], _).
ord_disjoint(Xs, Ys) :- ord_split(Xs, Ys, _, []).
ord_intersect(Xs, Ys) :- \+ ord_disjoint(Xs, Ys).

ord_split([], _, [], []).
ord_split([X|Xs], Set, Only, Both) :-
    (   Set = [Y|Ys]
    ->  (   X == Y -> Both = [X|Rest], ord_split(Xs, Ys, Only, Rest)
        ;   X @< Y -> Only = [X|Rest], ord_split(Xs, Set, Rest, Both)
        ;   ord_split([X|Xs], Ys, Only, Both)
        )
    ;   Only = [X|Xs], Both = []
    ).

%! ord_union/4, ord_intersection/2, ord_selectchk/3, ord_seteq/2
ord_union(Xs, Ys, Union, New) :- ord_union(Xs, Ys, Union), ord_subtract(Ys, Xs, New).
ord_intersection([], []).
ord_intersection([Set|Sets], Common) :- foldl(system:ord_intersection, Sets, Set, Common).
ord_selectchk(X, Set, Others) :- ord_memberchk(X, Set), ord_del_element(Set, X, Others).
ord_seteq(Xs, Ys) :- Xs == Ys.
