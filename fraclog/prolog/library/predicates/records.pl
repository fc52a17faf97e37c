% The recorded database.

%! recorda(+Key, +Term): records Term first under Key.
%! recordz(+Key, +Term): records Term last under Key.
%! recorded(?Key, ?Term): Term is recorded under Key.
%! recorda(+Key, +Term, -Reference): as recorda/2, with a Reference for erase/1.
%! recordz(+Key, +Term, -Reference): as recordz/2, with a Reference for erase/1.
%! recorded(?Key, ?Term, ?Reference): as recorded/2, with a Reference for erase/1.
%! instance(+Reference, ?Term): Term is the record that has this Reference.
%! erase(+Reference): removes a record.
% Records are facts of '$recorded'/3, so that they too are held in the model.
recorda(Key, Term) :- recorda(Key, Term, _).
recordz(Key, Term) :- recordz(Key, Term, _).
recorded(Key, Term) :- recorded(Key, Term, _).

recorda(Key, Term, Reference) :- record_for(Key, Term, Reference, Record), asserta(Record).
recordz(Key, Term, Reference) :- record_for(Key, Term, Reference, Record), assertz(Record).
recorded(Key, Term, Reference) :- clause('$recorded'(Key, Term, Reference), true).
instance(Reference, Term) :- record_check(Reference), recorded(_, Term, Reference), !.
erase(Reference) :- record_check(Reference), retract('$recorded'(_, _, Reference)), !.

record_check(Reference) :-
    (   atom(Reference), atom_concat('$record', _, Reference) -> true
    ;   must_be(nonvar, Reference), type_error(db_reference, Reference)
    ).

% Of a compound key, only the name and arity count. A model may hold records from another run.
record_for(Key, Term, Reference, '$recorded'(General, Term, Reference)) :-
    must_be(nonvar, Key), must_be(var, Reference),
    functor(Key, Name, Arity), functor(General, Name, Arity),
    repeat, gensym('$record', Reference), \+ recorded(_, _, Reference), !.
