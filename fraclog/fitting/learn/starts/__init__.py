"""First drafts for `learn`. The solver finds only what is near its start, so these matter most.

    clusters.py  any few facts, however nested
    contacts.py  unary facts whose graph is planar, from the circle packing in koebe.py
    needles.py   facts that read as a table
    decoders.py  random weights, and how well they suit the facts' shapes

A new kind of start gets a line in `kinds_of_start`, in learn/search.py.
"""
