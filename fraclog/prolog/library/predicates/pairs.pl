% Lists of Key-Value pairs.

%! pairs_keys_values(?Pairs, ?Keys, ?Values): Pairs has Key-Value for the items at each place.
%! pairs_keys(?Pairs, ?Keys): Keys are those of the Key-Value Pairs.
%! pairs_values(?Pairs, ?Values): Values are those of the Key-Value Pairs.
pairs_keys_values([], [], []).
pairs_keys_values([Key-Value|Pairs], [Key|Keys], [Value|Values]) :-
    pairs_keys_values(Pairs, Keys, Values).

pairs_keys(Pairs, Keys) :- pairs_keys_values(Pairs, Keys, _).
pairs_values(Pairs, Values) :- pairs_keys_values(Pairs, _, Values).

%! transpose_pairs(+Pairs, -Transposed): turns each Key-Value into Value-Key, and sorts by key.
transpose_pairs(Pairs, Transposed) :-
    pairs_keys_values(Pairs, Keys, Values),
    pairs_keys_values(Flipped, Values, Keys),
    keysort(Flipped, Transposed).

%! map_list_to_pairs(:Goal, +Values, -Pairs): Pairs has Key-Value for each call(Goal, Value, Key).
map_list_to_pairs(Goal, Values, Pairs) :-
    pairs_keys_values(Pairs, Keys, Values), maplist(Goal, Values, Keys).

%! group_pairs_by_key(+Pairs, -Groups): Groups has Key-Values for each run of one key.
group_pairs_by_key([], []).
group_pairs_by_key([Key-Value|Pairs], [Key-[Value|Values]|Groups]) :-
    values_under(Pairs, Key, Values, Rest), group_pairs_by_key(Rest, Groups).

values_under([Other-Value|Pairs], Key, [Value|Values], Rest) :-
    Other == Key, !, values_under(Pairs, Key, Values, Rest).
values_under(Rest, _, [], Rest).
