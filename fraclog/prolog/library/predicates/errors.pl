% Checking arguments, raising errors and cleaning up after them.

%! instantiation_error(?Culprit): raises the error for an argument that has no value yet.
%! type_error(+Type, +Culprit): raises the error for an argument of the wrong type.
%! domain_error(+Domain, +Culprit): raises the error for a value that is not allowed.
%! existence_error(+Kind, +Culprit): raises the error for something that is not there.
%! permission_error(+Action, +Kind, +Culprit): raises the error for an action that is not allowed.
%! representation_error(+What): raises the error for a value that cannot be represented.
%! resource_error(+What): raises the error for something that has run out.
%! syntax_error(+Reason): raises the error for text that cannot be read.
%! uninstantiation_error(+Culprit): raises the error for an argument that should be unbound.
instantiation_error(_) :- throw(error(instantiation_error, _)).
type_error(Type, Culprit) :- throw(error(type_error(Type, Culprit), _)).
domain_error(Domain, Culprit) :- throw(error(domain_error(Domain, Culprit), _)).
existence_error(Kind, Culprit) :- throw(error(existence_error(Kind, Culprit), _)).
permission_error(Action, Kind, Culprit) :- throw(error(permission_error(Action, Kind, Culprit), _)).
representation_error(What) :- throw(error(representation_error(What), _)).
resource_error(What) :- throw(error(resource_error(What), _)).
syntax_error(Reason) :- throw(error(syntax_error(Reason), _)).
uninstantiation_error(Culprit) :- throw(error(uninstantiation_error(Culprit), _)).

%! must_be(+Type, ?Term): raises an error unless Term is of a Type such as integer or list(atom).
%! is_of_type(+Type, ?Term): Term is of a Type that must_be/2 knows.
must_be(Type, X) :- ( is_of_type(Type, X) -> true ; type_refused(Type, X) ).

is_of_type(Type, _) :- var(Type), !, instantiation_error(Type).
is_of_type(var, X) :- !, var(X).
is_of_type(nonvar, X) :- !, nonvar(X).
is_of_type(integer, X) :- !, integer(X).
is_of_type(list, X) :- !, is_list(X).
is_of_type(list(Type), X) :- !, is_list(X), maplist(system:is_of_type(Type), X).
is_of_type(proper_list, X) :- !, is_list(X).
is_of_type(list_or_partial_list, X) :- !, ( var(X) -> true ; \+ \+ catch(length(X, _), _, fail) ).
is_of_type(any, _) :- !.
is_of_type(char, X) :- !, atom(X), atom_length(X, 1).
is_of_type(chars, X) :- !, is_of_type(list(char), X).
is_of_type(code, X) :- !, integer(X), X >= 0, X =< 0x10FFFF.
is_of_type(codes, X) :- !, is_of_type(list(code), X).
is_of_type(constant, X) :- !, atomic(X).
is_of_type(text, X) :- !, \+ number(X), catch(text_to_string(X, _), _, fail).
is_of_type(nonneg, X) :- !, integer(X), X >= 0.
is_of_type(positive_integer, X) :- !, integer(X), X > 0.
is_of_type(negative_integer, X) :- !, integer(X), X < 0.
is_of_type(bool, X) :- !, is_of_type(boolean, X).
is_of_type(boolean, X) :- !, ( X == true -> true ; X == false ).
is_of_type(assoc, X) :- !, nonvar(X), ( X == t -> true ; X = t(_, _, Lean, _, _), atom(Lean) ).
is_of_type(pair, X) :- !, nonvar(X), X = _-_.
is_of_type(oneof(Options), X) :- !, nonvar(X), \+ \+ memberchk(X, Options).
is_of_type(between(Low, High), X) :- !,
    ( integer(Low), integer(High) -> integer(X) ; number(X) ), X >= Low, X =< High.
is_of_type(Type, X) :-
    (   memberchk(Type, [atom, atomic, callable, number, float, compound, ground, string, rational])
    ->  call(system:Type, X)
    ;   existence_error(type, Type)
    ).

type_refused(var, X) :- !, uninstantiation_error(X).
type_refused(Type, X) :- ( var(X) ; Type == ground ), !, instantiation_error(X).
type_refused(list(Type), X) :-
    is_of_type(list_or_partial_list, X), !, must_be(list, X), maplist(system:must_be(Type), X).
type_refused(list, X) :- is_of_type(list_or_partial_list, X), !, instantiation_error(X).
type_refused(Type, X) :-
    memberchk(Type, [nonneg, positive_integer, negative_integer]), \+ integer(X), !,
    type_error(integer, X).
type_refused(Type, X) :- type_error(Type, X).

%! assertion(:Goal): raises an error unless Goal holds. It binds nothing.
assertion(Goal) :-
    (   \+ \+ catch(Goal, Ball, throw(error(assertion_error(Ball, user:Goal), _))) -> true
    ;   throw(error(assertion_error(fail, user:Goal), _))
    ).

%! catch_with_backtrace(:Goal, ?Ball, :Recovery): the same as catch/3.
catch_with_backtrace(Goal, Ball, Recovery) :- catch(Goal, Ball, Recovery).

%! setup_call_cleanup(:Setup, :Goal, :Cleanup): calls Setup, Goal and, however Goal ends, Cleanup.
setup_call_cleanup(Setup, Goal, Cleanup) :- once(Setup), call_cleanup(Goal, Cleanup).
