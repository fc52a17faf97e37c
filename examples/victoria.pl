% The six facts of Levy and Pollack's section 7, after Clocksin and Mellish.
male(albert).
male(edward).
female(alice).
female(victoria).
parent(victoria).
parent(albert).
