% Queen Victoria's family, from chapter 1 of Clocksin and Mellish's "Programming in Prolog".
%
%   ?- sister_of(alice, Who).
%   ?- ancestor(victoria, Who).

male(albert).
male(edward).

female(alice).
female(victoria).

% parents(Child, Mother, Father)
parents(edward, victoria, albert).
parents(alice, victoria, albert).

mother(Mother, Child) :- parents(Child, Mother, _).
father(Father, Child) :- parents(Child, _, Father).

parent(Parent, Child) :- mother(Parent, Child).
parent(Parent, Child) :- father(Parent, Child).

sibling(One, Other) :-
    parents(One, Mother, Father),
    parents(Other, Mother, Father),
    One \== Other.

sister_of(Sister, Person) :- female(Sister), sibling(Sister, Person).
brother_of(Brother, Person) :- male(Brother), sibling(Brother, Person).

ancestor(Ancestor, Person) :- parent(Ancestor, Person).
ancestor(Ancestor, Person) :- parent(Ancestor, Child), ancestor(Child, Person).
