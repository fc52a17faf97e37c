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

%! divmod/4
divmod(X, Y, Quotient, Remainder) :- Quotient is X div Y, Remainder is X mod Y.

%! option/2, option/3
option(Option, Options) :-
    functor(Option, Name, Arity), functor(General, Name, Arity),
    memberchk(General, Options), Option = General.
option(Option, Options, Default) :-
    functor(Option, Name, Arity), functor(General, Name, Arity),
    ( memberchk(General, Options) -> Option = General ; arg(1, Option, Default) ).

%! ansi_format/3
ansi_format(_, Template, Arguments) :- format(Template, Arguments).

%! tty_clear/0
tty_clear :- write('\e[H\e[2J').

%! main/0
main :-
    ( current_predicate(main/1) -> true ; existence_error(procedure, main/0) ),
    current_prolog_flag(argv, Arguments), call(main, Arguments).

%! initialization/1
initialization(Goal) :- once(Goal).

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

%! read_string/5
read_string(Stream, Separators, Padding, Separator, String) :-
    string_codes(Separators, Stops), codes_until(Stream, [-1|Stops], Separator, Codes),
    string_codes(Padded, Codes), split_string(Padded, "", Padding, [String]).

codes_until(Stream, Stops, Stop, Codes) :-
    get_code(Stream, Code),
    (   memberchk(Code, Stops)
    ->  Stop = Code, Codes = []
    ;   Codes = [Code|More], codes_until(Stream, Stops, Stop, More)
    ).

%! date_time_value/3
date_time_value(Field, date(Y, M, D, H, Mn, S, _, _, _), Value) :-
    member(Field-Value,
           [year-Y, month-M, day-D, hour-H, minute-Mn, second-S, date-date(Y, M, D), time-time(H, Mn, S)]).

%! abort/0
abort :- throw('$aborted').

%! dcg_translate_rule/2
dcg_translate_rule(Rule, Clause) :- Rule = (_ --> _), expand_term(Rule, Clause).
