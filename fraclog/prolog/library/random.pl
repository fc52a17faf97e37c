% Random choices.

%! random/1, random/3, random_between/3, maybe/0, maybe/1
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

%! random_member/2, random_select/3, random_permutation/2, randseq/3, randset/3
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
