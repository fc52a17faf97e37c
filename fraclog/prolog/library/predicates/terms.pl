% The parts of a term.

%! sub_term(?Part, +Term): Part is Term, or lies within it.
%! sub_var(+Part, +Term): something identical to Part is Term, or lies within it.
%! contains_term(?Part, +Term): Part unifies with some part of Term. Only the first counts.
%! contains_var(+Part, +Term): the same as sub_var/2.
%! free_of_var(+Part, +Term): nothing identical to Part is Term, or lies within it.
%! free_of_term(?Part, +Term): Part unifies with no part of Term.
%! occurrences_of_var(+Part, +Term, -Count): Count parts of Term are identical to Part.
%! occurrences_of_term(?Part, +Term, -Count): Part unifies with Count parts of Term.
sub_term(Term, Term).
sub_term(Part, Term) :- compound(Term), arg(_, Term, Argument), sub_term(Part, Argument).

sub_var(Wanted, Term) :- sub_term(Part, Term), Part == Wanted, !.
contains_term(Part, Term) :- sub_term(Part, Term), !.
contains_var(Part, Term) :- sub_var(Part, Term).
free_of_var(Part, Term) :- \+ sub_var(Part, Term).
free_of_term(Part, Term) :- \+ sub_term(Part, Term).
occurrences_of_var(Wanted, Term, Count) :-
    aggregate_all(count, ( sub_term(Part, Term), Part == Wanted ), Count).
occurrences_of_term(Part, Term, Count) :- aggregate_all(count, sub_term(Part, Term), Count).

%! mapargs(:Goal, ?Term, ?Mapped): as maplist/3, over the arguments of two terms of one name.
mapargs(Goal, Term, Mapped) :-
    ( nonvar(Term) -> functor(Term, Name, Arity) ; functor(Mapped, Name, Arity) ),
    functor(Term, Name, Arity), functor(Mapped, Name, Arity),
    Term =.. [_|Arguments], Mapped =.. [_|Results],
    maplist(Goal, Arguments, Results).

%! mapsubterms(:Goal, +Term, -Mapped): replaces each part for which call(Goal, Part, New) holds.
mapsubterms(Goal, Term, Mapped) :-
    (   nonvar(Term), call(Goal, Term, New) -> Mapped = New
    ;   compound(Term) -> mapargs(system:mapsubterms(Goal), Term, Mapped)
    ;   Mapped = Term
    ).

%! varnumbers(+Term, -Copy): Copy has a variable for each '$VAR'(N) that numbervars/3 put in Term.
varnumbers(Term, Copy) :-
    findall(N-_, ( sub_term(Part, Term), nonvar(Part), Part = '$VAR'(N) ), Pairs),
    sort(1, @<, Pairs, Distinct), list_to_assoc(Distinct, Variables),
    mapsubterms(system:variable_numbered(Variables), Term, Copy).

variable_numbered(Variables, '$VAR'(N), Variable) :- get_assoc(N, Variables, Variable).

%! strip_module(+Qualified, -Module, -Term): Qualified is Module:Term, or Term in the module user.
strip_module(Qualified, Module, Term) :- innermost_module(Qualified, user, Module, Term).

innermost_module(Qualified, Outer, Module, Term) :-
    (   nonvar(Qualified), Qualified = Inner:Rest, atom(Inner)
    ->  innermost_module(Rest, Inner, Module, Term)
    ;   Module = Outer, Term = Qualified
    ).

%! subsumes(?General, ?Specific): Specific is an instance of General, and they are unified.
%! subsumes_chk(?General, ?Specific): an older name for subsumes_term/2.
%! variant(?Term, ?Other): the same as Term =@= Other.
subsumes(General, Specific) :- subsumes_term(General, Specific), General = Specific.
subsumes_chk(General, Specific) :- subsumes_term(General, Specific).
variant(Term, Other) :- Term =@= Other.
