"""Conjunctions of facts, and tabled Datalog, put to the store an array of goals at a time.

This package imports the resolver, and hands it whatever does not suit arrays. The resolver knows
the package only through two hooks of its state: `bottom_up`, which it asks for a whole table, and
`collect_in_bulk`, which it asks for all the solutions of a findall.
"""
