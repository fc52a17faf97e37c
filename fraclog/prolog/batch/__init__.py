"""Conjunctions of facts, and tabled Datalog, put to the store an array of goals at a time."""
