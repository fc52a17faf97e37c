% A meta-interpreter that counts its steps, running the towers of Hanoi.
statement(moves(0, _, _, _, Rest, Rest), true).
statement(moves(N, From, To, Spare, Moves, Rest),
          ( host(N > 0), host(Fewer is N - 1),
            moves(Fewer, From, Spare, To, Moves, [From-To|Later]),
            moves(Fewer, Spare, To, From, Later, Rest) )).

proved(true, Steps, Steps) :- !.
proved((First, Second), Before, After) :- !, proved(First, Before, Between), proved(Second, Between, After).
proved(host(Goal), Steps, Steps) :- !, call(Goal).
proved(Goal, Before, After) :- statement(Goal, Body), Next is Before + 1, proved(Body, Next, After).

answer(Steps-Length) :- proved(moves(8, a, b, c, Moves, []), 0, Steps), length(Moves, Length).
