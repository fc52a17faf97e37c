"""Compiles a whole predicate, facts and rules together, to Python functions.

    predicates.py     the ways in: a whole predicate, one rule, and some goals that are running
    look_ups.py       the code that asks the store, for facts that are not compiled
    goals.py          a clause's body as a list of simple goals
    heads.py          clauses as a switch sees them
    lambdas.py        a lambda as a predicate of its own

The source is written by classes, each of which extends the one before:

    source.py         lines, locals, constants, and functions that are written on first use
    matching.py       building terms and taking them apart, as in Warren's abstract machine
    expressions.py    arithmetic and tests
    continuations.py  continuations and choice points
    closures.py       goals that are arguments
    calls.py          calls, and boxes for their results
    inlining.py       the built-ins that need no continuation
    bodies.py         the goals of a body
    selection.py      picking the clauses for a call

No text from the program enters the source: atoms, large numbers and procedures are global constants
of each function, so functions of the same shape also share one compilation. The recursive clause of
append/3, called with a box for its result, comes out as:

    def predicate(m, k, a0, a1, a2):
     if c1.version != 2: return (c0, k, a0, a1, a2)
     for _ in m.fuel:
      while type(a0) is Ref:
       if a0.value is None: return c2(m, k, a0, a1, a2)
       a0 = a0.value
      match a0:
       case (name, t1, t2):
        if name == c3:
         t3 = next(blanks); t3.value = None; t3.stamp = 0
         a2.value = (c4, t1, t3)
         a0 = t2
         a2 = t3
         continue
      ...
"""
