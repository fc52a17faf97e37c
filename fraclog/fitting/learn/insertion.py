"""Ways to add one fact to a draft, on the discs that it has wherever they might serve."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from fraclog.fitting.draft import HEAD, Draft
from fraclog.fitting.learn.solver.violation import EDGE_UNIT
from fraclog.fitting.learn.starts.decoders import shape_errors
from fraclog.support.arrays import Floats, Ints

RANDOM_ROOTS = 100
ROOTS_PER_DISC = 24
DISCS_PER_LEAF = 8


def proposals(
    draft: Draft, fact: Ints, spare: int, prices: Sequence[float], radii: Floats, rng: Generator
) -> Iterator[Draft]:
    """For each price, the cheapest way to add a fact that has not been proposed yet.

    A leaf costs 1 for a further disc of its symbol, or else price × log(distance / radius) for
    one that is there, which the solver must then bring to it. A symbol's first disc is free.

    Args:
        draft: What the fact is added to.
        fact: A tree of symbols.
        spare: The most surplus discs that it may take.
        prices: The price of reusing a distant disc, for each proposal in turn.
        radii: The size of each symbol's first disc, from `first_radii`.
        rng: Draws the candidate roots, and breaks ties.
    """
    nodes = np.flatnonzero(fact >= 0).tolist()
    roots = _candidate_roots(draft, fact, rng)
    places = np.array([draft.places(node, roots) for node in nodes])
    # These three are indexed by leaf, root and disc. Distances are in radii.
    x, y, r = draft.discs.T
    distances = np.sqrt((places[..., :1] - x) ** 2 + (places[..., 1:] - y) ** 2) / r
    is_own = (draft.labels == fact[nodes, None])[:, None]
    own_distances = np.where(is_own, distances, np.inf)
    # These two are indexed by leaf and root.
    has_disc = is_own.any(axis=2)
    log_distance = np.log(np.maximum(own_distances.min(axis=2, initial=np.inf), 1))
    # A root is penalised for being of the wrong shape, and for leaves in other symbols' discs.
    collisions = ((distances < 1.1) & ~is_own).any(axis=2).sum(axis=0)
    penalties = 2 * shape_errors(draft, fact[None], roots)[0] + collisions / 2
    old_count = len(draft.discs)
    usual_radius = min(radii.min(), r.mean()) if old_count else radii.min()
    for price in prices:
        needs_disc = price * log_distance > 1 if spare else np.isinf(log_distance)
        leaf_costs = np.where(needs_disc, has_disc, price * log_distance)
        costs = max(price, 1) * penalties + leaf_costs.sum(axis=0)
        costs[(needs_disc & has_disc).sum(axis=0) > spare] = np.inf
        best = (costs + rng.uniform(0, 0.15, len(roots))).argmin()
        if costs[best] == np.inf:
            return
        penalties[best] = np.inf  # so that the next proposal has another root
        grown, tree = draft, fact.copy()
        for leaf, node in enumerate(nodes):
            # A symbol that stands twice in the fact may have been given a disc a moment ago.
            just_added = np.flatnonzero(grown.labels[old_count:] == fact[node])
            if not needs_disc[leaf, best]:
                tree[node] = own_distances[leaf, best].argmin()
            elif len(just_added) and grown.surplus - draft.surplus >= spare:
                tree[node] = old_count + just_added[0]
            else:
                tree[node] = len(grown.discs)
                is_new_head = node == HEAD and not has_disc[leaf, 0]
                largest = radii[fact[node]] if is_new_head else usual_radius
                grown = _with_disc(grown, places[leaf, best], largest, fact[node])
        trees = np.vstack([draft.trees, tree])
        yield grown._replace(trees=trees, roots=np.vstack([draft.roots, roots[best]]))


def first_radii(facts: Ints) -> Floats:
    """A size for each symbol's first disc. A head's must make room for all of its facts.

    Args:
        facts: Trees of symbols.
    """
    uses = np.bincount(facts[facts >= 0])
    heads = np.unique(facts[:, HEAD])
    # Square roots, because it is a disc's area that should follow its share of the facts.
    radii = np.full(len(uses), 0.2 / np.sqrt(max(len(facts), 25)))
    radii[heads] = np.maximum(0.12 * np.sqrt(uses[heads] / len(facts)), radii[heads])
    return radii


def _with_disc(draft: Draft, center: Floats, largest: float, label: int) -> Draft:
    """The draft with one more disc, which reaches halfway to its nearest neighbour."""
    gaps = np.hypot(*(draft.discs[:, :2] - center).T) - draft.discs[:, 2]
    radius = np.clip(gaps.min(initial=1) / 2, largest / 4, largest)
    discs = np.vstack([draft.discs, [*center, radius]])
    return draft._replace(discs=discs, labels=np.append(draft.labels, label))


def _candidate_roots(draft: Draft, fact: Ints, rng: Generator) -> Floats:
    """Points at random, and points that put a leaf in or near a disc of its symbol."""
    roots = [rng.uniform(EDGE_UNIT, 1 - EDGE_UNIT, (RANDOM_ROOTS, 2))]
    for node in np.flatnonzero(fact >= 0).tolist():
        discs = rng.permutation(draft.discs[draft.labels == fact[node]])[:DISCS_PER_LEAF]
        discs = discs.repeat(ROOTS_PER_DISC, axis=0)
        roots.append(draft.roots_for(node, rng.normal(discs[:, :2], discs[:, 2:])))
    points = np.vstack(roots)
    in_square = (np.abs(points - 0.5) < 0.5 - EDGE_UNIT / 2).all(axis=1)
    return np.asarray(points[in_square])
