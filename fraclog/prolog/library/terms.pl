% The parts of a term.

%! sub_term(?Part, +Term): Part is Term, or lies within it.
%! sub_var(+Part, +Term): something identical to Part is Term, or lies within it.
%! contains_term(?Part, +Term): Part unifies with some part of Term. Only the first counts.
%! free_of_term(?Part, +Term): Part unifies with no part of Term.
%! occurrences_of_term(?Part, +Term, -Count): Part unifies with Count parts of Term.
sub_term(Term, Term).
sub_term(Part, Term) :- compound(Term), arg(_, Term, Argument), sub_term(Part, Argument).

sub_var(Wanted, Term) :- sub_term(Part, Term), Part == Wanted, !.
contains_term(Part, Term) :- sub_term(Part, Term), !.
free_of_term(Part, Term) :- \+ sub_term(Part, Term).
occurrences_of_term(Part, Term, Count) :- aggregate_all(count, sub_term(Part, Term), Count).

%! mapargs(:Goal, ?Term, ?Mapped): as maplist/3, over the arguments of two terms of one name.
mapargs(Goal, Term, Mapped) :-
    ( nonvar(Term) -> functor(Term, Name, Arity) ; functor(Mapped, Name, Arity) ),
    functor(Term, Name, Arity), functor(Mapped, Name, Arity),
    Term =.. [_|Arguments], Mapped =.. [_|Results],
    maplist(Goal, Arguments, Results).

%! subsumes_chk(?General, ?Specific): an older name for subsumes_term/2.
%! variant(?Term, ?Other): the same as Term =@= Other.
subsumes_chk(General, Specific) :- subsumes_term(General, Specific).
variant(Term, Other) :- Term =@= Other.
