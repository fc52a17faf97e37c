% Unit tests, as SWI-Prolog's plunit runs them. Between begin_tests and end_tests, the loader
% turns each test into a fact '$test'(Unit, Name, Options, Body, File:Line), and it gives each unit
% a fact '$test_unit'(Unit, Options). A test's outcome is passed, failed, blocked or skipped.

%! run_tests: runs every test, reports on user_error, and fails if any test does.
%! run_tests(+Which): the same, for a Unit, a Unit:Test or a list of those.
run_tests :-
    findall(Unit, clause('$test_unit'(Unit, _), true), Units),
    list_to_set(Units, Distinct), run_tests(Distinct).

run_tests(Which) :-
    ( is_list(Which) -> Specs = Which ; Specs = [Which] ),
    maplist(system:unit_outcomes, Specs, Lists), append(Lists, Outcomes),
    maplist(system:outcome_count(Outcomes), [passed, failed, blocked], [Passed, Failed, Blocked]),
    report_count(Blocked, blocked), report_count(Failed, failed),
    (   Passed + Failed + Blocked =:= 0 -> report_line("% No tests to run", [])
    ;   Failed + Blocked =:= 0, Passed > 1 -> report_line("% All ~D tests passed", [Passed])
    ;   report_count(Passed, passed)
    ),
    Failed =:= 0.

outcome_count(Outcomes, Outcome, Count) :- aggregate_all(count, member(Outcome, Outcomes), Count).

report_count(0, _) :- !.
report_count(1, Outcome) :- !, report_line("% 1 test ~w", [Outcome]).
report_count(Count, Outcome) :- report_line("% ~D tests ~w", [Count, Outcome]).

report_line(Template, Arguments) :-
    flush_output, format(user_error, "~N", []), format(user_error, Template, Arguments),
    nl(user_error).

unit_outcomes(Spec, Outcomes) :-
    must_be(nonvar, Spec),
    ( Spec = Unit:Names -> true ; Unit = Spec ),
    ( clause('$test_unit'(Unit, Given), true) -> true ; existence_error(unit_test, Unit) ),
    test_options(Given, Options),
    report_line("% PL-Unit: ~w", [Spec]),
    Tests = findall(Outcome, system:unit_outcome(Unit, Names, Outcome), Found),
    within_options(Options, Tests, Found, unit(Unit), Outcomes),
    ( nonvar(Names), Outcomes == [] -> existence_error(unit_test, Spec) ; true ).

unit_outcome(Unit, Names, Outcome) :-
    clause('$test'(Unit, Name, Given, Body, Place), true),
    ( var(Names) -> true ; is_list(Names) -> memberchk(Name, Names) ; Name = Names ),
    catch(( test_options(Given, Options), test_instance(Options, Name, Label) ), Error, true),
    (   var(Error)
    ->  Test = test(Label, Place), Run = system:test_outcome(Options, Body, Test, Found),
        within_options(Options, Run, [Found], Test, [Outcome])
    ;   report_verdict(raised(Error), test(Name, Place), Outcome)
    ).

% A test with the option forall(Generator) is one test for each solution.
test_instance(Options, Name, Label) :-
    (   memberchk(forall(Generator), Options)
    ->  term_variables(Generator, Values), call(Generator),
        format(atom(Label), "~q (forall bindings = ~q)", [Name, Values])
    ;   format(atom(Label), "~q", [Name])
    ).

test_options(Given, Options) :-
    ( is_list(Given) -> List = Given ; List = [Given] ),
    maplist(system:test_option, List, Options).

test_option(Option, _) :- var(Option), !, instantiation_error(Option).
test_option(false, fail) :- !.
test_option(error(Formal), throws(error(Formal, _))) :- !.
test_option(error(Formal, Context), throws(error(Formal, Context))) :- !.
test_option(exception(Ball), throws(Ball)) :- !.
test_option(Option, Option) :-
    memberchk(Option, [true, fail, nondet, true(_), all(_), set(_), throws(_), forall(_), setup(_),
        cleanup(_), condition(_), blocked(_), fixme(_), sto(_), occurs_check(_), timeout(_)]), !.
test_option(Comparison, true(Comparison)) :- functor(Comparison, _, 2), !.
% An option that is misspelled must not leave a test that checks nothing.
test_option(Option, _) :- domain_error(test_option, Option).

% Calls the Goal that finds some outcomes, if and as the options of a unit or a test allow.
within_options(Options, Goal, Found, Subject, Outcomes) :-
    option(condition(Condition), Options, true),
    option(setup(Setup), Options, true), option(cleanup(Cleanup), Options, true),
    (   memberchk(blocked(Reason), Options)
    ->  report_on(Subject, "%", "blocked: ~w", [Reason]), Outcomes = [blocked]
    ;   attempt_goal(Condition, Allowed),
        ( Allowed == passed -> attempt_goal(Setup, Ready) ; Ready = Allowed ),
        (   Allowed == failed -> Outcomes = [skipped]
        ;   Ready == passed -> call_cleanup(once(Goal), Cleanup), Outcomes = Found
        ;   report_verdict(in_setup(Ready), Subject, Outcome), Outcomes = [Outcome]
        )
    ).

attempt_goal(Goal, Verdict) :-
    (   catch(Goal, Ball, true)
    ->  ( var(Ball) -> Verdict = passed ; Ball == '$aborted' -> abort ; Verdict = raised(Ball) )
    ;   Verdict = failed
    ).

test_outcome(Options, Body, Test, Outcome) :-
    test_verdict(Options, Body, Verdict),
    (   memberchk(fixme(Reason), Options), Verdict \== passed
    ->  report_on(Test, "%", "is still to be fixed: ~w", [Reason]), Outcome = skipped
    ;   report_verdict(Verdict, Test, Outcome)
    ).

test_verdict(Options, Body, Verdict) :-
    ( memberchk(all(Comparison), Options), Kind = all ; memberchk(set(Comparison), Options) ), !,
    Comparison =.. [Relation, Template, Listed],
    attempt_goal(findall(Template, Body, Answers), Ran),
    (   Ran \== passed -> Verdict = Ran
    ;   Kind == all -> answers_verdict(Relation, Answers, Listed, Verdict)
    ;   sort(Answers, Got), sort(Listed, Wanted), answers_verdict(Relation, Got, Wanted, Verdict)
    ).
test_verdict(Options, Body, Verdict) :-
    % The cleanup has run by the time that the body succeeds only if it left no choice point.
    attempt_goal(( call_cleanup(Body, Done = true), copy_term(Done, WasDone) ), Ran),
    (   memberchk(throws(Wanted), Options)
    ->  (   Ran = raised(Ball)
        ->  (   subsumes_term(Wanted, Ball) -> Verdict = passed
            ;   Verdict = wrong(error, Wanted, Ball)
            )
        ;   Verdict = no_error(Wanted)
        )
    ;   memberchk(fail, Options)
    ->  ( Ran == failed -> Verdict = passed ; Ran == passed -> Verdict = succeeded ; Verdict = Ran )
    ;   Ran \== passed -> Verdict = Ran
    ;   member(true(Check), Options), attempt_goal(Check, Checked), Checked \== passed
    ->  check_verdict(Checked, Check, Verdict)
    ;   var(WasDone), \+ memberchk(nondet, Options) -> Verdict = choice_point
    ;   Verdict = passed
    ).

answers_verdict(Relation, Got, Wanted, Verdict) :-
    attempt_goal(system:maplist(Relation, Got, Wanted), Compared),
    ( Compared == failed -> Verdict = wrong(answers, Wanted, Got) ; Verdict = Compared ).

check_verdict(raised(Ball), _, raised(Ball)).
check_verdict(failed, Check, Verdict) :-
    (   Check =.. [Relation, Got, Wanted], memberchk(Relation, [=, ==, =:=, =@=])
    ->  Verdict = wrong(answer, Wanted, Got)
    ;   Verdict = untrue(Check)
    ).

report_verdict(passed, _, passed) :- !.
report_verdict(choice_point, Test, passed) :- !,
    report_on(Test, "Warning:", "succeeded with a choice point; if it should, add nondet", []).
report_verdict(Verdict, Test, failed) :-
    verdict_text(Verdict, Template, Arguments), report_on(Test, "ERROR:", Template, Arguments).

verdict_text(failed, "failed", []).
verdict_text(succeeded, "must fail, but succeeded", []).
verdict_text(untrue(Check), "wrong answer: ~q does not hold", [Check]).
verdict_text(no_error(Wanted), "raised no error~n    Expected: ~q", [Wanted]).
verdict_text(wrong(What, Wanted, Got), Template, [What, Wanted, Got]) :-
    Template = "wrong ~w~n    Expected: ~q~n    Got:      ~q".
verdict_text(raised(Ball), "received error: ~w", [Text]) :- message_to_string(Ball, Text).
verdict_text(in_setup(Verdict), Template, Arguments) :-
    verdict_text(Verdict, Rest, Arguments), string_concat("its setup ", Rest, Template).

report_on(Subject, Prefix, Template, Arguments) :-
    \+ \+ ( numbervars(Arguments), format(string(Text), Template, Arguments),
            (   Subject = test(Label, File:Line)
            ->  report_line("~w ~w:~w: test ~w: ~w", [Prefix, File, Line, Label, Text])
            ;   Subject = unit(Unit), report_line("~w unit ~q: ~w", [Prefix, Unit, Text])
            ) ).
