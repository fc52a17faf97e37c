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
    ->  Last is High - 1, random_between(Low, Last, X)
    ;   X is Low + (High - Low) * random_float
    ).
maybe :- maybe(0.5).
maybe(Chance) :- random_float < Chance.

%! random_member(-X, +List): X is an item of List, chosen at random.
%! random_select(-X, +List, -Others): X is a random item of List, and Others is the rest.
%! random_permutation(+List, -Shuffled): Shuffled is List in a random order.
%! randseq(+Count, +High, -Numbers): Numbers are Count different integers from 1 to High.
%! randset(+Count, +High, -Set): as randseq/3, but sorted.
random_member(X, List) :- random_select(X, List, _).
random_select(X, List, Others) :-
    must_be(list, List), length(List, Length),
    random_between(1, Length, Place), nth1(Place, List, X, Others).

random_permutation(List, Shuffled) :-
    must_be(list, List), same_length(List, Keys), maplist(system:random, Keys),
    pairs_keys_values(Pairs, Keys, List), keysort(Pairs, Sorted), pairs_values(Sorted, Shuffled).

randseq(Count, High, Numbers) :-
    findall(N, between(1, High, N), All), random_permutation(All, Shuffled),
    length(Numbers, Count), prefix(Numbers, Shuffled).
randset(Count, High, Set) :- randseq(Count, High, Numbers), sort(Numbers, Set).
