% Association lists as AVL trees (Adelson-Velsky and Landis 1962).
% A tree is t, or t(Key, Value, Height, Left, Right).

%! empty_assoc(?Assoc): Assoc has no keys.
%! is_assoc(?Term): Term is an association list.
%! get_assoc(+Key, +Assoc, ?Value): Assoc has this Value under Key.
empty_assoc(t).
is_assoc(Tree) :- nonvar(Tree), ( Tree == t -> true ; Tree = t(_, _, _, _, _) ).

get_assoc(Key, Tree, Value) :- assoc_check(Tree), assoc_find(Tree, Key, Value).

assoc_check(Tree) :- ( is_assoc(Tree) -> true ; must_be(nonvar, Tree), type_error(assoc, Tree) ).

assoc_find(t(K, V, _, Left, Right), Key, Value) :-
    (   Key == K -> Value = V
    ;   Key @< K -> assoc_find(Left, Key, Value)
    ;   assoc_find(Right, Key, Value)
    ).

%! put_assoc(+Key, +Assoc, ?Value, -New): New is Assoc with Value under Key.
%! list_to_assoc(+Pairs, -Assoc): Assoc has the Key-Value Pairs, whose keys must differ.
%! ord_list_to_assoc(+Pairs, -Assoc): as list_to_assoc/2, for pairs in the order of their keys.
%! del_assoc(+Key, +Assoc, ?Value, -New): New is Assoc without Key, which had this Value.
%! del_min_assoc(+Assoc, ?Key, ?Value, -New): New is Assoc without its least Key.
%! del_max_assoc(+Assoc, ?Key, ?Value, -New): New is Assoc without its greatest Key.
put_assoc(Key, Tree, Value, New) :-
    ( is_assoc(Tree) -> assoc_put(Tree, Key, Value, New) ; get_assoc(Key, Tree, _) ).

list_to_assoc(Pairs, Tree) :-
    must_be(list, Pairs),
    ( foldl(system:assoc_add, Pairs, t, Built) -> Tree = Built ; domain_error(unique_key_pairs, Pairs) ).
ord_list_to_assoc(Pairs, Tree) :- list_to_assoc(Pairs, Tree).

assoc_add(Key-Value, Tree, New) :- \+ get_assoc(Key, Tree, _), assoc_put(Tree, Key, Value, New).

assoc_put(t, Key, Value, t(Key, Value, 1, t, t)).
assoc_put(t(K, V, Height, Left, Right), Key, Value, New) :-
    (   Key == K -> New = t(K, Value, Height, Left, Right)
    ;   Key @< K -> assoc_put(Left, Key, Value, Grown), assoc_balance(K, V, Grown, Right, New)
    ;   assoc_put(Right, Key, Value, Grown), assoc_balance(K, V, Left, Grown, New)
    ).

del_min_assoc(Tree, Key, Value, New) :- min_assoc(Tree, Key, Value), del_assoc(Key, Tree, _, New).
del_max_assoc(Tree, Key, Value, New) :- max_assoc(Tree, Key, Value), del_assoc(Key, Tree, _, New).

del_assoc(Key, t(K, V, _, Left, Right), Value, New) :-
    (   Key @< K -> del_assoc(Key, Left, Value, Shrunk), assoc_balance(K, V, Shrunk, Right, New)
    ;   Key @> K -> del_assoc(Key, Right, Value, Shrunk), assoc_balance(K, V, Left, Shrunk, New)
    ;   Right == t -> Value = V, New = Left
    ;   Value = V, del_min_assoc(Right, K1, V1, Shrunk), assoc_balance(K1, V1, Left, Shrunk, New)
    ).

assoc_balance(K, V, Left, Right, Tree) :-
    assoc_height(Left, L), assoc_height(Right, R),
    (   L > R + 1 -> assoc_turn_right(Left, K, V, Right, Tree)
    ;   R > L + 1 -> assoc_turn_left(Right, K, V, Left, Tree)
    ;   Height is max(L, R) + 1, Tree = t(K, V, Height, Left, Right)
    ).

assoc_turn_right(t(K1, V1, _, Outer, Inner), K, V, Right, Tree) :-
    (   assoc_taller(Inner, Outer)
    ->  Inner = t(K2, V2, _, A, B),
        assoc_balance(K1, V1, Outer, A, Low), assoc_balance(K, V, B, Right, High),
        assoc_balance(K2, V2, Low, High, Tree)
    ;   assoc_balance(K, V, Inner, Right, High), assoc_balance(K1, V1, Outer, High, Tree)
    ).

assoc_turn_left(t(K1, V1, _, Inner, Outer), K, V, Left, Tree) :-
    (   assoc_taller(Inner, Outer)
    ->  Inner = t(K2, V2, _, A, B),
        assoc_balance(K, V, Left, A, Low), assoc_balance(K1, V1, B, Outer, High),
        assoc_balance(K2, V2, Low, High, Tree)
    ;   assoc_balance(K, V, Left, Inner, Low), assoc_balance(K1, V1, Low, Outer, Tree)
    ).

assoc_taller(A, B) :- assoc_height(A, HeightA), assoc_height(B, HeightB), HeightA > HeightB.

assoc_height(t, 0).
assoc_height(t(_, _, Height, _, _), Height).

%! min_assoc(+Assoc, ?Key, ?Value): Key is the least in Assoc.
%! max_assoc(+Assoc, ?Key, ?Value): Key is the greatest in Assoc.
min_assoc(t(K, V, _, Left, _), Key, Value) :-
    ( Left == t -> Key = K, Value = V ; min_assoc(Left, Key, Value) ).
max_assoc(t(K, V, _, _, Right), Key, Value) :-
    ( Right == t -> Key = K, Value = V ; max_assoc(Right, Key, Value) ).

%! assoc_to_list(+Assoc, -Pairs): lists the Key-Value pairs in the order of their keys.
%! assoc_to_keys(+Assoc, -Keys): lists the keys in order.
%! assoc_to_values(+Assoc, -Values): lists the values in the order of their keys.
%! gen_assoc(?Key, +Assoc, ?Value): each Key and Value of Assoc in turn.
assoc_to_list(Tree, Pairs) :- must_be(nonvar, Tree), assoc_pairs(Tree, Pairs, []).
assoc_to_keys(Tree, Keys) :- assoc_to_list(Tree, Pairs), pairs_keys(Pairs, Keys).
assoc_to_values(Tree, Values) :- assoc_to_list(Tree, Pairs), pairs_values(Pairs, Values).
gen_assoc(Key, Tree, Value) :- assoc_to_list(Tree, Pairs), member(Key-Value, Pairs).

assoc_pairs(t) --> [].
assoc_pairs(t(K, V, _, Left, Right)) --> assoc_pairs(Left), [K-V], assoc_pairs(Right).

%! map_assoc(:Goal, +Assoc): call(Goal, Value) holds for each value.
%! map_assoc(:Goal, +Assoc, -New): New has the keys of Assoc, and values by call(Goal, Old, New).
map_assoc(Goal, Tree) :- assoc_to_values(Tree, Values), maplist(Goal, Values).

map_assoc(_, t, t).
map_assoc(Goal, t(K, V, Height, Left, Right), t(K, W, Height, NewLeft, NewRight)) :-
    map_assoc(Goal, Left, NewLeft), call(Goal, V, W), map_assoc(Goal, Right, NewRight).
