"""Choosing what to magnify: the clusters of a model's discs, and a detail of each large one."""

from typing import NamedTuple

import numpy as np

from fraclog.geometry.index.discs import Discs
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import FACT
from fraclog.plots.iraam.panel import program_symbols
from fraclog.support.arrays import Ints

LEGIBLE = 70
"""A cluster can be read at one magnification if it is at most this many radii across."""

CLUSTERS, READABLE, NEIGHBOURS = 64, 14, 9


class Cluster(NamedTuple):
    rows: Ints
    named: Ints
    """The discs whose names are shown."""
    whole: bool
    """Whether it is read at one magnification, or else the named discs are a detail of it."""


def find_clusters(model: Model) -> list[Cluster]:
    """Those with the predicates of facts come first, then those with most names of the program."""

    def interest(rows: Ints) -> tuple[bool, int]:
        return bool(FACT in model.kinds[rows]), len(program_symbols(model, rows))

    return [
        _cluster(model, rows) for rows in sorted(_split(model.discs), key=interest, reverse=True)
    ]


def _cluster(model: Model, rows: Ints) -> Cluster:
    named = program_symbols(model, rows)
    named = named if len(named) else rows
    if _is_legible(model.discs[rows], len(named)):
        return Cluster(rows, named, whole=True)
    return Cluster(rows, named[_detail(model.discs[named])], whole=False)


def _detail(discs: Discs) -> Ints:
    """A disc of middling size and its nearest neighbours."""
    typical = np.argsort(discs.radii, kind="stable")[len(discs) // 2]
    distances = np.abs(discs.centers.T - discs.centers[:, typical]).max(axis=1)
    near = np.flatnonzero(distances <= LEGIBLE / 2 * discs.radii[typical])
    nearest: Ints = near[distances[near].argsort()][:NEIGHBOURS]
    return nearest


def _is_legible(discs: Discs, names: int) -> bool:
    """A fitted model spreads its discs over the attractor, which leaves room for more names."""
    across, radius = np.ptp(discs.centers, axis=1).max(), np.median(discs.radii)
    return bool(names <= READABLE * (3 if across > 0.1 else 1) and across <= LEGIBLE * radius)


def _split(discs: Discs) -> list[Ints]:
    """Cut at wide empty bands until each cluster can be read or has no such band."""
    done, pending = list[Ints](), [np.arange(len(discs))] if len(discs) else []
    while pending:
        rows = pending.pop(0)
        sides = np.sort(discs.centers[:, rows], axis=1)
        gaps, across = np.diff(sides, axis=1), np.ptp(sides, axis=1).max()
        wide = gaps.max(initial=0) > max(
            across / 5 if across < 0.05 else 0.01, LEGIBLE / 8 * np.median(discs.radii[rows])
        )
        if _is_legible(discs[rows], len(rows)) or not wide or len(done) + len(pending) >= CLUSTERS:
            done.append(rows)
            continue
        axis, place = np.unravel_index(gaps.argmax(), gaps.shape)
        below = discs.centers[axis, rows] <= sides[axis, place]
        pending += rows[below], rows[~below]
    return done
