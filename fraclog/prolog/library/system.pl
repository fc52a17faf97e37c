% Small conveniences.

%! gensym/2, reset_gensym/1
gensym(Base, Atom) :- atom_concat('$gensym ', Base, Key), flag(Key, N, N + 1), Next is N + 1, atom_concat(Base, Next, Atom).
reset_gensym(Base) :- atom_concat('$gensym ', Base, Key), flag(Key, _, 0).

%! time/1
time(Goal) :-
    statistics(inferences, Before), Start is cputime,
    ( call(Goal) *-> time_since(Before, Start) ; time_since(Before, Start), fail ).

time_since(Before, Start) :-
    statistics(inferences, After), Inferences is After - Before, Seconds is cputime - Start,
    format(user_error, "% ~D inferences, ~3f CPU seconds~n", [Inferences, Seconds]).

%! sub_term/2, subsumes_chk/2
sub_term(Term, Term).
sub_term(Part, Term) :- compound(Term), arg(_, Term, Argument), sub_term(Part, Argument).
subsumes_chk(General, Specific) :- subsumes_term(General, Specific).

%! divmod/4
divmod(X, Y, Quotient, Remainder) :- Quotient is X div Y, Remainder is X mod Y.

%! option/2, option/3
option(Option, Options) :-
    functor(Option, Name, Arity), functor(General, Name, Arity),
    memberchk(General, Options), Option = General.
option(Option, Options, Default) :-
    functor(Option, Name, Arity), functor(General, Name, Arity),
    ( memberchk(General, Options) -> Option = General ; arg(1, Option, Default) ).

%! writef/1, writef/2
writef(Template) :- writef(Template, []).
writef(Template, Arguments) :- atom_chars(Template, Chars), writef_chars(Chars, Arguments).

writef_chars([], _).
writef_chars([Char|Chars], Arguments) :-
    (   Char == '%', Chars = [Code|Rest], Arguments = [First|Others],
        memberchk(Code-Directive, [w-"~w", d-"~w", p-"~p", s-"~s"])
    ->  format(Directive, [First]), writef_chars(Rest, Others)
    ;   Char == (\), Chars = [Code|Rest], memberchk(Code, [n, l])
    ->  nl, writef_chars(Rest, Arguments)
    ;   put_char(Char), writef_chars(Chars, Arguments)
    ).

%! get0/1, get/1, put/1, skip/1, ttyflush/0
get0(Code) :- get_code(Code).
get(Code) :- get_code(Next), ( between(0, 32, Next) -> get(Code) ; Code = Next ).
put(Code) :- put_char(Code).
skip(Char) :-
    ( integer(Char) -> Code = Char ; char_code(Char, Code) ),
    repeat, get_code(Next), memberchk(Next, [Code, -1]), !.
ttyflush :- flush_output.

%! ansi_format/3
ansi_format(_, Template, Arguments) :- format(Template, Arguments).

%! concat/3
concat(Front, Back, Atom) :- atom_concat(Front, Back, Atom).

%! recorda/2, recordz/2, recorded/2, recorda/3, recordz/3, recorded/3, erase/1
% Records are facts of '$recorded'/3, so that they too are held in the model.
recorda(Key, Term) :- recorda(Key, Term, _).
recordz(Key, Term) :- recordz(Key, Term, _).
recorded(Key, Term) :- recorded(Key, Term, _).

recorda(Key, Term, Reference) :- record_for(Key, Term, Reference, Record), asserta(Record).
recordz(Key, Term, Reference) :- record_for(Key, Term, Reference, Record), assertz(Record).
recorded(Key, Term, Reference) :- clause('$recorded'(Key, Term, Reference), true).
erase(Reference) :- must_be(atom, Reference), retractall('$recorded'(_, _, Reference)).

record_for(Key, Term, Reference, '$recorded'(Key, Term, Reference)) :-
    must_be(nonvar, Key),
    repeat, gensym('$record', Reference), \+ recorded(_, _, Reference), !.
