% Everyday Prolog: higher-order predicates, association lists, sorting and text.
label(Number, Label-Number) :- Class is Number * Number mod 37, atom_concat(class_, Class, Label).

tallied(Label-Number, Before, After) :-
    ( get_assoc(Label, Before, Old) -> New is Old + Number ; New = Number ),
    put_assoc(Label, Before, New, After).

is_large(_-Total) :- Total > 2000.

answer(Labels-Sum) :-
    numlist(1, 300, Numbers), maplist(label, Numbers, Labelled),
    empty_assoc(Empty), foldl(tallied, Labelled, Empty, Totals), assoc_to_list(Totals, Pairs),
    include(is_large, Pairs, Large), pairs_keys_values(Large, Keys, Values), sum_list(Values, Sum),
    setof(Length-Key, (member(Key, Keys), atom_length(Key, Length)), Labels).
