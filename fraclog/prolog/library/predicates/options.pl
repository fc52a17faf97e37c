% Lists of options, such as [depth(3), quiet(true)].

%! option(?Option, +Options): Option, such as depth(D), is in the list Options.
%! option(?Option, +Options, +Default): the same, but with the value Default if it is not.
%! select_option(?Option, +Options, -Others): Option is in Options, and Others are the rest.
option(Option, Options) :- select_option(Option, Options, _).
option(Option, Options, Default) :-
    ( select_named(Option, Options, Found, _) -> Option = Found ; arg(1, Option, Default) ).
select_option(Option, Options, Others) :- select_named(Option, Options, Option, Others).

% Only the first option of a name counts. It may be written Name = Value.
select_named(Option, Options, Found, Others) :-
    must_be(list, Options), functor(Option, Name, Arity), functor(General, Name, Arity),
    (   selectchk(General, Options, Rest) -> true
    ;   Arity =:= 1, selectchk(Name = Value, Options, Rest), arg(1, General, Value)
    ),
    Found = General, Others = Rest.
