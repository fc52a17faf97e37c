"""The decoder as an iterated function system on a grid (Levy and Pollack, section 4).

A pixel stands for its centre and each step snaps back to a centre, so the two maps are two
tables. The attractor holds every cycle of the tables: decoding that stops there always stops.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from math import isqrt
from numbers import Integral
from typing import NamedTuple

import numpy as np

from fraclog.geometry.decoder import SIDES, Decoder
from fraclog.raam.transients import count_leaves, peel
from fraclog.raam.trees import Tree, subtrees, write_tree
from fraclog.support.arrays import Floats, Ints
from fraclog.support.errors import FileError, FraclogError, ModelError
from fraclog.support.files import PathLike, check_format, read_archive, write_archive
from fraclog.support.limits import Limit
from fraclog.support.progress import progress

RESOLUTION = Limit("RESOLUTION", 8192, "the pixel resolution")
LETTERS = Limit("LETTERS", 50_000_000, "the number of letters in a language or a set of addresses")
ADDRESS_DIGITS = Limit("ADDRESS_DIGITS", 100_000, "the number of digits in an address")
LEAVES = Limit("LEAVES", 100_000, "the number of leaves in a derivation")

FORMAT = 1
AMBIGUOUS = "?"
BLOCK = 1 << 18  # pixels handled at once, which bounds the memory of temporaries
FINEST = isqrt(np.iinfo(np.int32).max)  # pixels are numbered in 32 bits


class Node(NamedTuple):
    """A node of a derivation. `side` is the map that led to it; only a leaf has a `letter`."""

    x: float
    y: float
    parent: int | None
    side: str
    letter: str | None


@dataclass(frozen=True)
class Derivation:
    """A point's transients to the attractor: parents before children, left before right."""

    nodes: tuple[Node, ...]

    @property
    def tree(self) -> Tree:
        built: list[Tree] = []
        for node in reversed(self.nodes):
            built.append(node.letter or (built.pop(), built.pop()))
        return built.pop()

    @property
    def sentence(self) -> str:
        return "".join(node.letter or "" for node in self.nodes)

    def __str__(self) -> str:
        return write_tree(self.tree)


@dataclass(frozen=True, eq=False)
class PixelDecoder:
    """A decoder on a grid of `resolution` pixels a side, numbered row by row from (0, 0).

    A pixel of the attractor is the letter of `alphabet` that its address selects, or "?" if its
    addresses select several. Every other pixel is a tree, and their frontiers are the language.

    >>> from fraclog.raam import anbn
    >>> anbn(8).language()
    ['ab', 'abb', 'aabb', 'aabbb', 'aaabbb', 'aaabbbb']
    >>> anbn(8).generate(2)
    [['a', 'b'], ['a', 'b', 'b']]
    """

    decoder: Decoder
    resolution: int
    alphabet: str = "ab"

    def __post_init__(self) -> None:
        check_resolution(self.resolution)
        _check_alphabet(self.alphabet)
        object.__setattr__(self, "resolution", int(self.resolution))  # an int16 would overflow

    def centres(self, pixels: Ints) -> tuple[Floats, Floats]:
        rows, columns = np.divmod(pixels, self.resolution)
        return (columns + 0.5) / self.resolution, (rows + 0.5) / self.resolution

    def pixels(self, x: Floats, y: Floats) -> Ints:
        """The pixels that hold these points of the unit square."""
        n = self.resolution
        columns, rows = (np.minimum(z * n, n - 1).astype(np.int32) for z in (x, y))
        return rows * n + columns

    @cached_property
    @np.errstate(over="ignore")  # an infinite sum saturates its unit, as it should
    def tables(self) -> tuple[Ints, Ints]:
        """Each pixel's left child, and its right."""
        size = self.resolution**2
        left, right = np.empty((2, size), np.int32)
        for start in _blocks(size):
            x, y = self.centres(np.arange(start, min(start + BLOCK, size)))
            for side, table in zip(SIDES, (left, right), strict=True):
                table[start : start + BLOCK] = self.pixels(*self.decoder.forward(side, x, y))
        return left, right

    @cached_property
    def transients(self) -> Ints:
        """The pixels off the attractor, children before parents."""
        return peel(*self.tables)

    @cached_property
    def attractor(self) -> Ints:
        """The largest set of pixels A with A = L(A) ∪ R(A), in increasing order."""
        member = np.ones(self.resolution**2, bool)
        member[self.transients] = False
        return member.nonzero()[0]

    @cached_property
    def lengths(self) -> Ints:
        """How many leaves each pixel's tree has."""
        return count_leaves(*self.tables, self.transients)

    def digits(self, length: int) -> Ints:
        """A row of address digits for each pixel of the attractor: 1 left, 2 right, 3 either.

        The first digit is the map that reaches the pixel from the attractor, the second the map
        before that, and so on.
        """
        if length < 1:
            raise FraclogError(f"an address needs at least one digit, not {length}")
        ADDRESS_DIGITS.check(length)
        LETTERS.check(length * len(self.attractor))
        left, right = (self.attractor.searchsorted(table[self.attractor]) for table in self.tables)
        digits = np.zeros((length, len(self.attractor)), np.uint8)
        digits[0, left] = 1
        digits[0, right] |= 2
        for place in range(1, length):
            for children in (left, right):
                np.bitwise_or.at(digits[place], children, digits[place - 1])
        return digits.T

    def addresses(self, length: int = 1) -> list[str]:
        """The address of each pixel of the attractor, such as "LR?", where ? is either map."""
        return ["".join(row) for row in np.array(["", *SIDES, AMBIGUOUS])[self.digits(length)]]

    @cached_property
    def letters(self) -> Ints:
        """Each attractor pixel's place in the alphabet, or the alphabet's size if it has several.

        Letters take addresses in order. Where there are addresses to spare, the first letters
        ignore the last digit: three letters are L, RL and RR. A letter written twice takes two
        turns, so "xyzz" is LL, LR and R.
        """
        size = len(self.alphabet)
        length = (size - 1).bit_length()
        digits, places, spare = self.digits(length), 1 << np.arange(length)[::-1], 2**length - size
        turns = np.array([self.alphabet.index(letter) for letter in self.alphabet])
        first, last = (
            turns[np.maximum(address // 2, address - spare)]
            for address in ((digits == 2) @ places, (digits >= 2) @ places)
        )
        return np.where(first == last, first, size)

    def derive(self, x: float, y: float) -> Derivation:
        """How the pixel at this point decodes.

        >>> from fraclog.raam import anbn
        >>> print(anbn(16).derive(0.99, 0.7))
        ((a ((a ((a b) b)) b)) b)
        """
        if not (0 <= x <= 1 and 0 <= y <= 1):
            raise FraclogError(f"({x}, {y}) is outside the unit square; give numbers from 0 to 1")
        root = self.pixels(np.array(x, float), np.array(y, float))
        LEAVES.check(int(self.lengths[root]))
        nodes: list[Node] = []
        pending: list[tuple[Ints, int | None, str]] = [(root, None, "")]
        while pending:
            pixel, parent, side = pending.pop()
            letter = self._letter(pixel)
            if letter is None:
                left, right = self.tables
                pending += (right[pixel], len(nodes), "R"), (left[pixel], len(nodes), "L")
            across, up = self.centres(pixel)
            nodes.append(Node(float(across), float(up), parent, side, letter))
        return Derivation(tuple(nodes))

    def _letter(self, pixel: Ints) -> str | None:
        if self.lengths[pixel] > 1:
            return None
        place = self.attractor.searchsorted(np.intp(pixel))
        return (self.alphabet + AMBIGUOUS)[int(self.letters[place])]

    def region(self, tree: Tree) -> Ints:
        """The pixels that decode to this tree: its equivalence class, which may be empty."""
        left, right = self.tables
        names = np.array([*self.alphabet, AMBIGUOUS])
        found: list[Ints] = []
        for node in reversed(list(subtrees(tree))):
            if isinstance(node, str):
                found.append(self.attractor[(names == node)[self.letters]])
            else:
                both = np.isin(left, found.pop()) & np.isin(right, found.pop())
                found.append(np.flatnonzero(both & (self.lengths > 1)))
        return found.pop()

    def sentences(self) -> Iterator[str]:
        """Every string that a pixel decodes to, shortest first and then alphabetically.

        Children are shorter than their parents, so each string joins two that are already spelt.
        """
        spelt = [*self.alphabet, AMBIGUOUS]
        numbers = np.zeros(self.resolution**2, np.int32)  # each pixel's string, as a place in spelt
        numbers[self.attractor] = self.letters
        letters = 0
        for length, pixels in self._by_length():
            known: dict[str, int] = {}
            for block in np.split(pixels, range(BLOCK, len(pixels), BLOCK)):
                left, right = (numbers[table[block]].astype(np.int64) for table in self.tables)
                pairs, which = np.unique(left << 32 | right, return_inverse=True)
                LETTERS.check(letters + length * (len(known) + len(pairs)))
                joined = (spelt[pair >> 32] + spelt[pair & 0xFFFFFFFF] for pair in pairs.tolist())
                places = [known.setdefault(string, len(spelt) + len(known)) for string in joined]
                numbers[block] = np.array(places)[which]
            letters += length * len(known)
            spelt += known
            yield from sorted(known)

    def _by_length(self) -> Iterator[tuple[int, Ints]]:
        """The transients, in groups whose strings have one length."""
        lengths, counts = np.unique(self.lengths, return_counts=True)
        order = np.argsort(self.lengths)
        for length, count, end in zip(lengths.tolist(), counts, counts.cumsum(), strict=True):
            if length > 1:
                yield length, order[end - count : end]

    def language(self) -> list[str]:
        """All of the `sentences`."""
        return list(self.sentences())

    def generate(self, n: int, seed: int = 0) -> list[list[str]]:
        """The `n` shortest sentences, as lists of one-letter atoms. Nothing here is random."""
        if n < 0:
            raise FraclogError(f"cannot generate {n} sentences; ask for 0 or more")
        return [list(string) for string in islice(self.sentences(), min(n, self.resolution**2))]

    def save(self, path: PathLike) -> None:
        """Write an .npz. Weights say their language on their own grid only, so it goes too."""
        alphabet = {} if self.alphabet == "ab" else {"alphabet": self.alphabet}
        weights = {"weights": self.decoder.weights, "biases": self.decoder.biases}
        write_archive(path, {"format": FORMAT, "resolution": self.resolution} | weights | alphabet)

    @classmethod
    def load(cls, path: PathLike) -> "PixelDecoder":
        arrays = {"alphabet": np.array("ab")} | read_archive(path)
        check_format(path, arrays, FORMAT)
        kinds = {"resolution": "iu", "weights": "fiu", "biases": "fiu", "alphabet": "U"}
        for key, kind in kinds.items():
            if key not in arrays or arrays[key].dtype.kind not in kind:
                raise FileError(
                    f"{path} is not a pixel decoder: it has no valid {key!r}; "
                    "`fraclog iraam` makes such files"
                )
        try:
            decoder = Decoder(arrays["weights"], arrays["biases"])
            return cls(decoder, arrays["resolution"].item(), arrays["alphabet"].item())
        except (ModelError, ValueError) as error:
            raise FileError(f"{path} is not a valid pixel decoder: {error}") from error


def _blocks(size: int) -> Iterator[int]:
    """Where each block starts. A hill-climb makes thousands of small grids, which get no bar."""
    yield 0
    if size > BLOCK:
        with progress("mapping pixels", size - BLOCK, "pixel") as advance:
            for start in range(BLOCK, size, BLOCK):
                yield start
                advance(BLOCK)


def check_resolution(resolution: int, coarsest: int = 1) -> None:
    if isinstance(resolution, Integral):
        RESOLUTION.check(resolution)
        if coarsest <= resolution <= FINEST:
            return
    raise ModelError(
        f"the resolution must be a whole number from {coarsest} to "
        f"{min(RESOLUTION.value, FINEST)}, not {resolution!r}"
    )


def _check_alphabet(alphabet: str) -> None:
    distinct = len(set(alphabet)) == len(list(groupby(alphabet))) >= 2
    if not (distinct and alphabet.isprintable()) or set(alphabet) & {AMBIGUOUS, " "}:
        raise ModelError(
            f"cannot use the alphabet {alphabet!r}: it needs two or more different visible "
            f"letters, any repeats side by side, with no space and no {AMBIGUOUS!r}, which marks "
            "an ambiguous pixel"
        )
