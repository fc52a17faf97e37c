"""Ways to add one fact to a layout, on the discs that it has wherever they might serve."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from fraclog.fitting.layout import Layout
from fraclog.fitting.starts import misfits
from fraclog.fitting.strain import SHORE
from fraclog.support.arrays import Floats, Ints

SCATTERED, NEARBY = 100, 24
"""Roots tried at random, and for each disc that a leaf could use."""


def proposals(
    layout: Layout, fact: Ints, spare: int, prices: Sequence[float], radii: Floats, rng: Generator
) -> Iterator[Layout]:
    """For each price, the cheapest new way to add the fact with at most `spare` surplus discs.

    A leaf costs 1 for a further disc of its symbol, or else price × log(distance / radius) for
    one that is there, which the solver must then bring to it. A symbol's first disc is free.
    """
    nodes, roots = np.flatnonzero(fact >= 0).tolist(), _candidate_roots(layout, fact, rng)
    places = np.array([layout.places(node, roots) for node in nodes])
    x, y, r = layout.discs.T
    strains = np.sqrt((places[..., :1] - x) ** 2 + (places[..., 1:] - y) ** 2) / r
    own = (layout.labels == fact[nodes, None])[:, None]  # by leaf, root and disc, as strains are
    known, owned = own.any(axis=2), np.where(own, strains, np.inf)
    stretch = np.log(np.maximum(owned.min(axis=2, initial=np.inf), 1))
    trespasses = ((strains < 1.1) & ~own).any(axis=2).sum(axis=0)
    faults = 2 * misfits(layout, fact[None], roots)[0] + trespasses / 2
    usual = min(radii.min(), r.mean()) if len(r) else radii.min()
    for price in prices:
        fresh = price * stretch > 1 if spare else np.isinf(stretch)
        costs = max(price, 1) * faults + np.where(fresh, known, price * stretch).sum(axis=0)
        costs[(fresh & known).sum(axis=0) > spare] = np.inf
        best = (costs + rng.uniform(0, 0.15, len(roots))).argmin()
        if costs[best] == np.inf:
            return
        faults[best] = np.inf
        grown, tree = layout, fact.copy()
        for leaf, node in enumerate(nodes):
            twins = np.flatnonzero(grown.labels[len(r) :] == fact[node])
            if not fresh[leaf, best]:
                tree[node] = owned[leaf, best].argmin()
            elif len(twins) and grown.surplus - layout.surplus >= spare:
                tree[node] = len(r) + twins[0]
            else:
                tree[node] = len(grown.discs)
                largest = radii[fact[node]] if node == 2 and not known[leaf, 0] else usual
                grown = _with_disc(grown, places[leaf, best], largest, fact[node])
        trees = np.vstack([layout.trees, tree])
        yield grown._replace(trees=trees, roots=np.vstack([layout.roots, roots[best]]))


def first_radii(facts: Ints) -> Floats:
    """A size for each symbol's first disc. A head's must make room for all of its facts."""
    uses, heads = np.bincount(facts[facts >= 0]), np.unique(facts[:, 2])
    radii = np.full(len(uses), 0.2 / np.sqrt(max(len(facts), 25)))
    radii[heads] = np.maximum(0.12 * np.sqrt(uses[heads] / len(facts)), radii[heads])
    return radii


def _with_disc(layout: Layout, center: Floats, largest: float, label: int) -> Layout:
    gaps = np.hypot(*(layout.discs[:, :2] - center).T) - layout.discs[:, 2]
    radius = np.clip(gaps.min(initial=1) / 2, largest / 4, largest)
    discs = np.vstack([layout.discs, [*center, radius]])
    return layout._replace(discs=discs, labels=np.append(layout.labels, label))


def _candidate_roots(layout: Layout, fact: Ints, rng: Generator) -> Floats:
    """Points at random, and points that put a leaf in or near a disc of its symbol."""
    roots = [rng.uniform(SHORE, 1 - SHORE, (SCATTERED, 2))]
    for node in np.flatnonzero(fact >= 0).tolist():
        discs = layout.discs[layout.labels == fact[node]]
        discs = rng.permutation(discs)[:8].repeat(NEARBY, axis=0)
        roots.append(layout.roots_for(node, rng.normal(discs[:, :2], discs[:, 2:])))
    points = np.vstack(roots)
    return np.asarray(points[(np.abs(points - 0.5) < 0.5 - SHORE / 2).all(axis=1)])
