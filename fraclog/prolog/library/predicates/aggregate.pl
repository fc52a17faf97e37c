% Counting, summing, limiting and ordering solutions.

%! aggregate_all(+Spec, :Goal, -Result): count, sum(X), max(X), min(X), bag(X) or set(X) over Goal.
%! aggregate_all(+Spec, ?Witness, :Goal, -Result): the same, with each Witness counted once.
%! aggregate(+Spec, :Goal, -Result): an aggregate for each value of Goal's other variables.
%! aggregate(+Spec, ?Witness, :Goal, -Result): the same, with each Witness counted once.
aggregate_all(Spec, Goal, Result) :-
    aggregate_template(Spec, Template),
    unquantified(Goal, Plain), findall(Template, Plain, Values),
    aggregate_values(Spec, Values, Result).

aggregate_all(Spec, Witness, Goal, Result) :-
    aggregate_template(Spec, Template),
    aggregate_all(set(Witness-Template), Goal, Pairs), pairs_values(Pairs, Values),
    aggregate_values(Spec, Values, Result).

aggregate(Spec, Goal, Result) :-
    aggregate_template(Spec, Template),
    bagof(Template, Goal, Values),
    aggregate_values(Spec, Values, Result).

aggregate(Spec, Witness, Goal, Result) :-
    aggregate_template(Spec, Template),
    setof(Witness-Template, Goal, Pairs), pairs_values(Pairs, Values),
    aggregate_values(Spec, Values, Result).

unquantified(Goal, Plain) :-
    ( nonvar(Goal), Goal = _^Inner -> unquantified(Inner, Plain) ; Plain = Goal ).

aggregate_template(Spec, _) :- var(Spec), !, instantiation_error(Spec).
aggregate_template(count, 1) :- !.
aggregate_template(sum(X), X) :- !.
aggregate_template(max(X), X) :- !.
aggregate_template(min(X), X) :- !.
aggregate_template(bag(X), X) :- !.
aggregate_template(set(X), X) :- !.
aggregate_template(max(X, Witness), X-Witness) :- !.
aggregate_template(min(X, Witness), X-Witness) :- !.
aggregate_template(Spec, Templates) :-
    ( compound(Spec) -> true ; domain_error(aggregate_template, Spec) ),
    Spec =.. [_|Specs], maplist(system:aggregate_template, Specs, Templates).

aggregate_values(count, Values, Count) :- !, length(Values, Length), Count = Length.
aggregate_values(sum(_), Values, Sum) :- !, sum_list(Values, Sum).
aggregate_values(bag(_), Values, Bag) :- !, Bag = Values.
aggregate_values(set(_), Values, Set) :- !, sort(Values, Set).
aggregate_values(max(_), Values, Max) :- !, max_list(Values, Found), Max is Found.
aggregate_values(min(_), Values, Min) :- !, min_list(Values, Found), Min is Found.
aggregate_values(max(_, _), Pairs, max(X, Witness)) :- !, aggregate_best(1, Pairs, X-Witness).
aggregate_values(min(_, _), Pairs, min(X, Witness)) :- !, aggregate_best(-1, Pairs, X-Witness).
aggregate_values(Spec, Rows, Result) :-
    Spec =.. [Name|Specs], aggregate_columns(Specs, Rows, Results), Result =.. [Name|Results].

% Sign is 1 for the greatest and -1 for the least. Of equals, the first wins.
aggregate_best(Sign, [Expression-Witness|Pairs], Best) :-
    X is Expression, aggregate_best(Pairs, Sign, X, Witness, Best).

aggregate_best([], _, X, Witness, X-Witness).
aggregate_best([Expression-Other|Pairs], Sign, X, Witness, Best) :-
    Y is Expression,
    (   Sign * Y > Sign * X -> aggregate_best(Pairs, Sign, Y, Other, Best)
    ;   aggregate_best(Pairs, Sign, X, Witness, Best)
    ).

aggregate_columns([], _, []).
aggregate_columns([Spec|Specs], Rows, [Result|Results]) :-
    maplist(system:aggregate_cell, Rows, Column, Others),
    aggregate_values(Spec, Column, Result),
    aggregate_columns(Specs, Others, Results).

aggregate_cell([Value|Rest], Value, Rest).

%! foreach(:Generator, :Goal): calls one copy of Goal for each solution of Generator, together.
foreach(Generator, Goal) :-
    term_variables(Generator, Own), term_variables(Own-Goal, All), append(Own, Shared, All),
    findall(Shared-Goal, Generator, Instances),
    maplist(system:call_sharing(Shared), Instances).

call_sharing(Shared, Shared-Goal) :- call(Goal).

%! limit(+Count, :Goal): the first Count solutions of Goal.
%! offset(+Count, :Goal): the solutions of Goal after the first Count.
limit(Count, Goal) :-
    (   Count == infinite
    ->  call(Goal)
    ;   Count > 0, call_nth(Goal, Nth), ( Nth =:= Count -> ! ; true )
    ).
offset(Count, Goal) :- must_be(nonneg, Count), call_nth(Goal, Nth), Nth > Count.

%! group_by(?By, ?Template, :Goal, -List): a findall for each value of By.
% A variable that is in Template too is collected, and does not split the solutions.
group_by(By, Template, Goal, List) :-
    term_variables(Template, Collected), term_variables(Collected-By, Variables),
    append(Collected, Keys, Variables),
    findall(Keys-Template, Goal, Pairs), bagof(Item, system:member(Keys-Item, Pairs), List).

%! order_by(+Specs, :Goal): the solutions of Goal, sorted by a list of asc(Term) and desc(Term).
order_by(Specs, Goal) :-
    must_be(list, Specs), term_variables(Goal, Variables),
    findall(row(Variables, Specs), Goal, Rows),
    length(Specs, Count), order_from(Count, Specs, Rows, Ordered),
    member(row(Variables, _), Ordered).

% Stable sorts, the least significant first.
order_from(0, _, Rows, Rows) :- !.
order_from(Place, Specs, Rows, Ordered) :-
    nth1(Place, Specs, Spec),
    (   nonvar(Spec), memberchk(Spec-Order, [asc(_)-(@=<), desc(_)-(@>=)]) -> true
    ;   domain_error(order_specifier, Spec)
    ),
    map_list_to_pairs(system:order_key(Place), Rows, Pairs),
    sort(1, Order, Pairs, Sorted), pairs_values(Sorted, Next),
    Before is Place - 1, order_from(Before, Specs, Next, Ordered).

order_key(Place, row(_, Specs), Key) :- nth1(Place, Specs, Key).
