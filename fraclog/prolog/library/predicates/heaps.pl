% Priority queues as pairing heaps (Fredman, Sedgewick, Sleator and Tarjan 1986).
% A heap is heap(Tree, Size), and a tree is nil or t(Key, Priority, Subtrees).

%! empty_heap(?Heap): Heap has no keys.
%! add_to_heap(+Heap, +Priority, ?Key, -New): New is Heap with Key at this Priority.
%! get_from_heap(+Heap, ?Priority, ?Key, -New): New is Heap without the Key of least Priority.
%! min_of_heap(+Heap, ?Priority, ?Key): Key has the least Priority in Heap.
%! heap_size(+Heap, -Size): Heap has Size keys.
%! singleton_heap(?Heap, ?Priority, ?Key): Heap has just this Key.
%! merge_heaps(+Heap, +Other, -Both): Both has the keys of the two heaps.
empty_heap(heap(nil, 0)).
singleton_heap(heap(t(Key, Priority, []), 1), Priority, Key).
heap_size(heap(_, Size), Size).
min_of_heap(heap(t(Key, Priority, _), _), Priority, Key).

add_to_heap(heap(Tree, Size), Priority, Key, heap(Melded, Larger)) :-
    heap_meld(Tree, t(Key, Priority, []), Melded), Larger is Size + 1.

get_from_heap(heap(t(Key, Priority, Trees), Size), Priority, Key, heap(Melded, Smaller)) :-
    heap_pair(Trees, Melded), Smaller is Size - 1.

merge_heaps(heap(A, SizeA), heap(B, SizeB), heap(Melded, Size)) :-
    heap_meld(A, B, Melded), Size is SizeA + SizeB.

heap_meld(nil, Tree, Tree) :- !.
heap_meld(Tree, nil, Tree) :- !.
heap_meld(t(K1, P1, Ts1), t(K2, P2, Ts2), Tree) :-
    (   P1 @< P2
    ->  Tree = t(K1, P1, [t(K2, P2, Ts2)|Ts1])
    ;   Tree = t(K2, P2, [t(K1, P1, Ts1)|Ts2])
    ).

heap_pair([], nil).
heap_pair([Tree], Tree) :- !.
heap_pair([A, B|Trees], Tree) :-
    heap_meld(A, B, Pair), heap_pair(Trees, Rest), heap_meld(Pair, Rest, Tree).

%! list_to_heap(+Pairs, -Heap): Heap has the Priority-Key Pairs.
%! heap_to_list(+Heap, -Pairs): lists the Priority-Key pairs, the least priority first.
list_to_heap(Pairs, Heap) :- foldl(system:heap_add_pair, Pairs, heap(nil, 0), Heap).

heap_add_pair(Priority-Key, Heap, Larger) :- add_to_heap(Heap, Priority, Key, Larger).

heap_to_list(Heap, Pairs) :-
    (   empty_heap(Heap) -> Pairs = []
    ;   get_from_heap(Heap, Priority, Key, Smaller),
        Pairs = [Priority-Key|Rest], heap_to_list(Smaller, Rest)
    ).

%! delete_from_heap(+Heap, ?Priority, +Key, -New): New is Heap without Key, which had this Priority.
delete_from_heap(Heap, Priority, Key, New) :-
    heap_search(Heap, Priority-Key, [], Passed, Rest),
    foldl(system:heap_add_pair, Passed, Rest, New).

% Takes pairs off a heap as far as the Wanted one. Those that it Passed come last first.
heap_search(Heap, Wanted, SoFar, Passed, Rest) :-
    get_from_heap(Heap, Priority, Key, Smaller),
    (   Wanted = Priority-Key -> Passed = SoFar, Rest = Smaller
    ;   heap_search(Smaller, Wanted, [Priority-Key|SoFar], Passed, Rest)
    ).
