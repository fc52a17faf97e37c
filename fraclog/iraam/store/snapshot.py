"""Putting a forest's layers back together as one model."""

import numpy as np

from fraclog.geometry.survey import survey
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import PART
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.support.arrays import Ints, distinct, sort_with_order

UNUSED = np.iinfo(np.int64).min


def snapshot(forest: WitnessTable, base: Model, orders: Ints, *, prune: bool) -> Model:
    """The model that holds the clauses `orders`, with its discs numbered to keep that order.

    A packed layer is numbered rightly within itself and stands where it was planted; a blank's
    discs stand where their clause does. With `prune`, discs that no clause uses are left out.
    """
    sizes = [len(layer.discs) for layer in forest.layers]
    planted = np.repeat([layer.first_tree for layer in forest.layers], sizes)
    rank = np.where(prune | (planted == 0), UNUSED, planted)
    if not prune:
        blank_forms = np.array([not form.layer.first_tree for form in forest.forms], dtype=bool)
        orders = orders[blank_forms[forest.form.array[np.abs(orders)]]]
    for leaves, links in forest.descend(np.abs(orders)):
        orders = orders[leaves.trees]
        rank[leaves.discs] = np.where(planted[leaves.discs], planted[leaves.discs], orders)
        orders = orders[links]
    kept = np.flatnonzero(rank != UNUSED)
    _, order = sort_with_order(rank[kept] + forest.next_tree)
    discs, codes = forest.discs(kept)[order], forest.labels.array[kept[order]]
    first, labels = distinct(codes)
    symbols = forest.symbols.values.array[codes[first]].tolist()
    provenance = base.provenance if base.discs else {"method": "pack"}
    return Model(
        base.decoder, base.depth, discs.centers.T, discs.radii, labels, symbols, provenance
    )


def clause_count(model: Model) -> int:
    """How many clauses a model holds."""
    heads = model.heads[model.kinds[model.heads] != PART]
    return sum(grove.leaves.shape[1] for grove in survey(model.attractor, model.discs, heads))
