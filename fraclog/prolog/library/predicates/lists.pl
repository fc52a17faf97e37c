% Lists. A helper takes its list first, so that the last answer leaves no choice point.
% Where SWI-Prolog will not guess at a list that is unbound or faulty, it raises
% existence_error(matching_rule, Goal), and so do these.

%! append(?Front, ?Back, ?List): List is Front followed by Back.
append([], List, List).
append([X|Front], Back, [X|List]) :- append(Front, Back, List).

%! append(+Lists, ?List): List is all the Lists, end to end.
append(Lists, List) :- must_be(list, Lists), append_all(Lists, List).

append_all([], []).
append_all([First|Lists], List) :- append(First, Rest, List), append_all(Lists, Rest).

%! prefix(?Front, ?List): List starts with Front.
prefix(Front, List) :- append(Front, _, List).

%! member(?X, ?List): X is an item of List.
member(X, [First|Rest]) :- member_after(Rest, First, X).

member_after(_, X, X).
member_after([Next|Rest], _, X) :- member_after(Rest, Next, X).

%! select(?X, ?List, ?Others): Others is List without one X.
%! selectchk(?X, ?List, ?Others): Others is List without its first X.
select(X, [First|Rest], Others) :- select_after(Rest, First, X, Others).

select_after(Rest, X, X, Rest).
select_after([Next|Rest], First, X, [First|Others]) :- select_after(Rest, Next, X, Others).

selectchk(X, List, Others) :- select(X, List, Found), !, Others = Found.

%! select(?X, ?Xs, ?Y, ?Ys): Ys is Xs with Y in place of one X.
%! selectchk(?X, ?Xs, ?Y, ?Ys): Ys is Xs with Y in place of its first X.
select(X, [X|Rest], Y, [Y|Rest]).
select(X, [First|Xs], Y, [First|Ys]) :- select(X, Xs, Y, Ys).

selectchk(X, Xs, Y, Ys) :- select(X, Xs, Y, Ys), !.

%! nextto(?X, ?Y, ?List): Y comes straight after X in List.
nextto(X, Y, [X, Y|_]).
nextto(X, Y, [_|Rest]) :- nextto(X, Y, Rest).

%! delete(+List, ?X, -Kept): Kept is List without the items that would unify with X.
delete([], _, []).
delete([X|Xs], Unwanted, Kept) :-
    ( X \= Unwanted -> Kept = [X|Rest] ; Kept = Rest ),
    delete(Xs, Unwanted, Rest).

%! nth0(?Index, ?List, ?X): X is the item at Index, counting from 0.
%! nth1(?Index, ?List, ?X): X is the item at Index, counting from 1.
nth0(Index, List, X) :- nth_from(0, Index, List, X).
nth1(Index, List, X) :- nth_from(1, Index, List, X).

nth_from(Base, Index, List, X) :-
    (   integer(Index)
    ->  Skip is Index - Base, Skip >= 0, nth_after(Skip, List, X)
    ;   var(Index)
    ->  List = [First|Rest], nth_each(Rest, First, Base, Index, X)
    ;   must_be(integer, Index)
    ).

% A long way is quicker in Python, which leaves to this loop any cells that must be made.
nth_after(Skip, [First|Rest], X) :-
    (   Skip =:= 0 -> X = First
    ;   Fewer is Skip - 1,
        (   Fewer < 10 -> nth_after(Fewer, Rest, X)
        ;   '$skip_cells'(Fewer, Rest, Left, Later), nth_after(Left, Later, X)
        )
    ).

nth_each(_, X, Index, Index, X).
nth_each([Next|Rest], _, Here, Index, X) :-
    There is Here + 1, nth_each(Rest, Next, There, Index, X).

%! nth0(?Index, ?List, ?X, ?Others): as nth0/3, and Others is List without that item.
%! nth1(?Index, ?List, ?X, ?Others): as nth1/3, and Others is List without that item.
nth0(Index, List, X, Others) :- nth_without(0, Index, List, X, Others).
nth1(Index, List, X, Others) :- nth_without(1, Index, List, X, Others).

nth_without(Base, Index, List, X, Others) :-
    (   var(Index)
    ->  nth_removed(List, Base, Index, X, Others)
    ;   ( Base =:= 0 -> must_be(nonneg, Index) ; must_be(positive_integer, Index) ),
        Skip is Index - Base, length(Front, Skip),
        append(Front, [X|Back], List), append(Front, Back, Others)
    ).

nth_removed([X|Rest], Index, Index, X, Rest).
nth_removed([First|Rest], Here, Index, X, [First|Others]) :-
    There is Here + 1, nth_removed(Rest, There, Index, X, Others).

%! last(?List, ?Last): Last is the last item of List.
last([First|Rest], Last) :- last_after(Rest, First, Last).

last_after([], Last, Last).
last_after([Next|Rest], _, Last) :- last_after(Rest, Next, Last).

%! same_length(?Xs, ?Ys): the two lists have as many items.
same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

%! proper_length(?List, -Length): List ends in [], and has Length items.
proper_length(List, Length) :- is_list(List), length(List, Found), Length = Found.

%! reverse(?List, ?Reversed): Reversed is List backwards.
% The third argument counts the result down, so that either list may be the one that is known.
reverse(List, Reversed) :- reverse_onto(List, [], Reversed, Reversed).

reverse_onto([], Reversed, [], Reversed).
reverse_onto([X|Xs], Done, [_|Room], Reversed) :- reverse_onto(Xs, [X|Done], Room, Reversed).

%! permutation(?Xs, ?Ys): Ys has the items of Xs, in any order.
permutation(Xs, Ys) :-
    (   is_list(Xs), is_of_type(list_or_partial_list, Ys) -> same_length(Xs, Ys)
    ;   is_list(Ys), is_of_type(list_or_partial_list, Xs) -> same_length(Ys, Xs)
    ;   maplist(system:is_of_type(list_or_partial_list), [Xs, Ys]) -> same_length(Xs, Ys)
    ;   must_be(list, Xs), must_be(list, Ys)
    ),
    permuted(Xs, Ys).

permuted([], []).
permuted([X|Xs], [Y|Ys]) :- select(Y, [X|Xs], Others), permuted(Others, Ys).

%! flatten(+Nested, -Flat): Flat has the items of Nested and of all the lists within it.
flatten(Nested, Flat) :- flatten_onto(Nested, Found, []), Flat = Found.

flatten_onto(Term, Flat, Tail) :-
    (   var(Term) -> Flat = [Term|Tail]
    ;   Term == [] -> Flat = Tail
    ;   Term = [First|Rest] -> flatten_onto(First, Flat, Middle), flatten_onto(Rest, Middle, Tail)
    ;   Flat = [Term|Tail]
    ).

%! clumped(+List, -Runs): Runs has Item-Count for each run of identical items.
clumped([], []).
clumped([X|Xs], [X-Count|Runs]) :- run_of(Xs, X, 1, Count, Rest), clumped(Rest, Runs).

run_of([Y|Ys], X, Seen, Count, Rest) :-
    X == Y, !, More is Seen + 1, run_of(Ys, X, More, Count, Rest).
run_of(Rest, _, Count, Count, Rest).

%! sum_list(+Numbers, -Sum): Sum is the total of Numbers.
%! sumlist(+Numbers, -Sum): an older name for sum_list/2.
sum_list(Numbers, Sum) :- sum_onto(Numbers, 0, Sum).
sumlist(Numbers, Sum) :- sum_onto(Numbers, 0, Sum).

sum_onto(Numbers, SoFar, Sum) :-
    (   nonvar(Numbers), Numbers = [X|Xs] -> Next is SoFar + X, sum_onto(Xs, Next, Sum)
    ;   Numbers == [] -> Sum = SoFar
    ;   existence_error(matching_rule, lists:sum_list(Numbers, SoFar, Sum))
    ).

%! max_list(+Numbers, -Max): Max is the greatest of Numbers.
%! min_list(+Numbers, -Min): Min is the least of Numbers.
%! max_member(-Max, +List): Max is the last item in the standard order of terms.
%! min_member(-Min, +List): Min is the first item in the standard order of terms.
%! max_member(:AtMost, -Max, +List): Max is the greatest item by a test such as @=<.
%! min_member(:AtMost, -Min, +List): Min is the least item by a test such as @=<.
max_list(Numbers, Max) :- first_of(Numbers, max_list(Numbers, Max), X, Xs), max_onto(Xs, X, Max).
min_list(Numbers, Min) :- first_of(Numbers, min_list(Numbers, Min), X, Xs), min_onto(Xs, X, Min).

max_member(Max, List) :- max_member(@=<, Max, List).
min_member(Min, List) :- min_member(@=<, Min, List).
max_member(AtMost, Max, List) :-
    first_of(List, max_member(Max, List), X, Xs), greatest_by(Xs, AtMost, X, Max).
min_member(AtMost, Min, List) :-
    first_of(List, min_member(Min, List), X, Xs), least_by(Xs, AtMost, X, Min).

first_of(List, Goal, First, Rest) :-
    ( is_list(List) -> List = [First|Rest] ; existence_error(matching_rule, lists:Goal) ).

max_onto([], Max, Max).
max_onto([X|Xs], SoFar, Max) :- Next is max(SoFar, X), max_onto(Xs, Next, Max).

min_onto([], Min, Min).
min_onto([X|Xs], SoFar, Min) :- Next is min(SoFar, X), min_onto(Xs, Next, Min).

greatest_by([], _, Max, Max).
greatest_by([X|Xs], AtMost, SoFar, Max) :-
    ( call(AtMost, X, SoFar) -> Next = SoFar ; Next = X ), greatest_by(Xs, AtMost, Next, Max).

least_by([], _, Min, Min).
least_by([X|Xs], AtMost, SoFar, Min) :-
    ( call(AtMost, SoFar, X) -> Next = SoFar ; Next = X ), least_by(Xs, AtMost, Next, Min).

%! is_set(?List): List is a list without duplicates.
is_set(List) :- is_list(List), sort(List, Set), same_length(List, Set).

%! subset(+Items, +Set): each of Items is in Set.
subset(Items, Set) :-
    (   nonvar(Items), Items = [X|Xs] -> memberchk(X, Set), subset(Xs, Set)
    ;   Items == [] -> true
    ;   existence_error(matching_rule, lists:subset(Items, Set))
    ).

%! subtract(+Items, +Set, -Kept): Kept has the Items that are not in Set.
subtract(Items, Set, Kept) :-
    (   nonvar(Items), Items = [X|Xs]
    ->  ( memberchk(X, Set) -> Kept = Rest ; Kept = [X|Rest] ),
        subtract(Xs, Set, Rest)
    ;   Items == [] -> Kept = []
    ;   existence_error(matching_rule, lists:subtract(Items, Set, Kept))
    ).

%! intersection(+Items, +Set, -Both): Both has the Items that are in Set.
intersection(Items, Set, Both) :-
    (   nonvar(Items), Items = [X|Xs]
    ->  ( memberchk(X, Set) -> Both = [X|Rest] ; Both = Rest ),
        intersection(Xs, Set, Rest)
    ;   Items == [] -> Both = []
    ;   existence_error(matching_rule, lists:intersection(Items, Set, Both))
    ).

%! union(+Items, +Set, -Either): Either has the Items that are not in Set, and then Set.
union(Items, Set, Either) :-
    (   nonvar(Items), Items = [X|Xs]
    ->  ( memberchk(X, Set) -> Either = Rest ; Either = [X|Rest] ),
        union(Xs, Set, Rest)
    ;   Items == [] -> Either = Set
    ;   existence_error(matching_rule, lists:union(Items, Set, Either))
    ).

%! transpose(+Rows, -Columns): Columns are those of a matrix, whose Rows are all as long.
transpose(Rows, Columns) :- must_be(list(list), Rows), columns_of(Rows, Columns).

columns_of(Rows, Columns) :-
    (   maplist(==([]), Rows) -> Columns = []
    ;   Columns = [Column|Others],
        maplist(system:first_and_rest, Rows, Column, Rests), columns_of(Rests, Others)
    ).

first_and_rest([First|Rest], First, Rest).

%! predsort(:Order, +List, -Sorted): sorts by call(Order, Sign, X, Y), and drops items that are =.
predsort(Order, List, Sorted) :-
    must_be(list, List), length(List, Length),
    sort_front(Length, Order, List, [], Found), Sorted = Found.

sort_front(0, _, Rest, Rest, []) :- !.
sort_front(1, _, [X|Rest], Rest, [X]) :- !.
sort_front(Length, Order, List, Rest, Sorted) :-
    Half is Length // 2, Other is Length - Half,
    sort_front(Half, Order, List, Back, Xs),
    sort_front(Other, Order, Back, Rest, Ys),
    merge_by(Xs, Ys, Order, Sorted).

merge_by([], Ys, _, Ys) :- !.
merge_by(Xs, [], _, Xs) :- !.
merge_by([X|Xs], [Y|Ys], Order, Merged) :-
    call(Order, Sign, X, Y), !,
    (   Sign == (<) -> Merged = [X|Rest], merge_by(Xs, [Y|Ys], Order, Rest)
    ;   Sign == (>) -> Merged = [Y|Rest], merge_by([X|Xs], Ys, Order, Rest)
    ;   Sign == (=), merge_by([X|Xs], Ys, Order, Merged)
    ).
