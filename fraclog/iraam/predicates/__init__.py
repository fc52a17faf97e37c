"""One predicate's clauses: where their trees are, and how a goal finds and decodes them."""
