"""Searches for models with few discs: the paper's `climb`, and `learn`, which moves weights too.

    running.py    `fit`, and the table of fitters
    problem.py    the program, as facts to be fitted and rules to be packed
    heads.py      gives a predicate further head discs, to keep its order and its duplicates
    draft.py      what a fitter moves: weights, discs, and a tree of discs for each fact
    budget.py     when it must stop
    interrupts.py holds Ctrl-C back until the end of a step
    judge.py      turns a draft into a model, certifies it, and keeps the best
    numbering.py  numbers the discs so that clauses come in source order
    climb.py      a fitter
    learn/        a fitter, with its solver/ and its starts/

A new fitter is a function `(judge, budget, rng)` that offers drafts to the judge. It goes beside
`climb.py`, and gets a line in `running.FITTERS`. Its name also joins the choices in
`KnowledgeBase.fit` and `shell/options.py`, which list them so as not to import this package.
"""

from fraclog.fitting.running import fit

__all__ = ["fit"]
