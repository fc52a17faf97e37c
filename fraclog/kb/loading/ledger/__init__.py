"""Knowing what each source gave, so that loading it again gives what a fresh load would.

To reload is to load everything afresh, in the first order. What makes that cheap is that a source
whose text and inputs are the same is *replayed* from its record, and not read.

Suppose that the user consults main.pl, which is `p(1). :- [lib]. p(2).`, and then asserts p(3).

    roots   Root(main), Part(p(3))
    steps   Record(main), Part(p(1)), Record(lib), Part(lib's clauses), Part(p(2)), Part(p(3))

The *roots* are what the user did, and the *steps* are what came of it. A *record* is one reading of
a source. A *part* is what a stretch of that source did, or what the queries between two loads did.
A reload takes the steps back, and goes through the roots again.

records.py    What is recorded.
ledger.py     The roots and the steps.
roots.py      The roots, and those of each source.
index.py      The parts that bear on each predicate.
namesakes.py  Which paths lead to the same file.
journal.py    Undoes a load that fails.
timeline.py   The program that some steps make.
lineage.py    One predicate of that program.
cursor.py     Records a source as it is read, and hides later clauses from its goals.
reach.py      Which predicates such a goal may use.
memo.py       The steps that a reload has taken back, and may replay.
staleness.py  Whether one of those still holds.
queries.py    Which of the queries' changes outlast the reload.
shelf.py      Makes the store hold the clauses that a timeline says.
"""
