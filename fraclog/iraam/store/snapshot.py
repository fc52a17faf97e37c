"""Putting a witness table's layers back together as one model."""

import numpy as np

from fraclog.geometry.survey import survey
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import PART
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.support.arrays import Ints, distinct, sort_with_order

UNUSED = np.iinfo(np.int64).min


def snapshot(witnesses: WitnessTable, base: Model, orders: Ints, *, prune: bool) -> Model:
    """The model that holds the clauses `orders`, with its discs numbered to keep that order.

    A packed layer is numbered rightly within itself and stands where it was registered; a blank's
    discs stand where their clause does. With `prune`, discs that no clause uses are left out.
    """
    sizes = [len(layer.discs) for layer in witnesses.layers]
    registered = np.repeat([layer.first_tree for layer in witnesses.layers], sizes)
    rank = np.where(prune | (registered == 0), UNUSED, registered)
    if not prune:
        spare_readers = np.array(
            [not reader.layer.first_tree for reader in witnesses.readers], dtype=bool
        )
        orders = orders[spare_readers[witnesses.reader_of.array[np.abs(orders)]]]
    for leaves, links in witnesses.descend(np.abs(orders)):
        orders = orders[leaves.trees]
        rank[leaves.discs] = np.where(registered[leaves.discs], registered[leaves.discs], orders)
        orders = orders[links]
    kept = np.flatnonzero(rank != UNUSED)
    _, order = sort_with_order(rank[kept] + witnesses.next_tree)
    discs, codes = witnesses.discs(kept)[order], witnesses.labels.array[kept[order]]
    first, labels = distinct(codes)
    symbols = witnesses.symbols.values.array[codes[first]].tolist()
    provenance = base.provenance if base.discs else {"method": "pack"}
    return Model(
        base.decoder, base.depth, discs.centers.T, discs.radii, labels, symbols, provenance
    )


def clause_count(model: Model) -> int:
    """How many clauses a model holds."""
    heads = model.heads[model.kinds[model.heads] != PART]
    return sum(held.leaves.shape[1] for held in survey(model.attractor, model.discs, heads))
