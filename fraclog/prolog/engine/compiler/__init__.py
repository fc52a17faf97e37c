"""Compiles a whole predicate, facts and rules together, to Python functions.

    goals.py        a clause's body as a list of simple goals
    heads.py        clauses as a switch sees them
source.py       Python source under construction, and functions that are written on first use
    matching.py     code that builds terms and takes them apart, as in Warren's abstract machine
    expressions.py  code for arithmetic and tests
    calls.py        code for calls, continuations and choice points
bodies.py       code for the goals of a body
    selection.py    code that picks the clauses for a call; and the package's two entry points

Each of the last six is a class that extends the one before. No text from the program enters the
source: atoms, large numbers and procedures are global constants of each function, so functions of
the same shape also share one compilation.
"""
