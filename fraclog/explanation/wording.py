"""The sentences and tables of an explanation, in ASCII but for the user's own names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import wrap

import numpy as np
import shapely
from shapely import Geometry

from fraclog.explanation.evidence import Evidence, digits_for, short_point
from fraclog.explanation.lookup import Lookup, pulled_back
from fraclog.explanation.miss import Miss
from fraclog.explanation.outline import OutlineLine
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import bracket
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.symbols import Symbol
from fraclog.iraam.trees import symbol_text

NAMED = 6
"""How many labels a sentence lists."""

PARTS = 2
"""How many of a linked fact's parts are spelt out."""

HEADING = ("path", "label", "disc: centre", "radius", "inverse image: centre", "size")


def clipped(text: str, width: int = 72) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def name(symbol: Symbol) -> str:
    return clipped(symbol_text(symbol), 28)


def listed(names: Iterable[str], more: bool = False) -> str:
    """
    >>> listed(["a", "b", "a", "c"]), listed(["a"], more=True)
    ('a, b and c', 'a and more')
    """
    distinct = list(dict.fromkeys(names))
    *most, last = [*distinct[:NAMED], "more"] if more or len(distinct) > NAMED else distinct
    return f"{', '.join(most)} and {last}" if most else last


def sentence(text: str) -> list[str]:
    return wrap(f"{text}.", 92, break_long_words=False, break_on_hyphens=False)


def outline_table(steps: Sequence[OutlineLine], numbers: Mapping[int, int]) -> list[str]:
    """Steps indented by depth. `numbers` has each evidence's and miss's number, by its id."""
    levels = sorted({step.depth for step in steps})
    rows = []
    for step in steps:
        number = numbers.get(id(step.evidence or step.miss))
        reason = f"{step.reason} [{number}]" if number else step.reason
        rows.append(("  " * levels.index(step.depth) + clipped(step.goal), reason))
    return _table(rows)


def telling(lookup: Lookup) -> str:
    """The query in the paper's words."""
    first, shape = lookup.trees[0], lookup.shape
    given, sought = lookup.given, lookup.sought
    if not sought:
        given, sought = given[:-1], given[-1:]
    cuts = [f"{name(first.symbols[place])} along {shape[place]}" for place in given[1:]]
    cut = f", cut by the inverse of {listed(cuts)}" if cuts else ""
    paths = [shape[place] for place in sought]
    way = "right forward" if paths == ["R"] else f"forward along {listed(paths)}"
    rows = [[name(tree.symbols[place]) for place in sought] for tree in lookup.trees]
    hits = (row[0] if len(row) == 1 else f"({', '.join(row)})" for row in rows)
    head = name(first.symbols[0])
    return f"The left inverse of {head}{cut}, taken {way}, hits {listed(hits, lookup.more)}"


def evidence_lines(evidence: Evidence, *, brief: bool) -> list[str]:
    """A heading and what stands under it."""
    tree, fact = evidence.tree, clipped(evidence.fact)
    if evidence.point is None:
        return [f"{fact} was the tree {tree_text(tree)}, but has been retracted."]
    command = _command(evidence.point)
    if brief:
        return [f"{fact}  {command}"]
    rows = [
        _row(path, tree.symbols[place], tree.circles[place : place + 1], inverse)
        for place, (path, inverse) in enumerate(
            zip(tree.shape, evidence.inverse_images, strict=True)
        )
    ]
    meeting = evidence.intersection
    return [
        f"{fact} is the tree {tree_text(tree)}.",
        *_table([HEADING, *rows, ("", "", "", "all meet", *_extent(meeting))]),
        f"A point of the intersection gives it back:  {command}",
        *_part_lines(evidence),
    ]


def _part_lines(evidence: Evidence) -> Iterator[str]:
    for part in evidence.parts[:PARTS]:
        if point := short_point(evidence.model, part):
            yield f"A link leads to {tree_text(part)}:  {_command(point)}"
    if len(evidence.parts) > PARTS:
        yield f"It has {len(evidence.parts):,} parts in all."


def miss_lines(miss: Miss, *, brief: bool) -> list[str]:
    """A heading and what stands under it."""
    lookup, gap = miss.lookup, miss.gap
    lines = [f"{clipped(lookup.goal)}: {verdict(miss)}."]
    if brief:
        return lines
    if miss.symbol is None:
        return [*lines, *sentence(telling(lookup))]
    if gap:
        tree = gap.tree
        rows = [
            _row(tree.shape[p], tree.symbols[p], tree.circles[p : p + 1], pulled_back(tree, p))
            for p in lookup.given
        ]
        rows.append(_row(tree.shape[lookup.sought[0]], miss.symbol, gap.disc, gap.inverse))
        lines += _table([HEADING, *rows])
    return [*lines, *sentence(f"{telling(lookup)}, but not {name(miss.symbol)}")]


def verdict(miss: Miss) -> str:
    """Which regions fail to meet."""
    lookup, tree = miss.lookup, miss.lookup.trees[0]
    if miss.symbol is None:
        return f"the nearest tree, {tree_text(tree)}, does not unify with it"
    wanted = name(miss.symbol)
    if not miss.discs:
        return f"no disc carries {wanted}"
    if miss.gap is None:
        return f"{wanted} has no disc where the path {lookup.shape[lookup.sought[0]]} can reach"
    others = listed(name(tree.symbols[place]) for place in lookup.given)
    others = f"that of {others}" if len(lookup.given) == 1 else f"the intersection of {others}"
    if not miss.gap.line.length:
        return f"the inverse image of {wanted} meets {others}, but in no tree of this shape"
    return f"the inverse image of {wanted} misses {others} by {miss.gap.line.length:.2g}"


def point_text(point: tuple[float, float], separator: str = ", ") -> str:
    return separator.join(np.format_float_positional(value, trim="0") for value in point)


def _command(point: tuple[float, float]) -> str:
    return f":decode {point_text(point, ' ')}"


def tree_text(tree: DecodedTree) -> str:
    return bracket(tree.shape, map(name, tree.symbols))


def _row(path: str, symbol: Symbol, disc: Discs, inverse: Geometry) -> tuple[str, ...]:
    (x, y), (radius,) = disc.centers[:, 0].tolist(), disc.radii.tolist()
    return path, name(symbol), _place(x, y, radius), f"{radius:.2g}", *_extent(inverse)


def _extent(area: Geometry) -> tuple[str, str]:
    """The middle and the size of the box around an area."""
    if shapely.is_empty(area):
        return "too thin to draw", ""
    left, bottom, right, top = shapely.bounds(area).tolist()
    width, height = right - left, top - bottom
    middle = _place((left + right) / 2, (bottom + top) / 2, min(width, height) / 2)
    return middle, f"{width:.2g} x {height:.2g}"


def _place(x: float, y: float, size: float) -> str:
    digits = digits_for(size)
    return f"({x:.{digits}f}, {y:.{digits}f})"


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
