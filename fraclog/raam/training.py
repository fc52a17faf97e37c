"""Training a RAAM's two networks together as an autoassociator (Levy and Pollack, section 3).

Each pair of sibling codes is both an input and its own target, and the targets move as the
encoder learns. That is Pollack's scheme. Two things are ours: Adam takes the steps, and a weak
pull toward the centre keeps the codes of branches from saturating until they pass for symbols.
This module puts out the trained `Raam`.
"""

from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np

from fraclog.raam.classic import MOST_NODES, Raam
from fraclog.raam.trees import Tree, subtrees
from fraclog.support.arrays import Floats, Ints
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogError
from fraclog.support.limits import Limit
from fraclog.support.progress import progress

WIDTH = Limit("RAAM_WIDTH", 2048, "the width of a classic RAAM")

LEARNING_RATE = 0.02
CENTRING = 0.01  # much less lets branches end early, and much more keeps leaves from ending
EPOCHS_BETWEEN_TESTS = 100  # decoding every tree costs far more than an epoch


def train_raam(
    trees: Sequence[Tree],
    width: int | None = None,
    *,
    seed: int = 0,
    epochs: int = 20_000,
    closest: bool = False,
) -> Raam:
    """Train a RAAM until every tree decodes to itself.

    Args:
        trees: The trees to learn. Their leaves are the RAAM's symbols.
        width: The number of units in a code. By default two for each symbol, and ten at least.
        seed: Fixes the initial weights.
        epochs: The most passes over the trees.
        closest: Return the network as the last epoch left it, in place of raising a FitError.

    >>> raam = train_raam([("a", ("a", "b"))], width=2)
    >>> raam.decode(raam.encode(("a", ("a", "b"))))
    ('a', ('a', 'b'))
    """
    _check_trees(trees)
    symbols = sorted({node for tree in trees for node in subtrees(tree) if isinstance(node, str)})
    if width is None:
        width = max(2 * len(symbols), 10)
    raam = _untrained(symbols, width, seed)
    children, heights = _branches(trees, symbols)
    descent = _descend(raam, children, heights)
    with progress("training", epochs, "epoch") as advance:
        for epoch in islice(descent, max(epochs, 0)):
            advance()
            if epoch % EPOCHS_BETWEEN_TESTS == 0 and raam.holds(trees):
                return raam
    if not closest:
        raam.check(trees)
    return raam


def _check_trees(trees: Sequence[Tree]) -> None:
    if isinstance(trees, str) or all(isinstance(tree, str) for tree in trees):
        raise FraclogError("there is no tree to learn; give one or more, such as (a (a b))")
    for tree in trees:
        first_nodes = list(islice(subtrees(tree), MOST_NODES + 1))
        if len(first_nodes) > MOST_NODES:
            raise FraclogError(f"a RAAM decodes at most {MOST_NODES:,} nodes; give smaller trees")


def _untrained(symbols: list[str], width: int, seed: int) -> Raam:
    width = whole_number(width, "the width", least=1)
    WIDTH.check(width)
    narrowest = (len(symbols) - 1).bit_length()
    if width < narrowest:
        raise FraclogError(f"{len(symbols)} symbols need a width of at least {narrowest}")
    codes = {}
    for place, symbol in enumerate(symbols):
        # One unit for each symbol where there is room, as in the paper's a = 01 and b = 10.
        bits = 1 << place if width >= len(symbols) else place
        codes[symbol] = np.array(list(f"{bits:0{width}b}"), float)
    rng = np.random.default_rng(whole_number(seed, "the seed"))
    spread = width**-0.5  # keeps each unit's first sums near 1, where the sigmoid is not flat
    encoder = rng.normal(0, spread, (2 * width + 1, width))
    decoder = rng.normal(0, spread, (width + 1, 2 * width))
    return Raam(codes, encoder, decoder)


def _branches(trees: Sequence[Tree], symbols: list[str]) -> tuple[Ints, Ints]:
    """The children and the height of each distinct branch. Branches are numbered after symbols."""
    numbers: dict[str | tuple[int, int], int] = {symbol: i for i, symbol in enumerate(symbols)}
    heights = [0] * len(symbols)
    for tree in trees:
        done: list[int] = []  # the numbers of the subtrees whose parents are still to come
        for node in reversed(list(subtrees(tree))):
            key = node if isinstance(node, str) else (done.pop(), done.pop())
            if key not in numbers and not isinstance(key, str):
                numbers[key] = len(heights)
                heights.append(1 + max(heights[child] for child in key))
            done.append(numbers[key])
    first_branch = len(symbols)
    return np.array(list(numbers)[first_branch:]), np.array(heights[first_branch:])


def _descend(raam: Raam, children: Ints, heights: Ints) -> Iterator[int]:
    """Change the weights in place, yielding each epoch's number."""
    first_branch = len(raam.symbols)
    codes = np.vstack([*raam.symbols.values(), np.empty((len(children), raam.width))])
    levels = [np.flatnonzero(heights == height) for height in np.unique(heights)]
    layers = raam.encoder, raam.decoder
    moments = [np.zeros((2, *layer.shape)) for layer in layers]
    for epoch in count(1):
        # Lower branches come first, so that each is encoded from its children's fresh codes.
        for level in levels:
            pairs = codes[children[level]].reshape(len(level), -1)
            codes[first_branch + level] = raam.compress(pairs)
        slopes = gradients(raam, codes[children].reshape(len(children), -1))
        for layer, slope, (mean, square) in zip(layers, slopes, moments, strict=True):
            # Adam, with its usual decay rates of 0.9 and 0.999.
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            spread = np.sqrt(square / (1 - 0.999**epoch)) + 1e-8
            layer -= LEARNING_RATE * mean / (1 - 0.9**epoch) / spread
        yield epoch


def gradients(raam: Raam, pairs: Floats) -> tuple[Floats, Floats]:
    """The slope, for encoder and decoder, of ½ Σ (output − pair)² − ½ CENTRING Σ ln h(1 − h).

    Args:
        raam: The network, whose hidden units are h.
        pairs: Rows that hold two sibling codes.
    """
    hidden = raam.compress(pairs)
    output = raam.expand(hidden)
    output_error = (output - pairs) * output * (1 - output)
    hidden_error = output_error @ raam.decoder[:-1].T * hidden * (1 - hidden)
    hidden_error += CENTRING * (hidden - 0.5)
    encoder_slope = np.vstack([pairs.T @ hidden_error, hidden_error.sum(0)])
    decoder_slope = np.vstack([hidden.T @ output_error, output_error.sum(0)])
    return encoder_slope, decoder_slope
