"""The trees that some discs hold, each known only by a witness: a point that decodes to it.

The table does not know what a tree says. To read one is to run the decoder on its witness and
look at which discs the leaves fall in, and that is done again for every answer.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import Path
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.one_point import LeafFinder, leaf_finder, node_at
from fraclog.geometry.paths import LeafPaths, forward_each
from fraclog.geometry.shapes import LEAF, Shape
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import LINK, StructureSymbol, Symbol
from fraclog.iraam.trees import clause_of, unflatten
from fraclog.prolog.terms import Term
from fraclog.support.arrays import CHUNK, Floats, Ints, chunks, groups, offsets, spans

DIRECT, LINKED, NESTED = range(3)
"""A tree's nesting, which says what its items are: each a constant at a leaf, constants of which
some are behind links, or anything else."""

FEWEST_FOR_NUMPY = 32
"""Fewer trees than this are read sooner one by one, in plain Python."""

_FEWEST_RULES = 8
"""Fewer rules than this are read sooner one by one. Each is many trees."""

READS_BEFORE_COMPILING = 32
"""To compile the walk down a shape costs about as much as this many walks without it."""

_TREES_PER_PASS = 500
"""The calls of numpy that decode any trees at all cost about as much as this many more trees."""


class Leaves(NamedTuple):
    """Leaves of several trees, tree by tree: the disc that each lies in, and where."""

    trees: Ints
    """Which of the trees asked for each leaf belongs to."""
    discs: Ints
    x: Floats
    y: Floats

    @staticmethod
    def empty(trees: Ints) -> "Leaves":
        """Room for a leaf of each of `trees`."""
        x, y = np.empty((2, len(trees)))
        return Leaves(trees, np.empty(len(trees), np.int64), x, y)

    def take(self, rows: Ints) -> "Leaves":
        """The leaves at the positions `rows`."""
        return Leaves(self.trees[rows], self.discs[rows], self.x[rows], self.y[rows])

    def put(self, rows: Ints | slice, discs: Ints, x: Floats, y: Floats) -> None:
        """Record that the leaves at the positions `rows` lie in `discs`, at (`x`, `y`)."""
        self.discs[rows], self.x[rows], self.y[rows] = discs, x, y


@dataclass(eq=False)
class WitnessTable:
    """Discs that were laid together, and a witness for each tree that they hold. It never changes.

    Trees are numbered from 0 in clause order, and include the parts that links lead to.
    """

    attractor: Attractor
    discs: Discs
    symbols: SymbolTable
    labels: Ints
    """The code of each disc's symbol."""
    parts: Ints
    """For each disc that carries a link or a part's head, that part's tree. Empty if none does."""
    shapes: list[Shape]
    shape_of: Ints
    """For each tree, an index into `shapes`."""
    witnesses: Floats
    """Of shape (trees, 2), since x beside y is one wait for memory and not two."""
    nesting: Ints
    clause_count: int
    _finders: dict[int, LeafFinder] = field(default_factory=dict)
    _slow_reads: Counter[int] = field(default_factory=Counter)

    def read(self, tree: int) -> list[Symbol]:
        """The symbols of the body of `tree`, through its links."""
        label, value = self.labels.item, self.symbols.values.item
        symbols = []
        pending = self._body_discs(tree)[::-1]
        while pending:
            disc = pending.pop()
            symbol = value(label(disc))
            if type(symbol) is StructureSymbol and symbol.kind == LINK:
                pending += reversed(self._body_discs(self.parts.item(disc)))
            else:
                symbols.append(symbol)
        return symbols

    def read_all(self, trees: Ints) -> Iterator[list[Symbol]]:
        """What `read` gives for each of `trees`."""
        # A table's rules are read before all else, when no walk down a shape is compiled yet.
        fewest = _FEWEST_RULES if len(self.parts) and not self._slow_reads else FEWEST_FOR_NUMPY
        for part in chunks(len(trees)):
            if len(trees[part]) < fewest:
                yield from map(self.read, trees[part].tolist())
                continue
            leaves = self._flattened(trees[part])
            symbols = self.symbols.values.array[self.labels[leaves.discs]].tolist()
            ends = np.bincount(leaves.trees).cumsum().tolist()
            yield from map(symbols.__getitem__, map(slice, [0, *ends], ends))

    def clauses(self, trees: Ints) -> Iterator[Term]:
        """The clause that each of `trees` spells."""
        for part in chunks(len(trees)):
            (heads,) = self.leaves_at(trees[part], [0])
            symbols = self.symbols.values.array[self.labels[heads.discs]]
            yield from map(clause_of, symbols, map(unflatten, self.read_all(trees[part])))

    def codes(self, trees: Ints) -> tuple[Ints, Ints]:
        """The codes that spell `trees`, each head first, end to end; and how many each has."""
        (heads,), bodies = self.leaves_at(trees, [0]), self._flattened(trees)
        lengths = np.bincount(bodies.trees)
        return self.labels[np.insert(bodies.discs, offsets(lengths), heads.discs)], lengths + 1

    def leaves_of(self, trees: Ints, first: int) -> Leaves:
        """The leaves of each of `trees` from the place `first` on, whatever their shapes."""
        owners, paths = self._paths.of_trees(self.shape_of[trees], first)
        leaves = Leaves.empty(owners)
        for part in chunks(len(owners), CHUNK // 2):
            roots = self.witnesses.take(trees[owners[part]], axis=0).T
            x, y = forward_each(self.attractor.decoder, paths[part], roots)
            leaves.put(part, self.discs.locate(x, y), x, y)
        return leaves

    def leaves_at(self, trees: Ints, places: Sequence[int]) -> list[Leaves]:
        """For each of `places`, counted from the head, the leaf there of each of `trees`."""
        found = [Leaves.empty(np.arange(len(trees))) for _ in places]
        for shape, rows, x, y in self.by_shape(trees):
            for leaves, place in zip(found, places, strict=True):
                leaves.put(rows, *self._leaf(shape[place], x, y))
        return found

    def descend(self, trees: Ints, first: int = 0) -> Iterator[tuple[Leaves, Ints]]:
        """The leaves of some trees, then those of the parts that they link to, and so on.

        Args:
            trees: The trees to start from.
            first: 0 to include each tree's head, or 1 for only its body.

        Yields:
            A level's leaves, and which of them are links. Those lead to the next level's trees.
        """
        leaves_of: Callable[[Ints], Leaves] = partial(self.leaves_of, first=first)
        # Rules have many levels. Once those would cost as much as the whole table, decode that.
        levels_left = len(self.shape_of) // _TREES_PER_PASS
        while len(trees):
            if levels_left == 0 and len(self.parts):
                leaves_of = self._all_decoded(first)
            levels_left -= 1
            leaves = leaves_of(trees)
            (links,) = (self.symbols.kinds.array[self.labels[leaves.discs]] == LINK).nonzero()
            yield leaves, links
            trees = self.parts[leaves.discs[links]]

    def by_shape(self, trees: Ints) -> Iterator[tuple[Shape, Ints, Floats, Floats]]:
        """Batches of `trees` that have one shape: the shape, their positions, their witnesses."""
        is_uniform = len(self.shapes) == 1  # as a large table of facts mostly is
        by_shape = [(0, np.arange(len(trees)))] if is_uniform else groups(self.shape_of[trees])
        for shape, rows in by_shape:
            for part in chunks(len(rows), 4 * CHUNK):
                x, y = self.witnesses.take(trees[rows[part]], axis=0).T
                yield self.shapes[shape], rows[part], x, y

    def decoded(self, tree: int) -> DecodedTree:
        """`tree` in full, without its parts. Its links have no numbers."""
        shape = self.shapes[self.shape_of.item(tree)]
        x, y = self.witnesses[tree : tree + 1].T
        discs = np.concatenate([self._leaf(path, x, y)[0] for path in shape])
        symbols = self.symbols.values.array[self.labels[discs]].tolist()
        witness = x.item(), y.item()
        return DecodedTree(
            self.attractor, shape, discs.tolist(), self.discs[discs], symbols, witness
        )

    @cached_property
    def _paths(self) -> LeafPaths:
        return LeafPaths(self.shapes)

    @cached_property
    def tags(self) -> NDArray[Any]:
        """The discs' symbols in the order of their index, which saves two waits for memory."""
        return self.symbols.values.array.take(self.labels[self.discs.index.items])

    @cached_property
    def _locate(self) -> LeafFinder:
        """Gives the disc that a point itself lies in."""
        return leaf_finder(self.attractor.decoder, LEAF, self.discs)

    def _all_decoded(self, first: int) -> Callable[[Ints], Leaves]:
        """`leaves_of` for a `first` place, as a look-up among the leaves of every tree."""
        leaves = self.leaves_of(np.arange(len(self.shape_of)), first)
        counts = np.bincount(leaves.trees)
        starts = offsets(counts)

        def leaves_of(trees: Ints) -> Leaves:
            owners, rows = spans(starts[trees], counts[trees])
            return Leaves(owners, leaves.discs[rows], leaves.x[rows], leaves.y[rows])

        return leaves_of

    def _body_discs(self, tree: int) -> list[int]:
        shape = self.shape_of.item(tree)
        x, y = self.witnesses.item(tree, 0), self.witnesses.item(tree, 1)
        if shape not in self._finders:
            body = self.shapes[shape][1:]
            self._slow_reads[shape] += 1
            if self._slow_reads[shape] <= READS_BEFORE_COMPILING:
                return self._walk(body, x, y)
            self._finders[shape] = leaf_finder(self.attractor.decoder, body, self.discs)
        return self._finders[shape](x, y)

    def _walk(self, paths: Sequence[Path], x: float, y: float) -> list[int]:
        leaves = (node_at(self.attractor.decoder, path, x, y) for path in paths)
        return [disc for leaf in leaves for disc in self._locate(*leaf)]

    def _leaf(self, path: Path, x: Floats, y: Floats) -> tuple[Ints, Floats, Floats]:
        """The disc at one leaf of each root, and where in it the leaf lies."""
        x, y = self.attractor.decoder.forward(path, x, y)
        return self.discs.locate(x, y), x, y

    def _flattened(self, trees: Ints) -> Leaves:
        """The leaves of the trees' bodies in prefix order, with each link replaced by its part."""
        levels = list(self.descend(trees, first=1))
        # From the deepest level up: how many symbols each leaf, and so each tree, stands for.
        lengths = np.zeros(0, dtype=np.int64)
        widths = []
        for leaves, links in reversed(levels):
            width = np.ones(len(leaves.trees), dtype=np.int64)
            width[links] = lengths
            widths.append(width)
            lengths = np.bincount(leaves.trees, width).astype(np.int64)
        # From the top down: each leaf's place. The next level overwrites those of the links.
        found = Leaves.empty(np.repeat(np.arange(len(trees)), lengths))
        starts = offsets(lengths)
        for (leaves, links), width in zip(levels, reversed(widths), strict=True):
            before = offsets(width)
            first_leaves = offsets(np.bincount(leaves.trees))
            within_tree = before - before[first_leaves][leaves.trees]
            places = starts[leaves.trees] + within_tree
            found.put(places, leaves.discs, leaves.x, leaves.y)
            starts = places[links]
        return found
