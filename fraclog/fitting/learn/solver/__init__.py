"""The continuous half of `learn`: given each fact's tree of discs, find numbers that are exact.

Each module uses only those listed below it. All but the first are compiled by numba.

    descent.py       `solve`: the Levenberg-Marquardt loop
    step.py          one step of it
    inequalities.py  what exactness requires, as sparse linearised rows
    false_trees.py   finds the trees that a draft holds and should not
    violation.py     how far a point is from decoding to a tree
    bounds.py        boxes carried through the maps
    outline.py       signed distance into the attractor
    maps.py          the decoder's two maps, with derivatives
"""
