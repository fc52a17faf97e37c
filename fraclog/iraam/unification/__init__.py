"""Levy and Pollack's unification (sections 6 and 7), done on polygons when a goal is asked.

It needs a model's weights and discs, and nothing that the store has made of them. `search` finds
the trees, `links` joins a clause's trees, and `matches` puts out each clause that unifies with the
goal, with its bindings and its region.
"""

from fraclog.iraam.unification.matches import Match, Unifier, unify

__all__ = ["Match", "Unifier", "unify"]
