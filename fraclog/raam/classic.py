"""Pollack's Recursive Auto-Associative Memory (Levy and Pollack, section 3).

An encoder squeezes two codes into one and a decoder draws them out again. Decoding stops at a
code whose every unit is below 0.2 or above 0.8, and section 4 says how that goes wrong: some
codes never pass the test, and some pass it too soon.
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
PATIENCE = 1000
"""Decoding that is still branching after this many nodes is taken never to end."""


class Outcome(StrEnum):
    """What became of a tree that was encoded and then decoded under the threshold test."""

    RIGHT = "right"
    EARLY = "early termination"
    ENDLESS = "no termination"
    WRONG = "another tree"


@dataclass(frozen=True, eq=False)
class Raam:
    """Two sigmoid layers, each a matrix whose last row is its biases, and the symbols' codes."""

    symbols: dict[str, Floats]
    encoder: Floats
    decoder: Floats

    @property
    def width(self) -> int:
        return int(self.encoder.shape[1])

    def compress(self, pairs: Floats) -> Floats:
        """One code for each row of two."""
        return sigmoid(pairs @ self.encoder[:-1] + self.encoder[-1])

    def expand(self, codes: Floats) -> Floats:
        """A row of two codes for each one."""
        return sigmoid(codes @ self.decoder[:-1] + self.decoder[-1])

    def encode(self, tree: Tree) -> Floats:
        codes: list[Floats] = []
        for node in reversed(list(subtrees(tree))):
            if not isinstance(node, str):
                codes.append(self.compress(np.concatenate([codes.pop(), codes.pop()])))
            elif node in self.symbols:
                codes.append(self.symbols[node])
            else:
                raise FraclogError(f"this RAAM has no symbol {node!r}; train it on a tree with one")
        return codes.pop()

    def decode(self, code: ArrayLike) -> "Tree | None":
        """A code's tree, or None if decoding does not end. Bits that are no symbol's read "?"."""
        code = np.asarray(code, float)
        if code.shape != (self.width,) or not np.isfinite(code).all():
            raise FraclogError(f"a code of this RAAM is {self.width} finite numbers")
        levels = list(self._levels(code[None]))
        if sum(len(codes) for _, codes, _ in levels) > PATIENCE:
            return None
        names = {(bits > 0.5).tobytes(): symbol for symbol, bits in self.symbols.items()}
        trees: list[Tree] = []
        for _, codes, terminal in reversed(levels):
            below = iter(trees)
            trees = [
                names.get(bits.tobytes(), "?") if leaf else (next(below), next(below))
                for bits, leaf in zip(codes > 0.5, terminal, strict=True)
            ]
        return trees[0]

    def survey(self, resolution: int) -> Floats:
        """How many nodes each pixel centre of the square decodes to; infinity if it never ends."""
        grid = PixelDecoder(self.ifs(), resolution)
        nodes = np.zeros(resolution**2)
        for row in range(0, len(nodes), resolution):  # a row at a time, as each code fans out
            codes = np.column_stack(grid.centres(row + np.arange(resolution)))
            for roots, _, _ in self._levels(codes):
                nodes[row : row + resolution] += np.bincount(roots, minlength=resolution)
        return np.where(nodes > PATIENCE, np.inf, nodes).reshape(resolution, resolution)

    def _levels(self, codes: Floats) -> Iterator[tuple[Ints, Floats, Bools]]:
        """Decode breadth first: at each depth, the nodes' roots, codes, and which are leaves."""
        roots, nodes = np.arange(len(codes)), np.zeros(len(codes))
        while len(codes):
            terminal = passes_threshold(codes)
            yield roots, codes, terminal
            nodes += np.bincount(roots, minlength=len(nodes))
            branching = ~terminal & (nodes[roots] <= PATIENCE)
            roots = roots[branching].repeat(2)
            codes = self.expand(codes[branching]).reshape(-1, self.width)

    def outcome(self, tree: Tree) -> Outcome:
        """Whether the tree survives encoding and decoding, and if not, how it fails."""
        if (decoded := self.decode(self.encode(tree))) is None:
            return Outcome.ENDLESS
        verdict, pending = Outcome.RIGHT, [(tree, decoded)]
        while pending:
            match pending.pop():
                case (left, right), (first, second):
                    pending += (left, first), (right, second)
                case (_, _), _:
                    return Outcome.EARLY
                case symbol, other if symbol != other:
                    verdict = Outcome.WRONG
        return verdict

    def holds(self, trees: Sequence[Tree]) -> bool:
        return all(self.outcome(tree) is Outcome.RIGHT for tree in trees)

    def check(self, trees: Sequence[Tree]) -> None:
        """Raise a FitError unless the network `holds` the trees."""
        if lost := sum(self.outcome(tree) is not Outcome.RIGHT for tree in trees):
            raise FitError(
                f"{lost} of {len(trees)} trees decode wrongly; "
                "train with a greater width, more epochs or another seed"
            )

    def ifs(self) -> Decoder:
        """The decoder of a RAAM of width 2 as two maps of the square, for the attractor test."""
        if self.width != 2:
            raise FraclogError(f"only a RAAM of width 2 maps the square; this has {self.width}")
        return Decoder(self.decoder[:-1].T.reshape(2, 2, 2), self.decoder[-1].reshape(2, 2))


def passes_threshold(codes: Floats) -> Bools:
    passed: Bools = np.all((codes < THRESHOLD) | (codes > 1 - THRESHOLD), axis=-1)
    return passed
