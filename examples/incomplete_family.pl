% Four generations of an invented family. Five true facts have been left out:
%
%     married(frank, sylvia)
%     mother(joan, martin)
%     father(peter, lucy)
%     sister(tessa, david)
%     grandparent(edith, hugh)
%
% No rule says what a mother or a sister is. To see the facts found, run
%
%     fraclog suggest examples/incomplete_family.pl -k 5

female(edith). female(joan). female(ruth). female(mabel). female(sylvia).
female(clare). female(helen). female(nora). female(lucy). female(tessa).
female(emma). female(isla). female(anna). female(zoe).

male(harold). male(peter). male(walter). male(alan). male(dennis).
male(martin). male(simon). male(frank). male(oliver). male(david).
male(george). male(hugh). male(tom). male(noah). male(leo).

married(edith, harold). married(harold, edith). married(mabel, walter).
married(walter, mabel). married(joan, alan). married(alan, joan).
married(nora, peter). married(peter, nora). married(sylvia, frank).
married(ruth, george). married(george, ruth). married(clare, tom).
married(tom, clare). married(anna, simon). married(simon, anna).

mother(edith, joan). mother(edith, peter). mother(edith, ruth).
mother(mabel, alan). mother(mabel, sylvia). mother(mabel, dennis).
mother(joan, clare). mother(joan, helen). mother(nora, simon).
mother(nora, lucy). mother(sylvia, oliver). mother(sylvia, tessa).
mother(sylvia, david). mother(ruth, emma). mother(ruth, hugh).
mother(clare, isla). mother(clare, noah). mother(anna, zoe).
mother(anna, leo).

father(harold, joan). father(harold, peter). father(harold, ruth).
father(walter, alan). father(walter, sylvia). father(walter, dennis).
father(alan, clare). father(alan, martin). father(alan, helen).
father(peter, simon). father(frank, oliver). father(frank, tessa).
father(frank, david). father(george, emma). father(george, hugh).
father(tom, isla). father(tom, noah). father(simon, zoe).
father(simon, leo).

daughter(joan, edith). daughter(ruth, edith). daughter(joan, harold).
daughter(ruth, harold). daughter(sylvia, mabel). daughter(sylvia, walter).
daughter(clare, joan). daughter(helen, joan). daughter(clare, alan).
daughter(helen, alan). daughter(lucy, nora). daughter(lucy, peter).
daughter(tessa, sylvia). daughter(tessa, frank). daughter(emma, ruth).
daughter(emma, george). daughter(isla, clare). daughter(isla, tom).
daughter(zoe, anna). daughter(zoe, simon).

son(peter, edith). son(peter, harold). son(alan, mabel).
son(dennis, mabel). son(alan, walter). son(dennis, walter).
son(martin, joan). son(martin, alan). son(simon, nora).
son(simon, peter). son(oliver, sylvia). son(david, sylvia).
son(oliver, frank). son(david, frank). son(hugh, ruth).
son(hugh, george). son(noah, clare). son(noah, tom).
son(leo, anna). son(leo, simon).

sister(joan, peter). sister(joan, ruth). sister(ruth, joan).
sister(ruth, peter). sister(sylvia, alan). sister(sylvia, dennis).
sister(clare, martin). sister(clare, helen). sister(helen, clare).
sister(helen, martin). sister(lucy, simon). sister(tessa, oliver).
sister(emma, hugh). sister(isla, noah). sister(zoe, leo).

brother(peter, joan). brother(peter, ruth). brother(alan, sylvia).
brother(alan, dennis). brother(dennis, alan). brother(dennis, sylvia).
brother(martin, clare). brother(martin, helen). brother(simon, lucy).
brother(oliver, tessa). brother(oliver, david). brother(david, oliver).
brother(david, tessa). brother(hugh, emma). brother(noah, isla).
brother(leo, zoe).

grandparent(edith, clare). grandparent(edith, martin). grandparent(edith, helen).
grandparent(edith, simon). grandparent(edith, lucy). grandparent(edith, emma).
grandparent(harold, clare). grandparent(harold, martin). grandparent(harold, helen).
grandparent(harold, simon). grandparent(harold, lucy). grandparent(harold, emma).
grandparent(harold, hugh). grandparent(mabel, clare). grandparent(mabel, martin).
grandparent(mabel, helen). grandparent(mabel, oliver). grandparent(mabel, tessa).
grandparent(mabel, david). grandparent(walter, clare). grandparent(walter, martin).
grandparent(walter, helen). grandparent(walter, oliver). grandparent(walter, tessa).
grandparent(walter, david). grandparent(joan, isla). grandparent(joan, noah).
grandparent(alan, isla). grandparent(alan, noah). grandparent(nora, zoe).
grandparent(nora, leo). grandparent(peter, zoe). grandparent(peter, leo).
