% Directed graphs, with the names and meanings of library(ugraphs). A graph is an ordered list of
% Vertex-Neighbours, and Neighbours is an ordered set.

%! vertices_edges_to_ugraph(+Vertices, +Edges, -Graph): Graph has these, and each From-To of Edges.
%! vertices(+Graph, -Vertices): lists the vertices in order.
%! edges(+Graph, -Edges): lists the From-To edges in order.
%! neighbours(+Vertex, +Graph, -Neighbours): Graph has an edge from Vertex to each of Neighbours.
%! neighbors(+Vertex, +Graph, -Neighbours): the same as neighbours/3.
vertices_edges_to_ugraph(Vertices, Edges, Graph) :-
    sort(Edges, Sorted), pairs_keys_values(Sorted, Starts, Ends),
    append([Vertices, Starts, Ends], All), sort(All, Distinct),
    foldl(system:graph_row, Distinct, Graph, Sorted, []).

graph_row(Vertex, Vertex-Ends, Edges, Rest) :-
    (   Edges = [From-To|Later], From == Vertex
    ->  Ends = [To|More], graph_row(Vertex, Vertex-More, Later, Rest)
    ;   Ends = [], Rest = Edges
    ).

vertices(Graph, Vertices) :- must_be(list, Graph), pairs_keys(Graph, Vertices).
edges(Graph, Edges) :- must_be(list, Graph), foldl(system:graph_edges, Graph, Edges, []).

graph_edges(From-Ends, Edges, Tail) :- foldl(system:graph_edge(From), Ends, Edges, Tail).

graph_edge(From, To, [From-To|Tail], Tail).

neighbors(Vertex, Graph, Neighbours) :- neighbours(Vertex, Graph, Neighbours).
neighbours(Vertex, Graph, Neighbours) :-
    (   var(Graph) -> instantiation_error(Graph)
    ;   Graph = [Row|Rows],
        (   Row = Other-Found, Other == Vertex -> Neighbours = Found
        ;   neighbours(Vertex, Rows, Neighbours)
        )
    ).

%! add_vertices(+Graph, +Vertices, -New): New is Graph with these Vertices too.
%! add_edges(+Graph, +Edges, -New): New is Graph with these From-To Edges too.
%! del_vertices(+Graph, +Vertices, -New): New is Graph without these Vertices and their edges.
%! del_edges(+Graph, +Edges, -New): New is Graph without these Edges.
%! ugraph_union(+Graph, +Other, -Both): Both has the vertices and edges of the two graphs.
%! transpose_ugraph(+Graph, -Reversed): Reversed is Graph with every edge turned round.
add_vertices(Graph, Vertices, New) :- graph_with(Graph, Vertices, [], New).
add_edges(Graph, Edges, New) :- graph_with(Graph, [], Edges, New).
ugraph_union(Graph, Other, Both) :-
    vertices(Other, Vertices), edges(Other, Edges), graph_with(Graph, Vertices, Edges, Both).

graph_with(Graph, MoreVertices, MoreEdges, New) :-
    vertices(Graph, Vertices), append(Vertices, MoreVertices, AllVertices),
    edges(Graph, Edges), append(Edges, MoreEdges, AllEdges), must_be(list, AllVertices),
    vertices_edges_to_ugraph(AllVertices, AllEdges, New).

del_vertices(Graph, Vertices, New) :-
    sort(Vertices, Sorted), must_be(list, Graph),
    pairs_keys(Pairs, Sorted), ord_list_to_assoc(Pairs, Gone),
    rows_without(Graph, Sorted, Gone, New).

% To merge each row with the Sorted vertices would be quadratic, so only a faulty row is merged.
rows_without([], _, _, []).
rows_without([Row|Rows], Sorted, Gone, New) :-
    (   Row = Vertex-Ends, \+ get_assoc(Vertex, Gone, _)
    ->  ( ends_without(Ends, Gone, Kept) -> true ; ord_subtract(Ends, Sorted, Kept) ),
        New = [Vertex-Kept|Rest]
    ;   New = Rest
    ),
    rows_without(Rows, Sorted, Gone, Rest).

ends_without(Ends, Gone, Kept) :-
    (   Ends == [] -> Kept = []
    ;   nonvar(Ends), Ends = [End|Later],
        ( get_assoc(End, Gone, _) -> Kept = Rest ; Kept = [End|Rest] ),
        ends_without(Later, Gone, Rest)
    ).

del_edges(Graph, Edges, New) :-
    sort(Edges, Gone), edges(Graph, Old), ord_subtract(Old, Gone, Kept),
    vertices(Graph, Vertices), vertices_edges_to_ugraph(Vertices, Kept, New).

transpose_ugraph(Graph, Reversed) :-
    edges(Graph, Edges), transpose_pairs(Edges, Turned),
    vertices(Graph, Vertices), vertices_edges_to_ugraph(Vertices, Turned, Reversed).

%! complement(+Graph, -Others): Others has an edge between two vertices wherever Graph has none.
%! compose(+First, +Second, -Graph): Graph has an edge for each step in First and then in Second.
complement(Graph, Others) :-
    vertices(Graph, Vertices), maplist(system:complement_row(Vertices), Graph, Others).

complement_row(Vertices, Vertex-Ends, Vertex-Others) :-
    ord_add_element(Ends, Vertex, Near), ord_subtract(Vertices, Near, Others).

compose(First, Second, Graph) :-
    ugraph_union(First, Second, Both), vertices(Both, Vertices), edges(First, Steps),
    sort(1, @<, Second, Rows), ord_list_to_assoc(Rows, Onward),
    findall(From-To,
        ( member(From-Via, Steps), get_assoc(Via, Onward, Ends), member(To, Ends) ), Edges),
    vertices_edges_to_ugraph(Vertices, Edges, Graph).

%! reachable(+Vertex, +Graph, -Vertices): Vertices are Vertex and all that paths lead to from it.
%! transitive_closure(+Graph, -Closure): Closure has an edge wherever Graph has a path.
reachable(Vertex, Graph, Vertices) :- list_to_assoc(Graph, Ends), reached([Vertex], Ends, Vertices).

transitive_closure(Graph, Closure) :-
    list_to_assoc(Graph, Ends), maplist(system:closure_row(Ends), Graph, Closure).

closure_row(Ends, Vertex-Neighbours, Vertex-Vertices) :- reached(Neighbours, Ends, Vertices).

reached(Starts, Ends, Vertices) :-
    foldl(system:reach(Ends), Starts, t, Seen), assoc_to_keys(Seen, Vertices).

reach(Ends, Vertex, Before, After) :-
    (   get_assoc(Vertex, Before, _) -> After = Before
    ;   get_assoc(Vertex, Ends, Neighbours), put_assoc(Vertex, Before, seen, Seen),
        foldl(system:reach(Ends), Neighbours, Seen, After)
    ).

%! top_sort(+Graph, -Vertices): lists the vertices so that every edge leads forward. A cycle fails.
% Kahn's algorithm (1962). A vertex is ready once no edge into it is left.
top_sort(Graph, Vertices) :-
    transpose_ugraph(Graph, Reversed), list_to_assoc(Reversed, Sources),
    map_assoc(length, Sources, Counts), convlist(system:without_sources, Reversed, Ready),
    list_to_assoc(Graph, Ends), sorted_from(Ready, Ends, Counts, Sorted),
    same_length(Graph, Sorted), Vertices = Sorted.

without_sources(Vertex-[], Vertex).

sorted_from([], _, _, []).
sorted_from([Vertex|Ready], Ends, Counts, [Vertex|Sorted]) :-
    get_assoc(Vertex, Ends, Neighbours),
    foldl(system:one_edge_fewer, Neighbours, Ready-Counts, MoreReady-Fewer),
    sorted_from(MoreReady, Ends, Fewer, Sorted).

one_edge_fewer(Vertex, Ready-Counts, MoreReady-Fewer) :-
    get_assoc(Vertex, Counts, Count), Left is Count - 1, put_assoc(Vertex, Counts, Left, Fewer),
    ( Left =:= 0 -> MoreReady = [Vertex|Ready] ; MoreReady = Ready ).
