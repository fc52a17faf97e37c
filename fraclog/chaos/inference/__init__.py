"""From a sample to the machine that best predicts it. None of this is in the paper.

automata.py      tables of next states, and the ways of running a sample through one
description.py   an automaton's cost: the length of its description together with the sample's
causal.py        the search for an exact machine: states are histories with the same future
contexts.py      a smoothed tree of all recent contexts, which predicts well but is no machine
distilling.py    a machine of few states that predicts nearly as that tree does
counting.py      from counted edges to a `Machine` that reads well
choice.py        `infer`, which makes a machine each way and keeps the better
"""
