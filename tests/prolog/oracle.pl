% Reads job(Program, Goal, MostAnswers) terms, and reports each as tests/prolog/table.py does.
:- module(oracle, [main/0]).

main :-
    set_stream(user_input, encoding(utf8)),
    set_stream(user_output, encoding(utf8)),
    prompt(_, ''),
    repeat,
    read(Job),
    (   Job = job(Program, Goal, Most)
    ->  report(Program, Goal, Most), put_code(0), fail
    ;   !
    ).

report(Program, Text, Most) :-
    gensym(case, Module),
    open_string(Program, Source),
    load_files(Module:Module, [stream(Source)]),
    term_string(Goal, Text, [variable_names(Names), module(Module)]),
    exclude([Name=_]>>sub_atom(Name, 0, _, _, '_'), Names, Shown),
    with_output_to(string(Printed), findall(A, answer(Module:Goal, Shown, Most, A), Answers)),
    (   Answers == []
    ->  write(false)
    ;   atomic_list_concat(Answers, ' ; ', Line), write(Line)
    ),
    (   Printed == ""
    ->  true
    ;   format("~nprints ~q", [Printed])
    ).

answer(Goal, Shown, Most, Answer) :-
    catch(limit(Most, Goal), Ball, true),
    (   var(Ball)
    ->  bindings(Shown, Answer)
    ;   ( Ball = error(Term, _) -> Kind = error ; Term = Ball, Kind = thrown ),
        without_modules(Term, Plain),
        texts([Plain], [Text]),
        format(atom(Answer), "~w: ~w", [Kind, Text])
    ).

without_modules(existence_error(procedure, _:Key), existence_error(procedure, Key)) :- !.
without_modules(Term, Term).

bindings([], true) :- !.
bindings(Shown, Answer) :-
    maplist([Name=Value, Name, Value]>>true, Shown, Names, Values),
    texts(Values, Texts),
    maplist([N, T, Binding]>>format(atom(Binding), "~w = ~w", [N, T]), Names, Texts, Bindings),
    atomic_list_concat(Bindings, ', ', Answer).

texts(Terms, Texts) :-
    copy_term(Terms, Plain, _),
    term_variables(Plain, Variables),
    foldl(name_variable, Variables, Names, 1, _),
    maplist(text(Names), Plain, Texts).

name_variable(Variable, Name=Variable, N, Next) :- atom_concat('_', N, Name), Next is N + 1.

text(Names, Term, Text) :-
    format(string(Text), "~W", [Term, [quoted(true), priority(699), variable_names(Names)]]).
