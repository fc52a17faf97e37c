% Atoms and strings.

%! string_lines(?String, ?Lines): String is the strings Lines, each with a newline after it.
string_lines(String, Lines) :-
    (   var(String)
    ->  append(Lines, [""], Parts), atomic_list_concat(Parts, '\n', Text), atom_string(Text, String)
    ;   split_string(String, "\n", "\r", Parts),
        ( append(Whole, [""], Parts) -> Lines = Whole ; Lines = Parts )
    ).

%! atom_prefix(+Atom, +Prefix): Atom starts with Prefix.
%! sub_atom_icasechk(+Atom, ?Before, +Part): Part first occurs in Atom at Before, in any case.
atom_prefix(Atom, Prefix) :- must_be(atomic, Prefix), sub_atom(Atom, 0, _, _, Prefix).
sub_atom_icasechk(Atom, Before, Part) :-
    downcase_atom(Atom, Lower), downcase_atom(Part, Wanted),
    sub_atom(Lower, Before, _, _, Wanted), !.
