"""Pollack's Recursive Auto-Associative Memory (Levy and Pollack, section 3).

An encoder squeezes two codes into one and a decoder draws them out again. Decoding stops at a
code whose every unit is below 0.2 or above 0.8, and section 4 says how that goes wrong: some
codes never pass the test, and some pass it too soon. This module puts out the trees that a
network decodes, and which of those fates each has met.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from fraclog.geometry.decoder import Decoder, sigmoid
from fraclog.raam.pixels import PixelDecoder
from fraclog.raam.trees import Tree, subtrees
from fraclog.support.arrays import Bools, Floats, Ints
from fraclog.support.errors import FitError, FraclogError

THRESHOLD = 0.2
MOST_NODES = 1000
"""Decoding that is still branching after this many nodes is taken never to end."""


class Outcome(StrEnum):
    """What became of a tree that was encoded and then decoded under the threshold test."""

    RIGHT = "right"
    EARLY = "early termination"
    ENDLESS = "no termination"
    WRONG = "another tree"


@dataclass(frozen=True, eq=False)
class Raam:
    """A classic RAAM: two sigmoid layers, each a matrix whose last row is its biases.

    Args:
        symbols: Each symbol's code, a row of zeros and ones.
        encoder: The layer from two codes to one.
        decoder: The layer from one code to two.
    """

    symbols: dict[str, Floats]
    encoder: Floats
    decoder: Floats

    @property
    def width(self) -> int:
        """The number of units in a code."""
        return int(self.encoder.shape[1])

    def compress(self, pairs: Floats) -> Floats:
        """One step of the encoder: the code of each pair's parent.

        Args:
            pairs: Rows that hold a left child's code and then a right child's.
        """
        return sigmoid(pairs @ self.encoder[:-1] + self.encoder[-1])

    def expand(self, codes: Floats) -> Floats:
        """One step of the decoder: for each code, its left child's code and then its right's.

        Args:
            codes: A code in each row.
        """
        return sigmoid(codes @ self.decoder[:-1] + self.decoder[-1])

    def encode(self, tree: Tree) -> Floats:
        """The code of a tree.

        Args:
            tree: A symbol of this RAAM, or a pair of trees.
        """
        codes: list[Floats] = []  # of the subtrees whose parents are still to come
        for node in reversed(list(subtrees(tree))):
            if not isinstance(node, str):
                left, right = codes.pop(), codes.pop()
                codes.append(self.compress(np.concatenate([left, right])))
            elif node in self.symbols:
                codes.append(self.symbols[node])
            else:
                raise FraclogError(f"this RAAM has no symbol {node!r}; train it on a tree with one")
        return codes.pop()

    def decode(self, code: ArrayLike) -> "Tree | None":
        """A code's tree, or None if decoding does not end.

        Args:
            code: `width` numbers. A leaf whose rounded code is no symbol's is read as "?".
        """
        code = np.asarray(code, float)
        if code.shape != (self.width,) or not np.isfinite(code).all():
            raise FraclogError(f"a code of this RAAM is {self.width} finite numbers")
        levels = list(self._levels(code[None]))
        if sum(len(codes) for _, codes, _ in levels) > MOST_NODES:
            return None
        names = {(bits > 0.5).tobytes(): symbol for symbol, bits in self.symbols.items()}
        # From the deepest level up, each branch takes the next two trees of the level below.
        trees: list[Tree] = []
        for _, codes, terminal in reversed(levels):
            below = iter(trees)
            trees = [
                names.get(bits.tobytes(), "?") if is_leaf else (next(below), next(below))
                for bits, is_leaf in zip(codes > 0.5, terminal, strict=True)
            ]
        return trees[0]

    def tree_sizes(self, resolution: int) -> Floats:
        """How many nodes each pixel centre of the square decodes to; infinity if it never ends.

        Args:
            resolution: The number of pixels a side. The RAAM's width must be 2.
        """
        grid = PixelDecoder(self.ifs(), resolution)
        sizes = np.zeros((resolution, resolution))
        for row in range(resolution):  # a row at a time, because each code fans out
            codes = np.column_stack(grid.centres(row * resolution + np.arange(resolution)))
            for roots, _, _ in self._levels(codes):
                sizes[row] += np.bincount(roots, minlength=resolution)
        return np.where(sizes > MOST_NODES, np.inf, sizes)

    def _levels(self, codes: Floats) -> Iterator[tuple[Ints, Floats, Bools]]:
        """Decode breadth first: at each depth, the nodes' roots, codes, and which are leaves."""
        roots, sizes = np.arange(len(codes)), np.zeros(len(codes))
        while len(codes):
            terminal = _passes_threshold(codes)
            yield roots, codes, terminal
            sizes += np.bincount(roots, minlength=len(sizes))
            branching = ~terminal & (sizes[roots] <= MOST_NODES)
            roots = roots[branching].repeat(2)
            codes = self.expand(codes[branching]).reshape(-1, self.width)

    def outcome(self, tree: Tree) -> Outcome:
        """Whether a tree survives encoding and decoding, and if not, how it fails.

        Args:
            tree: A symbol of this RAAM, or a pair of trees.
        """
        decoded = self.decode(self.encode(tree))
        if decoded is None:
            return Outcome.ENDLESS
        verdict, pending = Outcome.RIGHT, [(tree, decoded)]
        while pending:
            original, copy = pending.pop()
            if isinstance(original, str):
                if copy != original:
                    verdict = Outcome.WRONG
            elif isinstance(copy, str):
                return Outcome.EARLY
            else:
                pending += zip(original, copy, strict=True)
        return verdict

    def holds(self, trees: Sequence[Tree]) -> bool:
        """Whether every tree decodes to itself.

        Args:
            trees: The trees to try.
        """
        return all(self.outcome(tree) is Outcome.RIGHT for tree in trees)

    def check(self, trees: Sequence[Tree]) -> None:
        """Raise a FitError unless every tree decodes to itself.

        Args:
            trees: The trees to try.
        """
        lost = sum(self.outcome(tree) is not Outcome.RIGHT for tree in trees)
        if lost:
            raise FitError(
                f"{lost} of {len(trees)} trees decode wrongly; "
                "train with a greater width, more epochs or another seed"
            )

    def ifs(self) -> Decoder:
        """The decoder at width 2, as an iterated function system: two maps of the square."""
        if self.width != 2:
            raise FraclogError(f"only a RAAM of width 2 maps the square; this has {self.width}")
        return Decoder(self.decoder[:-1].T.reshape(2, 2, 2), self.decoder[-1].reshape(2, 2))


def _passes_threshold(codes: Floats) -> Bools:
    passed: Bools = np.all((codes < THRESHOLD) | (codes > 1 - THRESHOLD), axis=-1)
    return passed
