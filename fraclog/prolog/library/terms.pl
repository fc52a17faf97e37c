% The parts of a term.

%! sub_term/2, sub_var/2, contains_term/2, free_of_term/2, occurrences_of_term/3
sub_term(Term, Term).
sub_term(Part, Term) :- compound(Term), arg(_, Term, Argument), sub_term(Part, Argument).

sub_var(Wanted, Term) :- sub_term(Part, Term), Part == Wanted, !.
contains_term(Part, Term) :- sub_term(Part, Term), !.
free_of_term(Part, Term) :- \+ sub_term(Part, Term).
occurrences_of_term(Part, Term, Count) :- aggregate_all(count, sub_term(Part, Term), Count).

%! mapargs/3
mapargs(Goal, Term, Mapped) :-
    ( nonvar(Term) -> functor(Term, Name, Arity) ; functor(Mapped, Name, Arity) ),
    functor(Term, Name, Arity), functor(Mapped, Name, Arity),
    Term =.. [_|Arguments], Mapped =.. [_|Results],
    maplist(Goal, Arguments, Results).

%! subsumes_chk/2, variant/2
subsumes_chk(General, Specific) :- subsumes_term(General, Specific).
variant(Term, Other) :- Term =@= Other.
