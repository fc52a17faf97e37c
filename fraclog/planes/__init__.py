"""Discs that generalise: planes learned from facts, in which a missing fact is a near miss.

This is ours. It joins Levy and Pollack's circular labels (section 7) to RAAM's encoder (section 3),
made linear. docs/suggestions.md has the definitions. The modules, in the order that data flows:

    facts       ground facts as rows of symbol numbers, grouped by the shape of their trees
    gaps        the definitions, compiled: a fact's gap, and the hole that a leaf leaves
    space       the learned discs, and what can be read from them directly
    gradient    the loss and its slope
    training    one run of gradient descent
    ranking     filtered ranks of facts that were not trained on
    tuning      several runs, compared on facts held back; puts out the planes and a report
    reports     the figures that ranking and tuning give to users
    search      the smallest gaps among all ways to fill a goal's variables
    habits      which facts go together, and how many answers a goal tends to have
    ordering    several searches as one stream, likeliest first
    analogy     the known facts that are most like a suggestion
"""
