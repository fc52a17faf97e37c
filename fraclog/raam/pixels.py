"""The decoder as an iterated function system on a grid (Levy and Pollack, section 4).

A pixel stands for its centre and each step snaps back to a centre, so the two maps are two
tables. The attractor holds every cycle of the tables: decoding that stops there always stops.
This module puts out the attractor, each pixel's tree, and the language of all the trees.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import isqrt
from numbers import Integral

import numpy as np

from fraclog.geometry.decoder import SIDES, Decoder
from fraclog.raam.addresses import (
    AMBIGUOUS,
    address_digits,
    check_alphabet,
    digits_needed,
    letters_at,
)
from fraclog.raam.derivation import Derivation, DerivationNode
from fraclog.raam.transients import count_leaves, find_transients
from fraclog.raam.trees import Tree, subtrees
from fraclog.support.arrays import Floats, Ints
from fraclog.support.checks import whole_number
from fraclog.support.errors import FileError, FraclogError, ModelError
from fraclog.support.files import PathLike, check_format, read_archive, write_archive
from fraclog.support.limits import Limit
from fraclog.support.progress import progress

RESOLUTION = Limit("RESOLUTION", 8192, "the pixel resolution")
LETTERS = Limit("LETTERS", 50_000_000, "the number of letters in a language or a set of addresses")
ADDRESS_DIGITS = Limit("ADDRESS_DIGITS", 100_000, "the number of digits in an address")
LEAVES = Limit("LEAVES", 100_000, "the number of leaves in a derivation")

FORMAT = 1
BLOCK = 1 << 18  # pixels handled at once, which bounds the memory of temporaries
FINEST = isqrt(np.iinfo(np.int32).max)  # pixels are numbered in 32 bits


@dataclass(frozen=True, eq=False)
class PixelDecoder:
    """A decoder on a square grid, whose pixels are numbered row by row from (0, 0).

    A pixel of the attractor is the letter that its address selects, or "?" if its addresses
    select several. Every other pixel is a tree, and the trees' leaves spell the language.

    Args:
        decoder: The two maps.
        resolution: The number of pixels a side.
        alphabet: The letters, which take addresses in order.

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
        check_alphabet(self.alphabet)
        object.__setattr__(self, "resolution", int(self.resolution))  # an int16 would overflow

    def centres(self, pixels: Ints) -> tuple[Floats, Floats]:
        """The x and the y of each pixel's centre.

        Args:
            pixels: The pixels' numbers.
        """
        rows, columns = np.divmod(pixels, self.resolution)
        return (columns + 0.5) / self.resolution, (rows + 0.5) / self.resolution

    def pixels(self, x: Floats, y: Floats) -> Ints:
        """The pixels that hold these points.

        Args:
            x, y: Coordinates in the unit square.
        """
        n = self.resolution
        # The square's far edges belong to the last column and row.
        columns, rows = (np.minimum(z * n, n - 1).astype(np.int32) for z in (x, y))
        return rows * n + columns

    @cached_property
    @np.errstate(over="ignore")  # an infinite sum saturates its unit, as it should
    def children(self) -> tuple[Ints, Ints]:
        """Each pixel's left child, and its right."""
        size = self.resolution**2
        left, right = np.empty((2, size), np.int32)
        for start in _block_starts(size):
            x, y = self.centres(np.arange(start, min(start + BLOCK, size)))
            for side, table in zip(SIDES, (left, right), strict=True):
                table[start : start + BLOCK] = self.pixels(*self.decoder.forward(side, x, y))
        return left, right

    @cached_property
    def transients(self) -> Ints:
        """The pixels off the attractor, children before parents."""
        return find_transients(*self.children)

    @cached_property
    def attractor(self) -> Ints:
        """The largest set of pixels A with A = L(A) ∪ R(A), in increasing order."""
        member = np.ones(self.resolution**2, bool)
        member[self.transients] = False
        return member.nonzero()[0]

    @cached_property
    def lengths(self) -> Ints:
        """How many leaves each pixel's tree has."""
        return count_leaves(*self.children, self.transients)

    def addresses(self, length: int = 1) -> list[str]:
        """The address of each pixel of the attractor, such as "LR?", where ? is either map.

        Args:
            length: The number of digits. The first is the map that reaches the pixel from the
                attractor, the second the map before that, and so on.
        """
        digit_names = np.array(["", *SIDES, AMBIGUOUS])
        return ["".join(row) for row in digit_names[self._address_digits(length)]]

    @cached_property
    def letters(self) -> Ints:
        """Each attractor pixel's place in the alphabet, or the alphabet's size for a "?"."""
        return letters_at(self._address_digits(digits_needed(self.alphabet)), self.alphabet)

    def _address_digits(self, length: int) -> Ints:
        length = whole_number(length, "the number of digits", least=1)
        ADDRESS_DIGITS.check(length)
        LETTERS.check(length * len(self.attractor))
        left, right = (self.attractor.searchsorted(side[self.attractor]) for side in self.children)
        return address_digits(left, right, length)

    def derive(self, x: float, y: float) -> Derivation:
        """How the pixel at this point decodes.

        Args:
            x, y: A point of the unit square.

        >>> from fraclog.raam import anbn
        >>> print(anbn(16).derive(0.99, 0.7))
        ((a ((a ((a b) b)) b)) b)
        """
        if not (0 <= x <= 1 and 0 <= y <= 1):
            raise FraclogError(f"({x}, {y}) is outside the unit square; give numbers from 0 to 1")
        root = self.pixels(np.array(x, float), np.array(y, float))
        LEAVES.check(int(self.lengths[root]))
        nodes: list[DerivationNode] = []
        pending: list[tuple[Ints, int | None, str]] = [(root, None, "")]
        while pending:
            pixel, parent, side = pending.pop()
            letter = self._letter(pixel)
            if letter is None:
                left, right = self.children
                pending.append((right[pixel], len(nodes), "R"))
                pending.append((left[pixel], len(nodes), "L"))
            across, up = self.centres(pixel)
            nodes.append(DerivationNode(float(across), float(up), parent, side, letter))
        return Derivation(tuple(nodes))

    def _letter(self, pixel: Ints) -> str | None:
        if self.lengths[pixel] > 1:
            return None
        place = self.attractor.searchsorted(np.intp(pixel))
        return (self.alphabet + AMBIGUOUS)[int(self.letters[place])]

    def region(self, tree: Tree) -> Ints:
        """The pixels that decode to a tree: its equivalence class, which may be empty.

        Args:
            tree: A letter, or a pair of trees.
        """
        left, right = self.children
        names = np.array([*self.alphabet, AMBIGUOUS])
        regions: list[Ints] = []  # of the subtrees whose parents are still to come
        for node in reversed(list(subtrees(tree))):
            if isinstance(node, str):
                regions.append(self.attractor[(names == node)[self.letters]])
            else:
                left_region, right_region = regions.pop(), regions.pop()
                children_fit = np.isin(left, left_region) & np.isin(right, right_region)
                regions.append(np.flatnonzero(children_fit & (self.lengths > 1)))
        return regions.pop()

    def sentences(self) -> Iterator[str]:
        """Every string that a pixel decodes to, shortest first and then alphabetically."""
        # Children are shorter than their parents, so each string joins two that are already spelt.
        spelt = [*self.alphabet, AMBIGUOUS]
        string_of = np.zeros(self.resolution**2, np.int32)  # for each pixel, a place in `spelt`
        string_of[self.attractor] = self.letters
        letters_spelt = 0
        for length, pixels in self._transients_by_length():
            new_places: dict[str, int] = {}
            for block in np.split(pixels, range(BLOCK, len(pixels), BLOCK)):
                left, right = (string_of[side[block]].astype(np.int64) for side in self.children)
                # Many pixels share a pair of halves. Packed in one integer, each is joined once.
                pairs, pair_of_pixel = np.unique(left << 32 | right, return_inverse=True)
                LETTERS.check(letters_spelt + length * (len(new_places) + len(pairs)))
                places = []
                for pair in pairs.tolist():
                    string = spelt[pair >> 32] + spelt[pair & 0xFFFFFFFF]
                    places.append(new_places.setdefault(string, len(spelt) + len(new_places)))
                string_of[block] = np.array(places)[pair_of_pixel]
            letters_spelt += length * len(new_places)
            spelt += new_places
            yield from sorted(new_places)

    def _transients_by_length(self) -> Iterator[tuple[int, Ints]]:
        """Each length of string, shortest first, with the pixels whose strings are that long."""
        lengths, counts = np.unique(self.lengths, return_counts=True)
        order = np.argsort(self.lengths)
        for length, count, end in zip(lengths.tolist(), counts, counts.cumsum(), strict=True):
            if length > 1:
                yield length, order[end - count : end]

    def language(self) -> list[str]:
        """All of the `sentences`, as a list."""
        return list(self.sentences())

    def generate(self, n: int, seed: int = 0) -> list[list[str]]:
        """The shortest sentences, as lists of one-letter atoms.

        Args:
            n: How many, at most.
            seed: Unused. Every language generator takes one, but nothing here is random.
        """
        wanted = whole_number(n, "the number of sentences")
        wanted = min(wanted, self.resolution**2)  # islice refuses a count beyond a machine word
        return [list(string) for string in islice(self.sentences(), wanted)]

    def save(self, path: PathLike) -> None:
        """Write the weights with their grid, the only one on which they say their language.

        Args:
            path: The .npz file to write.
        """
        alphabet = {} if self.alphabet == "ab" else {"alphabet": self.alphabet}
        weights = {"weights": self.decoder.weights, "biases": self.decoder.biases}
        write_archive(path, {"format": FORMAT, "resolution": self.resolution} | weights | alphabet)

    @classmethod
    def load(cls, path: PathLike) -> "PixelDecoder":
        """Read a decoder that `save` wrote.

        Args:
            path: The .npz file.
        """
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


def _block_starts(size: int) -> Iterator[int]:
    """Where each block starts. A hill-climb makes thousands of small grids, which get no bar."""
    yield 0
    if size > BLOCK:
        with progress("mapping pixels", size - BLOCK, "pixel") as advance:
            for start in range(BLOCK, size, BLOCK):
                yield start
                advance(BLOCK)


def check_resolution(resolution: int, coarsest: int = 1) -> None:
    """Raise a LimitError or a ModelError unless a grid can have this many pixels a side.

    Args:
        resolution: What the user gave.
        coarsest: The least that the caller can use.
    """
    if isinstance(resolution, Integral):
        RESOLUTION.check(resolution)
    try:
        whole_number(resolution, "the resolution", coarsest, min(RESOLUTION.value, FINEST))
    except FraclogError as error:
        raise ModelError(str(error)) from None
