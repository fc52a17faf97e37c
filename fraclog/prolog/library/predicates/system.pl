% Counters, clocks, and the start and end of a program.

%! gensym(+Base, -Atom): Atom is Base followed by the next number: a1, a2 and so on.
%! reset_gensym(+Base): has gensym/2 count from 1 again.
gensym(Base, Atom) :-
    atom_concat('$gensym ', Base, Key), flag(Key, Last, Last + 1),
    Next is Last + 1, atom_concat(Base, Next, Atom).
reset_gensym(Base) :- atom_concat('$gensym ', Base, Key), flag(Key, _, 0).

%! get_flag(+Key, -Value): reads a counter of flag/3.
%! set_flag(+Key, +Value): sets a counter of flag/3.
get_flag(Key, Value) :- flag(Key, Found, Found), Value = Found.
set_flag(Key, Value) :- flag(Key, _, Value).

%! statistics: reports the CPU time so far, and this query's inferences.
%! time(:Goal): calls Goal, and reports its inferences and CPU time.
statistics :- time_since(0, 0).

time(Goal) :-
    statistics(inferences, Before), Start is cputime,
    ( call(Goal) *-> time_since(Before, Start) ; time_since(Before, Start), fail ).

time_since(Before, Start) :-
    statistics(inferences, After), Inferences is After - Before, Seconds is cputime - Start,
    format(user_error, "% ~D inferences, ~3f CPU seconds~n", [Inferences, Seconds]).

%! divmod(+X, +Y, -Quotient, -Remainder): Quotient is X div Y, and Remainder is X mod Y.
divmod(X, Y, Quotient, Remainder) :-
    must_be(integer, X), must_be(integer, Y), Quotient is X div Y, Remainder is X mod Y.

%! main: calls the program's main/1 with its arguments.
main :-
    ( current_predicate(main/1) -> true ; existence_error(procedure, main/0) ),
    current_prolog_flag(argv, Arguments), call(main, Arguments).

%! initialization(:Goal): calls Goal once. As a directive, it waits until the file has loaded.
%! initialization(:Goal, +When): as a directive, When may be now, after_load or main.
initialization(Goal, _) :- once(Goal).
initialization(Goal) :- once(Goal).

%! date_time_value(?Field, +Date, ?Value): Date has this year, month, day, hour, minute or second.
%! day_of_the_week(+Date, -Day): Day is 1 if date(Year, Month, Day) is a Monday, and so on to 7.
date_time_value(Field, date(Y, M, D, H, Mn, S, Offset, Zone, Summer), Value) :-
    Fields = [year-Y, month-M, day-D, hour-H, minute-Mn, second-S, utc_offset-Offset,
        time_zone-Zone, daylight_saving-Summer, date-date(Y, M, D), time-time(H, Mn, S)],
    ( var(Field) -> member(Field-Value, Fields) ; memberchk(Field-Value, Fields) ).
day_of_the_week(date(Y, M, D), Day) :-
    format_time(atom(Digit), '%u', date(Y, M, D)), atom_number(Digit, Day).

%! abort: ends the query.
abort :- throw('$aborted').

%! expand_term(+Term, -Expanded): applies term_expansion/2, and translates grammar rules.
expand_term(Term, Expanded) :-
    (   nonvar(Term), current_predicate(term_expansion/2), call(term_expansion, Term, Own) -> true
    ;   Own = Term
    ),
    ( is_list(Own) -> maplist(system:translated, Own, Expanded) ; translated(Own, Expanded) ).

translated(Term, Clause) :- ( dcg_translate_rule(Term, Found) -> Clause = Found ; Clause = Term ).

%! create_prolog_flag(+Flag, +Value, +Options): sets a flag, unless it has a value and keep(true).
create_prolog_flag(Flag, Value, Options) :-
    (   option(keep(true), Options), current_prolog_flag(Flag, _) -> true
    ;   set_prolog_flag(Flag, Value)
    ).
