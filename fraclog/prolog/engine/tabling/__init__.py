"""Tabling: SLG resolution (Chen and Warren 1996) with local scheduling, on variants of calls.

The first call of a subgoal is its *generator*: it runs the clauses, once, and files their answers
in a table. A call that meets an unfinished table is a *consumer*: it takes the answers so far, is
suspended, and is resumed when there are more. Subgoals that consume each other's answers form a
component. Its oldest member, the *leader*, resumes consumers until none has an answer left to
read, and then the whole component is complete.

    dependencies.py  what a table rests on
    tables.py        a table, its answers, and how a moded table combines them
    scheduling.py    generators, consumers and completion
    evaluation.py    calling a tabled predicate, and filing its answers

Unfinished tables belong to one query and are shared only once complete, so an error or a timeout
leaves none half filled. There is no delaying, so only stratified negation is sound: a goal that
depends on its own negation, or on the list of all its own answers, raises an error.
"""
