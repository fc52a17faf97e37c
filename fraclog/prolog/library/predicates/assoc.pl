% Association lists as AVL trees (Adelson-Velsky and Landis 1962), in the shape that SWI-Prolog
% prints. A tree is t, or t(Key, Value, Lean, Left, Right). Lean is < if Left is the deeper, > if
% Right is, and - if neither is.

%! empty_assoc(?Assoc): Assoc has no keys.
%! is_assoc(?Term): Term is an association list.
%! get_assoc(+Key, +Assoc, ?Value): Assoc has this Value under Key.
empty_assoc(t).
is_assoc(Tree) :- assoc_depth(Tree, _), assoc_to_keys(Tree, Keys), ground(Keys), is_ordset(Keys).

assoc_depth(Tree, Depth) :-
    (   Tree == t -> Depth = 0
    ;   nonvar(Tree), Tree = t(_, _, Lean, Left, Right), atom(Lean),
        assoc_depth(Left, LeftDepth), assoc_depth(Right, RightDepth),
        Lead is LeftDepth - RightDepth, memberchk(Lead-Lean, [1-(<), 0-(-), -1-(>)]),
        Depth is max(LeftDepth, RightDepth) + 1
    ).

get_assoc(Key, Tree, Value) :-
    (   nonvar(Tree), Tree = t(K, V, _, Left, Right)
    ->  compare(Order, Key, K),
        (   Order == (<) -> get_assoc(Key, Left, Value)
        ;   Order == (>) -> get_assoc(Key, Right, Value)
        ;   Value = V
        )
    ;   Tree \== t, must_be(nonvar, Tree), type_error(btree, Tree)
    ).

%! list_to_assoc(+Pairs, -Assoc): Assoc has the Key-Value Pairs, whose keys must differ.
%! ord_list_to_assoc(+Pairs, -Assoc): as list_to_assoc/2, for pairs in the order of their keys.
list_to_assoc(Pairs, Tree) :-
    keysort(Pairs, Sorted),
    ( assoc_of(Sorted, Built) -> Tree = Built ; domain_error(unique_key_pairs, Pairs) ).
ord_list_to_assoc(Pairs, Tree) :-
    must_be(list, Pairs),
    ( assoc_of(Pairs, Built) -> Tree = Built ; domain_error(key_ordered_pairs, Pairs) ).

assoc_of(Pairs, Tree) :-
    pairs_keys(Pairs, Keys), is_ordset(Keys),
    length(Pairs, Count), assoc_front(Count, Pairs, [], Tree, _).

% The first Count pairs as a tree, and its depth. The left half is never the smaller.
assoc_front(0, Pairs, Pairs, t, 0) :- !.
assoc_front(Count, Pairs, Rest, t(Key, Value, Lean, Left, Right), Depth) :-
    Before is Count // 2, After is Count - Before - 1,
    assoc_front(Before, Pairs, [Key-Value|Later], Left, LeftDepth),
    assoc_front(After, Later, Rest, Right, RightDepth),
    Depth is LeftDepth + 1,
    ( LeftDepth =:= RightDepth -> Lean = (-) ; Lean = (<) ).

%! put_assoc(+Key, +Assoc, ?Value, -New): New is Assoc with Value under Key.
%! del_assoc(+Key, +Assoc, ?Value, -New): New is Assoc without Key, which had this Value.
%! del_min_assoc(+Assoc, ?Key, ?Value, -New): New is Assoc without its least Key.
%! del_max_assoc(+Assoc, ?Key, ?Value, -New): New is Assoc without its greatest Key.
put_assoc(Key, Tree, Value, New) :-
    must_be(assoc, Tree), assoc_put(Tree, Key, Value, Built, _), New = Built.

% The last argument says whether the tree has grown deeper.
assoc_put(t, Key, Value, t(Key, Value, -, t, t), true).
assoc_put(t(K, V, Lean, Left, Right), Key, Value, New, Grew) :-
    compare(Order, Key, K),
    (   Order == (<)
    ->  assoc_put(Left, Key, Value, Part, Deeper), Tree = t(K, V, Lean, Part, Right)
    ;   Order == (>)
    ->  assoc_put(Right, Key, Value, Part, Deeper), Tree = t(K, V, Lean, Left, Part)
    ;   Deeper = false, Tree = t(K, Value, Lean, Left, Right)
    ),
    (   Deeper == true
    ->  assoc_tip(Order, Tree, New), ( Lean == (-) -> Grew = true ; Grew = false )
    ;   New = Tree, Grew = false
    ).

del_min_assoc(Tree, Key, Value, New) :- min_assoc(Tree, Key, Value), del_assoc(Key, Tree, _, New).
del_max_assoc(Tree, Key, Value, New) :- max_assoc(Tree, Key, Value), del_assoc(Key, Tree, _, New).
del_assoc(Key, Tree, Value, New) :-
    get_assoc(Key, Tree, Value), assoc_delete(Tree, Key, Built, _), New = Built.

% The last argument says whether the tree has become shallower.
assoc_delete(t(K, V, Lean, Left, Right), Key, New, Shrank) :-
    (   Key @< K -> assoc_delete_left(t(K, V, Lean, Left, Right), Key, New, Shrank)
    ;   Key @> K -> assoc_delete_right(t(K, V, Lean, Left, Right), Key, New, Shrank)
    ;   Left == t -> New = Right, Shrank = true
    ;   Right == t -> New = Left, Shrank = true
    ;   Lean == (>)
    ->  min_assoc(Right, Next, W),
        assoc_delete_right(t(Next, W, >, Left, Right), Next, New, Shrank)
    ;   max_assoc(Left, Last, W),
        assoc_delete_left(t(Last, W, Lean, Left, Right), Last, New, Shrank)
    ).

assoc_delete_left(t(K, V, Lean, Left, Right), Key, New, Shrank) :-
    assoc_delete(Left, Key, Part, Shallower),
    assoc_settle(Shallower, >, t(K, V, Lean, Part, Right), New, Shrank).
assoc_delete_right(t(K, V, Lean, Left, Right), Key, New, Shrank) :-
    assoc_delete(Right, Key, Part, Shallower),
    assoc_settle(Shallower, <, t(K, V, Lean, Left, Part), New, Shrank).

assoc_settle(false, _, Tree, Tree, false).
assoc_settle(true, Side, Tree, New, Shrank) :-
    assoc_tip(Side, Tree, New), ( arg(3, New, -) -> Shrank = true ; Shrank = false ).

% One Side of a tree has gained a level on the other. If it already led, the tree is rotated.
assoc_tip(Side, t(K, V, Lean, Left, Right), New) :-
    (   Lean == (-) -> New = t(K, V, Side, Left, Right)
    ;   Lean \== Side -> New = t(K, V, -, Left, Right)
    ;   Side == (<) -> Left = t(K1, V1, L1, A, B), assoc_lift_left(L1, A, K1-V1, B, K-V, Right, New)
    ;   Right = t(K2, V2, L2, B, C), assoc_lift_right(L2, Left, K-V, B, K2-V2, C, New)
    ).

% Each takes the lean of the deeper child, and then three subtrees with the two pairs between them.
assoc_lift_left(<, A, K1-V1, B, K2-V2, C, t(K1, V1, -, A, t(K2, V2, -, B, C))).
assoc_lift_left(-, A, K1-V1, B, K2-V2, C, t(K1, V1, >, A, t(K2, V2, <, B, C))).
assoc_lift_left(>, A, Low, B, High, C, New) :- assoc_lift_middle(A, Low, B, High, C, New).

assoc_lift_right(>, A, K1-V1, B, K2-V2, C, t(K2, V2, -, t(K1, V1, -, A, B), C)).
assoc_lift_right(-, A, K1-V1, B, K2-V2, C, t(K2, V2, <, t(K1, V1, >, A, B), C)).
assoc_lift_right(<, A, Low, B, High, C, New) :- assoc_lift_middle(A, Low, B, High, C, New).

assoc_lift_middle(A, K1-V1, t(K, V, Lean, B1, B2), K2-V2, C, New) :-
    ( Lean == (>) -> LowLean = (<) ; LowLean = (-) ),
    ( Lean == (<) -> HighLean = (>) ; HighLean = (-) ),
    New = t(K, V, -, t(K1, V1, LowLean, A, B1), t(K2, V2, HighLean, B2, C)).

%! min_assoc(+Assoc, ?Key, ?Value): Key is the least in Assoc.
%! max_assoc(+Assoc, ?Key, ?Value): Key is the greatest in Assoc.
min_assoc(Tree, Key, Value) :-
    must_be(assoc, Tree), Tree = t(K, V, _, Left, _),
    ( Left == t -> Key = K, Value = V ; min_assoc(Left, Key, Value) ).
max_assoc(Tree, Key, Value) :-
    must_be(assoc, Tree), Tree = t(K, V, _, _, Right),
    ( Right == t -> Key = K, Value = V ; max_assoc(Right, Key, Value) ).

%! assoc_to_list(+Assoc, -Pairs): lists the Key-Value pairs in the order of their keys.
%! assoc_to_keys(+Assoc, -Keys): lists the keys in order.
%! assoc_to_values(+Assoc, -Values): lists the values in the order of their keys.
assoc_to_list(Tree, Pairs) :- must_be(nonvar, Tree), assoc_pairs(Tree, Pairs, []).
assoc_to_keys(Tree, Keys) :- assoc_to_list(Tree, Pairs), pairs_keys(Pairs, Keys).
assoc_to_values(Tree, Values) :- assoc_to_list(Tree, Pairs), pairs_values(Pairs, Values).

assoc_pairs(t) --> [].
assoc_pairs(t(K, V, _, Left, Right)) --> assoc_pairs(Left), [K-V], assoc_pairs(Right).

%! gen_assoc(?Key, +Assoc, ?Value): each Key and Value of Assoc in turn.
gen_assoc(Key, Tree, Value) :-
    must_be(assoc, Tree),
    ( ground(Key) -> get_assoc(Key, Tree, Value) ; assoc_member(Tree, Key, Value) ).

% The cut leaves no choice point behind the greatest key.
assoc_member(Tree, Key, Value) :-
    (   nonvar(Tree), Tree = t(K, V, _, Left, Right)
    ->  (   Left \== t, assoc_member(Left, Key, Value)
        ;   ( Right == t -> ! ; true ), Key = K, Value = V
        ;   assoc_member(Right, Key, Value)
        )
    ;   Tree \== t, must_be(assoc, Tree)
    ).

%! map_assoc(:Goal, +Assoc): call(Goal, Value) holds for each value.
%! map_assoc(:Goal, +Assoc, -New): New has the keys of Assoc, and values by call(Goal, Old, New).
map_assoc(Goal, Tree) :- must_be(assoc, Tree), assoc_all(Tree, Goal).

assoc_all(t, _).
assoc_all(t(_, V, _, Left, Right), Goal) :-
    assoc_all(Left, Goal), call(Goal, V), assoc_all(Right, Goal).

map_assoc(Goal, Tree, New) :- must_be(assoc, Tree), assoc_map(Tree, Goal, New).

assoc_map(t, _, t).
assoc_map(t(K, V, Lean, Left, Right), Goal, t(K, W, Lean, NewLeft, NewRight)) :-
    assoc_map(Left, Goal, NewLeft), call(Goal, V, W), assoc_map(Right, Goal, NewRight).
