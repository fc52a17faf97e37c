"""Following the links of surveyed trees, and checking that they make finite clauses.

Trees are counted here as the survey gives them, one shape after another.
"""

from collections.abc import Sequence

import numpy as np

from fraclog.geometry.survey import HeldTrees
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import CONSTANT, LINK, PART
from fraclog.iraam.witnesses.table import DIRECT, LINKED, NESTED
from fraclog.support.arrays import Ints, sort_with_order
from fraclog.support.errors import ModelError
from fraclog.support.limits import Limit

CLAUSE_SYMBOLS = Limit("CLAUSE_SYMBOLS", 20_000_000, "the number of symbols that links expand to")


def follow_links(
    symbols: SymbolTable, held: Sequence[HeldTrees], labels: Ints, link_numbers: Ints
) -> tuple[Ints, Ints]:
    """Each tree's nesting, and the part's tree for each disc of a link or a part, or else -1.

    Args:
        symbols: What the codes stand for.
        held: The trees, each of which is well formed by itself.
        labels: The code that each disc carries.
        link_numbers: For each disc, the number of its link or part. Empty if there are none, and
            then so is the second result.

    Raises:
        ModelError: Unless each link leads to one part of the size that it promises, without loops.
    """
    kinds = symbols.kinds.array[labels]
    none = np.zeros(0, dtype=np.int64)
    if not held:
        return none, np.full(len(link_numbers), -1)
    is_structural = (kinds != CONSTANT) & (kinds != LINK)
    is_nested = np.concatenate([is_structural[trees.leaves[1:]].any(axis=0) for trees in held])
    nesting = np.where(is_nested, NESTED, DIRECT).astype(np.int8)
    if not len(link_numbers):
        return nesting, none

    # Every leaf of every body, and the tree that it is in.
    heads = np.concatenate([trees.leaves[0] for trees in held])
    leaves = np.concatenate([trees.leaves[1:].T.ravel() for trees in held])
    widths = np.concatenate([np.full(t.leaves.shape[1], len(t.shape) - 1) for t in held])
    owners = np.repeat(np.arange(len(heads)), widths)
    is_link = kinds[leaves] == LINK
    links, sources = leaves[is_link], owners[is_link]

    part_trees = np.flatnonzero(kinds[heads] == PART)
    targets = part_trees[_match(link_numbers[links], link_numbers[heads[part_trees]])]
    # A link stands for its size in items. Any other symbol is one, and takes in its arguments.
    sizes = symbols.sizes.array[labels[leaves]]
    items = np.bincount(owners, np.where(is_link, sizes, 1 - sizes))
    is_wrong = items[targets] != sizes[is_link]
    if is_wrong.any():
        number = link_numbers[links[is_wrong.argmax()]]
        raise ModelError(f"link {number} and its part differ in their number of items")

    parts = np.full(len(labels), -1)
    parts[heads[part_trees]] = part_trees
    parts[links] = targets
    nesting[sources] = np.maximum(nesting[sources], LINKED)
    return _from_the_parts_up(nesting, widths, sources, targets), parts


def _match(wanted: Ints, numbers: Ints) -> Ints:
    """For each wanted number, its one position in `numbers`."""
    ordered, order = sort_with_order(numbers)
    first = np.searchsorted(ordered, wanted)
    counts = np.searchsorted(ordered, wanted, side="right") - first
    if (counts != 1).any():
        link = (counts != 1).argmax()
        raise ModelError(f"link {wanted[link]} leads to {counts[link]} parts, not one")
    return order[first]


def _from_the_parts_up(nesting: Ints, widths: Ints, sources: Ints, targets: Ints) -> Ints:
    """Each tree's nesting with its parts' taken in, by Kahn's topological sort.

    It is plain Python because a deep term has as many levels as links.
    """
    uses = np.bincount(targets, minlength=len(nesting))
    _, by_target = sort_with_order(targets)
    users = sources[by_target].tolist()
    ends = [0, *np.cumsum(uses).tolist()]
    links_left = np.bincount(sources, minlength=len(nesting))
    ready = np.flatnonzero((links_left == 0) & (uses > 0)).tolist()
    waiting, nestings = links_left.tolist(), nesting.tolist()
    # Floats, since parts that are used many times over can spell an astronomical clause.
    lengths = widths.astype(float).tolist()
    for part in ready:  # the list grows as trees become ready
        for user in users[ends[part] : ends[part + 1]]:
            lengths[user] += lengths[part]
            if nestings[part] == NESTED:
                nestings[user] = NESTED
            waiting[user] -= 1
            if not waiting[user]:
                ready.append(user)
    CLAUSE_SYMBOLS.check(max(lengths))
    is_shared = uses > 1
    CLAUSE_SYMBOLS.check(np.array(lengths)[is_shared] @ (uses[is_shared] - 1))
    if any(waiting):
        raise ModelError("its links form a loop")
    return np.array(nestings, dtype=np.int8)
