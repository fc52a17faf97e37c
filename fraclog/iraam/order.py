"""The order of clauses, which a model keeps in the numbers of its discs and nowhere else."""

from collections.abc import Sequence

import numpy as np

from fraclog.geometry.survey import HeldTrees
from fraclog.support.arrays import Ints, row_keys, sort_with_order


def clause_order(held: Sequence[HeldTrees]) -> Ints:
    """The permutation that sorts trees by their highest-numbered disc, then their next highest.

    Args:
        held: What a survey found. Its trees are counted through, one shape after another.
    """
    if not held:
        return np.zeros(0, dtype=np.int64)
    highest, order = sort_with_order(np.concatenate([trees.leaves.max(axis=0) for trees in held]))
    if (highest[1:] != highest[:-1]).all():  # always so after `pack`
        return order
    # Discs are counted from 1, so that the zeros which pad a narrow tree sort below them all.
    widest = max(len(trees.shape) for trees in held)
    padded = [np.pad(trees.leaves + 1, ((0, widest - len(trees.shape)), (0, 0))) for trees in held]
    descending = np.sort(np.hstack(padded), axis=0)[::-1]
    _, order = sort_with_order(row_keys(list(descending)))
    return order
