"""Conjunctions of facts, and tabled Datalog, put to the store an array of goals at a time.

This package imports the resolver, and hands it whatever does not suit arrays. The resolver knows
the package only as the protocol `engine.tabling.BottomUp`, through which it asks for a whole table.
"""
