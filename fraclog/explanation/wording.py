"""The sentences and tables of an explanation, in ASCII but for the user's own names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import wrap

import numpy as np
import shapely
from shapely import Geometry

from fraclog.explanation.evidence import Evidence, digits_for, short_point
from fraclog.explanation.lookup import Lookup, pulled_back
from fraclog.explanation.miss import Miss
from fraclog.explanation.names import clipped, leaf_name, symbol_name, tree_text
from fraclog.explanation.outline import OutlineLine
from fraclog.geometry.index.discs import Discs
from fraclog.iraam.decoding import DecodedTree

MOST_LISTED = 6
"""How many names a sentence lists."""

MOST_PARTS = 2
"""How many of a linked fact's parts are spelt out."""

HEADING = ("path", "label", "disc: centre", "radius", "inverse image: centre", "size")


def listed(names: Iterable[str], more: bool = False) -> str:
    """The first few distinct `names` as a phrase, which says so if there are `more`.

    >>> listed(["a", "b", "a", "c"]), listed(["a"], more=True)
    ('a, b and c', 'a and more')
    """
    shown = list(dict.fromkeys(names))
    if more or len(shown) > MOST_LISTED:
        shown = [*shown[:MOST_LISTED], "more"]
    *most, last = shown
    return f"{', '.join(most)} and {last}" if most else last


def sentence(text: str) -> list[str]:
    """`text` with a full stop, in lines that fit a terminal."""
    return wrap(f"{text}.", 92, break_long_words=False, break_on_hyphens=False)


def outline_table(outline: Sequence[OutlineLine], numbers: Mapping[int, int]) -> list[str]:
    """An outline's goals, indented by depth, beside their reasons.

    Args:
        outline: The lines.
        numbers: The number of the note on each evidence and each miss, by its `id`.
    """
    levels = sorted({line.depth for line in outline})
    rows = []
    for line in outline:
        number = numbers.get(id(line.evidence or line.miss))
        reason = f"{line.reason} [{number}]" if number else line.reason
        rows.append(("  " * levels.index(line.depth) + clipped(line.goal), reason))
    return _table(rows)


def in_the_papers_words(lookup: Lookup) -> str:
    """What `lookup` did, as section 7 tells it of female(Who)."""
    first, shape = lookup.trees[0], lookup.shape
    start = f"The left inverse of {lookup.name(first, 0)}"
    cuts = [f"{lookup.name(first, place)} along {shape[place]}" for place in lookup.given[1:]]
    if not lookup.sought:
        return f"{start} meets the inverse of {listed(cuts)}"
    if cuts:
        start += f", cut by the inverse of {listed(cuts)}"
    paths = [shape[place] for place in lookup.sought]
    way = "right forward" if paths == ["R"] else f"forward along {listed(paths)}"
    rows = [[lookup.name(tree, place) for place in lookup.sought] for tree in lookup.trees]
    hits = (row[0] if len(row) == 1 else f"({', '.join(row)})" for row in rows)
    return f"{start}, taken {way}, hits {listed(hits, lookup.more)}"


def evidence_lines(evidence: Evidence, *, brief: bool) -> list[str]:
    """The note on `evidence`: a heading, and unless it is `brief`, the lines under it."""
    tree, fact = evidence.tree, clipped(evidence.fact)
    command = _decode_command(evidence.point)
    if brief:
        return [f"{fact}  {command}"]
    rows = [_leaf_row(tree, *leaf) for leaf in enumerate(evidence.inverse_images)]
    meeting = ("", "", "", "all meet", *_extent(evidence.intersection))
    return [
        f"{fact} is the tree {tree_text(tree)}.",
        *_table([HEADING, *rows, meeting]),
        f"A point of the intersection gives it back:  {command}",
        *_part_lines(evidence),
    ]


def _part_lines(evidence: Evidence) -> Iterator[str]:
    for part in evidence.parts[:MOST_PARTS]:
        command = _decode_command(short_point(evidence.model, part))
        yield f"A link leads to {tree_text(part)}:  {command}"
    if len(evidence.parts) > MOST_PARTS:
        yield f"It has {len(evidence.parts):,} parts in all."


def miss_lines(miss: Miss, *, brief: bool) -> list[str]:
    """The note on `miss`: a heading, and unless it is `brief`, the lines under it."""
    lookup, gap = miss.lookup, miss.gap
    lines = [f"{clipped(lookup.goal)}: {verdict(miss)}."]
    if brief:
        return lines
    if miss.symbol is None:
        return [*lines, *sentence(in_the_papers_words(lookup))]
    wanted = leaf_name(miss.symbol, lookup.links)
    if gap:
        tree = gap.hit.tree
        rows = [_leaf_row(tree, place, pulled_back(tree, place)) for place in lookup.given]
        rows.append(_row(tree.shape[lookup.sought[0]], wanted, gap.disc, gap.inverse))
        lines += _table([HEADING, *rows])
    return [*lines, *sentence(f"{in_the_papers_words(lookup)}, but not {wanted}")]


def verdict(miss: Miss) -> str:
    """Which regions fail to meet in `miss`."""
    lookup, tree = miss.lookup, miss.lookup.trees[0]
    if miss.symbol is None:
        return f"the nearest tree, {tree_text(tree, lookup.links)}, does not unify with it"
    wanted = leaf_name(miss.symbol, lookup.links)
    if not miss.discs:
        return f"no disc carries {wanted}"
    if miss.gap is None:
        return f"{wanted} has no disc where the path {lookup.shape[lookup.sought[0]]} can reach"
    given = listed(lookup.name(tree, place) for place in lookup.given)
    others = f"that of {given}" if len(lookup.given) == 1 else f"the intersection of {given}"
    if not miss.gap.line.length:
        return f"the inverse image of {wanted} meets {others}, but in no tree of this shape"
    return f"the inverse image of {wanted} misses {others} by {miss.gap.line.length:.2g}"


def point_text(point: tuple[float, float], separator: str = ", ") -> str:
    """The coordinates of `point`, without exponents, with `separator` between them."""
    return separator.join(np.format_float_positional(value, trim="0") for value in point)


def _decode_command(point: tuple[float, float]) -> str:
    return f":decode {point_text(point, ' ')}"


def _leaf_row(tree: DecodedTree, place: int, inverse: Geometry) -> tuple[str, ...]:
    name = symbol_name(tree.symbols[place])
    return _row(tree.shape[place], name, tree.circles[place : place + 1], inverse)


def _row(path: str, name: str, disc: Discs, inverse: Geometry) -> tuple[str, ...]:
    x, y = disc.centers[:, 0].tolist()
    radius = disc.radii.item()
    return path, name, _position(x, y, radius), f"{radius:.2g}", *_extent(inverse)


def _extent(area: Geometry) -> tuple[str, str]:
    """The middle and the size of the box around an area."""
    if shapely.is_empty(area):
        return "too thin to draw", ""
    left, bottom, right, top = shapely.bounds(area).tolist()
    width, height = right - left, top - bottom
    middle = _position((left + right) / 2, (bottom + top) / 2, min(width, height) / 2)
    return middle, f"{width:.2g} x {height:.2g}"


def _position(x: float, y: float, size: float) -> str:
    digits = digits_for(size)
    return f"({x:.{digits}f}, {y:.{digits}f})"


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
