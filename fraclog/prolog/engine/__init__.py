"""The resolver: compiled clauses, the abstract machine that runs them, and tabling."""
