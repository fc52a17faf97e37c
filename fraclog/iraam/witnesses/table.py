"""The held trees of a model, each known only by a witness: a point where its inverse images meet.

The table does not know what a tree says. To read one is to run the decoder on its witness and
look at which discs the leaves fall in, and that is done again for every answer.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.one_point import leaf_finder
from fraclog.geometry.shapes import Shape
from fraclog.iraam.symbols import FUNCTOR, LINK, LIST, StructureSymbol, Symbol, SymbolTable
from fraclog.support.arrays import CHUNK, Floats, Growing, Ints, chunks, groups, offsets

DIRECT, LINKED, NESTED = range(3)
"""A tree's nesting, which says what its items are: each a constant at a leaf, constants of which
some are behind links, or anything else."""


class Layer(NamedTuple):
    """Discs that were laid together. They are numbered in the table from `offset` on."""

    attractor: Attractor
    discs: Discs
    offset: int
    first_tree: int
    """The number of the first tree that they hold; 0 for blanks, which are used one by one."""


class Leaves(NamedTuple):
    """Leaves of several trees, tree by tree."""

    trees: Ints
    """Which of the trees asked for each leaf belongs to."""
    discs: Ints
    x: Floats
    y: Floats

    def take(self, rows: Ints) -> "Leaves":
        return Leaves(self.trees[rows], self.discs[rows], self.x[rows], self.y[rows])

    @staticmethod
    def empty(trees: Ints) -> "Leaves":
        return Leaves(trees, np.empty(len(trees), np.int64), *np.empty((2, len(trees))))

    def put(self, rows: Ints | slice, discs: Ints, x: Floats, y: Floats) -> None:
        self.discs[rows], self.x[rows], self.y[rows] = discs, x, y


class ShapeReader:
    """How to read the trees of one shape in one layer."""

    def __init__(self, layer: Layer, shape: Shape) -> None:
        self.layer, self.shape = layer, shape
        self._finders: dict[int | None, Callable[[float, float], list[int]]] = {}

    def finder(self, skip: int | None) -> Callable[[float, float], list[int]]:
        """A function from one root to the discs of its body, but for the leaf `skip`."""
        if skip not in self._finders:
            attractor, discs, offset, _ = self.layer
            paths = [path for place, path in enumerate(self.shape[1:]) if place != skip]
            self._finders[skip] = leaf_finder(attractor.decoder, paths, discs, offset)
        return self._finders[skip]

    def leaf(self, place: int, x: Floats, y: Floats) -> tuple[Ints, Floats, Floats]:
        """The disc at one leaf of each root, and where in it the leaf lies."""
        x, y = self.layer.attractor.decoder.forward(self.shape[place], x, y)
        return self.layer.discs.locate(x, y) + self.layer.offset, x, y


class WitnessTable:
    """A witness for each tree. Trees are numbered from 1 as they are entered, and never removed."""

    def __init__(self) -> None:
        self.symbols = SymbolTable()
        self.layers: list[Layer] = []
        self.readers: list[ShapeReader] = []
        self.labels = Growing(np.int32)
        """Each disc's symbol."""
        self.parts = Growing(np.int32)
        """For each link symbol, the tree under its part's head."""
        self.x, self.y = Growing(np.float64), Growing(np.float64)
        self.reader_of, self.nesting = Growing(np.int32), Growing(np.int8)
        self.next_tree = 1

    def add_layer(self, attractor: Attractor, discs: Discs, labels: Ints | None) -> Layer:
        """Take in some discs, with the codes that they carry, or None if they are blank."""
        offset = self.layers[-1].offset + len(self.layers[-1].discs) if self.layers else 0
        self.labels.write(offset, np.zeros(len(discs), np.int32) if labels is None else labels)
        self.layers.append(Layer(attractor, discs, offset, 0 if labels is None else self.next_tree))
        return self.layers[-1]

    def add_reader(self, layer: Layer, shape: Shape) -> int:
        self.readers.append(ShapeReader(layer, shape))
        return len(self.readers) - 1

    def extend(self, x: Floats, y: Floats, readers: Ints, nestings: Ints) -> Ints:
        start, self.next_tree = self.next_tree, self.next_tree + len(x)
        for column, values in zip(self._columns, (x, y, readers, nestings), strict=True):
            column.write(start, values)
        return np.arange(start, self.next_tree)

    def append(self, x: float, y: float, reader: int, nesting: int) -> int:
        tree, self.next_tree = self.next_tree, self.next_tree + 1
        for column, value in zip(self._columns, (x, y, reader, nesting), strict=True):
            column.put(tree, value)
        return tree

    def redirect(self, trees: Ints, sources: Ints) -> None:
        """Let `trees` be read from the witnesses of `sources`, which spell the same clauses."""
        for column in self._columns:
            column.array[trees] = column.array[sources]

    @property
    def _columns(self) -> tuple[Growing, ...]:
        return self.x, self.y, self.reader_of, self.nesting

    def discs(self, numbers: Ints) -> Discs:
        """The discs with these numbers, which must be in order."""
        ends = np.searchsorted(numbers, [layer.offset for layer in self.layers[1:]])
        parts = [
            layer.discs[mine - layer.offset]
            for layer, mine in zip(self.layers, np.split(numbers, ends), strict=True)
        ]
        return Discs(np.hstack([p.centers for p in parts]), np.hstack([p.radii for p in parts]))

    def read(self, tree: int) -> list[Symbol]:
        """The symbols of one tree's body, through its links."""
        label, value = self.labels.item, self.symbols.values.item
        symbols, pending = [], self.body(tree)[::-1]
        while pending:
            code = label(pending.pop())
            symbol = value(code)
            if type(symbol) is StructureSymbol and symbol.kind == LINK:
                pending += reversed(self.body(self.parts.item(code)))
            else:
                symbols.append(symbol)
        return symbols

    def body(self, tree: int) -> list[int]:
        """The discs of one tree's body."""
        reader: ShapeReader = self.readers[self.reader_of.item(tree)]
        return reader.finder(None)(self.x.item(tree), self.y.item(tree))

    def fact_reader(self, trees: Ints, known: int) -> Callable[[int, Any], list[Any]]:
        """`read` for these trees, which have no links, where the leaf `known` need not be read."""
        readers = np.flatnonzero(np.bincount(self.reader_of.array[trees])).tolist()
        finders = {reader: self.readers[reader].finder(known) for reader in readers}
        only = finders[readers[0]] if len(readers) == 1 else None
        xs, ys, reader_of, labels = (
            c.array.data for c in (self.x, self.y, self.reader_of, self.labels)
        )
        value = self.symbols.values.item

        def read(tree: int, symbol: Symbol) -> list[Symbol]:
            symbols = []
            for disc in (only or finders[reader_of[tree]])(xs[tree], ys[tree]):
                symbols.append(value(labels[disc]))
            symbols.insert(known, symbol)
            return symbols

        return read

    def read_all(self, trees: Ints) -> Iterator[list[Symbol]]:
        """`read` for many trees."""
        for part in chunks(len(trees)):
            if len(trees[part]) < 32:
                yield from map(self.read, trees[part].tolist())
                continue
            leaves = self.flattened(trees[part])
            symbols = self.symbols.values.array[self.labels.array[leaves.discs]].tolist()
            ends = np.bincount(leaves.trees).cumsum().tolist()
            yield from map(symbols.__getitem__, map(slice, [0, *ends], ends))

    def heads(self, trees: Ints) -> Ints:
        """The code of each tree's head symbol."""
        discs = np.empty(len(trees), dtype=np.int64)
        for reader, rows, x, y in self.by_reader(trees):
            discs[rows] = reader.leaf(0, x, y)[0]
        return self.labels.array[discs]

    def leaves(self, trees: Ints, first: int = 0) -> Leaves:
        """The trees' own leaves; from the head on, or with `first` = 1 from the body."""
        widths = np.array([len(reader.shape) - first for reader in self.readers], dtype=np.int64)
        counts = widths[self.reader_of.array[trees]]
        starts, found = offsets(counts), Leaves.empty(np.repeat(np.arange(len(trees)), counts))
        for reader, rows, x, y in self.by_reader(trees):
            for place in range(first, len(reader.shape)):
                found.put(starts[rows] + place - first, *reader.leaf(place, x, y))
        return found

    def descend(self, trees: Ints, first: int = 0) -> Iterator[tuple[Leaves, Ints]]:
        """The trees' leaves and which of them are links, then the same for the parts, and so on."""
        while len(trees):
            leaves = self.leaves(trees, first)
            codes = self.labels.array[leaves.discs]
            links = np.flatnonzero(self.symbols.kinds.array[codes] == LINK)
            yield leaves, links
            trees = self.parts.array[codes[links]]

    def flattened(self, trees: Ints) -> Leaves:
        """The leaves of the trees' bodies in prefix order, with each link replaced by its part."""
        levels = list(self.descend(trees, first=1))
        sizes, widths = np.zeros(0, dtype=np.int64), []
        for leaves, links in reversed(levels):
            widths.append(np.ones(len(leaves.trees), dtype=np.int64))
            widths[-1][links] = sizes
            sizes = np.bincount(leaves.trees, widths[-1]).astype(np.int64)
        starts, found = offsets(sizes), Leaves.empty(np.repeat(np.arange(len(trees)), sizes))
        for (leaves, links), width in zip(levels, reversed(widths), strict=True):
            before = offsets(width)
            first_leaves = offsets(np.bincount(leaves.trees))
            within_tree = before - before[first_leaves][leaves.trees]
            places = starts[leaves.trees] + within_tree
            found.put(places, *leaves[1:])  # a link's place is overwritten by the next level
            starts = places[links]
        return found

    def arguments(self, trees: Ints, arity: int, wanted: Sequence[int]) -> list[Leaves]:
        """For each wanted argument of some facts, the leaves that spell it."""
        if self.nesting.array[trees].max(initial=DIRECT) == DIRECT:
            found = [Leaves.empty(np.arange(len(trees))) for _ in wanted]
            for reader, rows, x, y in self.by_reader(trees):
                for leaves, place in zip(found, wanted, strict=True):
                    leaves.put(rows, *reader.leaf(place + 1, x, y))
            return found
        parts = [self._arguments(trees, part, arity, wanted) for part in chunks(len(trees))]
        return [
            Leaves(*map(np.concatenate, zip(*p, strict=True))) for p in zip(*parts, strict=True)
        ]

    def _arguments(
        self, trees: Ints, part: slice, arity: int, wanted: Sequence[int]
    ) -> list[Leaves]:
        leaves = self.flattened(trees[part])
        leaves.trees[:] += part.start
        codes = self.labels.array[leaves.discs]
        compound = np.isin(self.symbols.kinds.array[codes], (FUNCTOR, LIST))
        # Each symbol supplies one item and asks for its arguments, so a new argument begins
        # wherever the running balance of the two reaches a new low.
        balance = offsets(self.symbols.sizes.array[codes] * compound - 1)
        argument = -np.minimum.accumulate(balance) % arity
        return [leaves.take(np.flatnonzero(argument == place)) for place in wanted]

    def by_reader(self, trees: Ints) -> Iterator[tuple[ShapeReader, Ints, Floats, Floats]]:
        for reader, rows in groups(self.reader_of.array[trees]):
            for part in chunks(len(rows), 4 * CHUNK):
                mine = trees[rows[part]]
                yield self.readers[reader], rows[part], self.x.array[mine], self.y.array[mine]
