% Jobs whose work is proportional to N. Each is a clause of job(Name, N).
:- dynamic queued/2, seen/1, keyed/2, count/1.
:- table even/2, odd/2, ring/2, cost(_, _, min), total(_, sum).

even(_, 0).
even(N, X) :- odd(N, Y), Y < N, X is Y + 1.
odd(N, X) :- even(N, Y), X is Y + 1.

ring(N, X) :- Y is (X + 1) mod N, ring(N, Y).
ring(_, 0).

cost(_, 0, 0).
cost(N, Y, Cost) :- cost(N, X, Before), X < N, member(Step-Price, [1-1, 2-3]), Y is X + Step, Cost is Before + Price.

total(N, X) :- between(1, N, X).

rethrown(0) :- !, throw(bottom).
rethrown(N) :- M is N - 1, catch(rethrown(M), Ball, throw(Ball)).

neighbours(_, [_]) :- !.
neighbours(Relation, [X, Y|Rest]) :- call(Relation, X, Y), neighbours(Relation, [Y|Rest]).

filed(Key, Before, After) :- put_assoc(Key, Before, Key, After).

first_of(_) --> [_].
consumed([]).
consumed([X|Xs]) :- phrase(first_of(Xs), [X|Xs], Rest), consumed(Rest).

:- table depth/2, stamped/2.
depth(0, 0).
depth(N, Depth) :- succ(M, N), depth(M, Less), succ(Less, Depth).
stamped(N, Now-Depth) :- now(Now), depth(N, Depth).

job('a visited set of lists', N) :-
    forall(( between(1, N, I), A is I mod 8, B is I // 8 mod 8, C is I // 64 ),
           ( seen([A, B, C]) -> true ; assertz(seen([A, B, C])) )).
job('a queue behind other keys', N) :-
    forall(between(1, N, I), ( assertz(queued(a, I)), assertz(queued(b, I)) )),
    forall(between(1, N, _), once(retract(queued(b, _)))).
job('rules asserted, called and retracted by key', N) :-
    forall(between(1, N, I), ( assertz((keyed(I, X) :- X = I)), keyed(I, _) )),
    forall(between(1, N, I), retract((keyed(I, _) :- _))).
job('a counter', N) :-
    assertz(count(0)), forall(between(1, N, I), ( retract(count(_)), assertz(count(I)) )).
job('new predicates', N) :-
    forall(between(1, N, I), ( atom_concat(p, I, Name), dynamic(Name/0), \+ Name )),
    forall(between(1, N, I), ( atom_concat(p, I, Name), assertz(Name) )).
job('a large global variable', N) :-
    numlist(1, N, List), nb_setval(list, List), forall(between(1, N, _), nb_getval(list, _)).
job('mutually recursive tables', N) :- aggregate_all(count, even(N, _), _).
job('a ring of tabled calls', N) :- ring(N, 0).
job('least costs in a moded table', N) :- aggregate_all(count, cost(N, _, _), _).
job('a sum in a moded table', N) :- total(N, _).
job('building a string', N) :-
    with_output_to(string(Text), forall(between(1, N, I), format("~d,", [I]))), split_string(Text, ",", "", _).
job('an association list', N) :- numlist(1, N, Keys), empty_assoc(Empty), foldl(filed, Keys, Empty, _).
job('findall and setof', N) :-
    findall(K-X, ( between(1, N, X), K is X mod 100 ), Pairs), setof(K-Xs, setof(X, member(K-X, Pairs), Xs), _).
job('an error thrown through every level', N) :- catch(rethrown(N), bottom, true).
job('aliased variables', N) :- length(Vars, N), neighbours(=, Vars), Vars = [X|_], maplist(==(X), Vars).
job('copies among constraints', N) :- length(Vars, N), neighbours(dif, Vars), findall(f(_), between(1, N, _), _).
job('phrase down a long list', N) :- numlist(1, N, Items), consumed(Items).
job('patterns that end in a variable', N) :-
    forall(between(1, N, I), assertz(reply([what, is, I|_]))),
    forall(between(1, N, I), reply([what, is, I, for])).
job('a growing lexicon, over one long text', N) :-
    numlist(1, N, Text), forall(member(I, Text), ( assertz((word(S0, S) :- S0 = [I|S])), word([I|Text], _) )).
job('pure tables beneath a changing one', N) :-
    assertz(now(0)), forall(between(1, N, I), ( retract(now(_)), assertz(now(I)), stamped(I, _) )).
