% A term rewriter that takes terms apart with functor/3 and arg/3. Its laws are facts with variables.
law(add(zero, Y), Y).
law(add(s(X), Y), s(add(X, Y))).
law(mul(zero, _), zero).
law(mul(s(X), Y), add(Y, mul(X, Y))).
law(square(X), mul(X, X)).
law(even(zero), yes).
law(even(s(X)), negated(even(X))).
law(negated(yes), no).
law(negated(no), yes).
law(upto(zero), nil).
law(upto(s(X)), cons(X, upto(X))).
law(total(nil), zero).
law(total(cons(X, Xs)), add(square(X), total(Xs))).

normal(Term, Term) :- atomic(Term), !.
normal(Term, Normal) :-
    functor(Term, Name, Arity), functor(Inner, Name, Arity),
    normal_arguments(Arity, Term, Inner),
    ( law(Inner, Next) -> normal(Next, Normal) ; Normal = Inner ).

normal_arguments(0, _, _) :- !.
normal_arguments(Place, Term, Inner) :-
    arg(Place, Term, Argument), arg(Place, Inner, Normal), normal(Argument, Normal),
    Before is Place - 1, normal_arguments(Before, Term, Inner).

answer(Parity) :- normal(even(total(upto(s(s(s(s(s(zero)))))))), Parity).
