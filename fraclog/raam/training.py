"""Training a RAAM's two networks together as an autoassociator (Levy and Pollack, section 3).

Each pair of sibling codes is both an input and its own target, and the targets move as the
encoder learns. That is Pollack's scheme. Two things are ours: Adam takes the steps, and a weak
pull toward the centre keeps the codes of branches from saturating until they pass for symbols.
"""

from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np

from fraclog.raam.classic import PATIENCE, Raam
from fraclog.raam.genes import seeded
from fraclog.raam.trees import Tree, subtrees
from fraclog.support.arrays import Floats, Ints
from fraclog.support.errors import FraclogError
from fraclog.support.limits import Limit
from fraclog.support.progress import progress

WIDTH = Limit("RAAM_WIDTH", 2048, "the width of a classic RAAM")

RATE = 0.02
CENTRING = 0.01  # much less lets branches end early, and much more keeps leaves from ending
ROUND = 100  # epochs between tests of the trees


def train_raam(
    trees: Sequence[Tree],
    width: int | None = None,
    *,
    seed: int = 0,
    epochs: int = 20_000,
    closest: bool = False,
) -> Raam:
    """Train until every tree decodes to itself. By default there are 2 units a symbol, 10 at least.

    Failure is a FitError, unless `closest` asks for the network as the last epoch left it.

    >>> raam = train_raam([("a", ("a", "b"))], width=2)
    >>> raam.decode(raam.encode(("a", ("a", "b"))))
    ('a', ('a', 'b'))
    """
    _check_trees(trees)
    symbols = sorted({node for tree in trees for node in subtrees(tree) if isinstance(node, str)})
    raam = _untrained(symbols, max(2 * len(symbols), 10) if width is None else width, seed)
    descent = _descend(raam, *_branches(trees, symbols))
    with progress("training", epochs, "epoch") as advance:
        for epoch in islice(descent, max(epochs, 0)):
            advance()
            if epoch % ROUND == 0 and raam.holds(trees):
                return raam
    if not closest:
        raam.check(trees)
    return raam


def _check_trees(trees: Sequence[Tree]) -> None:
    if isinstance(trees, str) or all(isinstance(tree, str) for tree in trees):
        raise FraclogError("there is no tree to learn; give one or more, such as (a (a b))")
    if any(len(list(islice(subtrees(tree), PATIENCE + 1))) > PATIENCE for tree in trees):
        raise FraclogError(f"a RAAM decodes at most {PATIENCE:,} nodes; give smaller trees")


def _untrained(symbols: list[str], width: int, seed: int) -> Raam:
    WIDTH.check(width)
    if width < (narrowest := max((len(symbols) - 1).bit_length(), 1)):
        raise FraclogError(f"{len(symbols)} symbols need a width of at least {narrowest}")
    # One unit for each symbol where there is room, as in the paper's a = 01 and b = 10.
    numbers = [1 << i for i in range(len(symbols))] if width >= len(symbols) else count()
    codes = (np.array(list(f"{number:0{width}b}"), float) for number in numbers)
    rng = seeded(seed)
    return Raam(
        dict(zip(symbols, codes, strict=False)),
        rng.normal(0, width**-0.5, (2 * width + 1, width)),
        rng.normal(0, width**-0.5, (width + 1, 2 * width)),
    )


def _branches(trees: Sequence[Tree], symbols: list[str]) -> tuple[Ints, Ints]:
    """The children and the height of each distinct branch. Branches are numbered after symbols."""
    numbers: dict[str | tuple[int, int], int] = {symbol: i for i, symbol in enumerate(symbols)}
    heights = [0] * len(symbols)
    for tree in trees:
        done: list[int] = []
        for node in reversed(list(subtrees(tree))):
            key = node if isinstance(node, str) else (done.pop(), done.pop())
            if key not in numbers and not isinstance(key, str):
                numbers[key] = len(heights)
                heights.append(1 + max(heights[child] for child in key))
            done.append(numbers[key])
    return np.array(list(numbers)[len(symbols) :]), np.array(heights[len(symbols) :])


def _descend(raam: Raam, children: Ints, heights: Ints) -> Iterator[int]:
    """Change the weights in place, yielding each epoch's number."""
    first = len(raam.symbols)
    codes = np.vstack([*raam.symbols.values(), np.empty((len(children), raam.width))])
    levels = [np.flatnonzero(heights == height) for height in np.unique(heights)]
    layers = raam.encoder, raam.decoder
    moments = [np.zeros((2, *layer.shape)) for layer in layers]
    for epoch in count(1):
        for level in levels:
            codes[first + level] = raam.compress(codes[children[level]].reshape(len(level), -1))
        slopes = gradients(raam, codes[children].reshape(len(children), -1))
        for layer, slope, (mean, square) in zip(layers, slopes, moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            spread = np.sqrt(square / (1 - 0.999**epoch)) + 1e-8
            layer -= RATE * mean / (1 - 0.9**epoch) / spread
        yield epoch


def gradients(raam: Raam, pairs: Floats) -> tuple[Floats, Floats]:
    """The slope, for encoder and decoder, of ½ Σ (output − pair)² − ½ CENTRING Σ ln h(1 − h)."""
    hidden = raam.compress(pairs)
    output = raam.expand(hidden)
    late = (output - pairs) * output * (1 - output)
    early = late @ raam.decoder[:-1].T * hidden * (1 - hidden) + CENTRING * (hidden - 0.5)
    return np.vstack([pairs.T @ early, early.sum(0)]), np.vstack([hidden.T @ late, late.sum(0)])
