% Random choices.

%! random(-X): X is a random float between 0 and 1.
%! random(+Low, +High, -X): X is a random number from Low up to, but not, High.
%! random_between(+Low, +High, -X): X is a random integer from Low to High.
%! maybe: succeeds half of the time.
%! maybe(+Chance): succeeds with this probability.
random(X) :- X is random_float.
random_between(Low, High, X) :-
    must_be(integer, Low), must_be(integer, High), Low =< High, X is Low + random(High - Low + 1).
random(Low, High, X) :-
    (   integer(Low), integer(High)
    ->  Count is High - Low,
        ( Count > 0 -> X is Low + random(Count) ; domain_error(not_less_than_one, Count) )
    ;   must_be(number, Low), must_be(number, High), X is Low + (High - Low) * random_float
    ).
maybe :- maybe(0.5).
maybe(Chance) :- must_be(between(0.0, 1.0), Chance), random_float < Chance.

%! random_member(-X, +List): X is an item of List, chosen at random.
%! random_select(-X, +List, -Others): X is a random item of List, and Others is the rest.
%! random_permutation(+List, -Shuffled): Shuffled is List in a random order.
%! randseq(+Count, +High, -Numbers): Numbers are Count different integers from 1 to High.
%! randset(+Count, +High, -Set): as randseq/3, but sorted.
random_member(X, List) :- '$random_member'(X, List).
random_select(X, List, Others) :-
    (   var(List), is_list(Others)
    ->  length([X|Others], Length)
    ;   must_be(list, List), length(List, Length)
    ),
    random_between(1, Length, Place), nth1(Place, List, X, Others).

random_permutation(List, Shuffled) :-
    var(List), is_list(Shuffled), !, random_permutation(Shuffled, List).
random_permutation(List, Shuffled) :-
    must_be(list, List), with_random_keys(List, Pairs),
    keysort(Pairs, Sorted), pairs_values(Sorted, Shuffled).

with_random_keys([], []).
with_random_keys([X|Xs], [Key-X|Pairs]) :- Key is random_float, with_random_keys(Xs, Pairs).

randseq(Count, High, Numbers) :- randset(Count, High, Set), random_permutation(Set, Numbers).
randset(Count, High, Set) :-
    must_be(nonneg, Count), must_be(integer, High), '$randset'(Count, High, Set).
