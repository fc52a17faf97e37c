"""Tree shapes. A shape is its leaves' paths from left to right: (X (X X)) is ("L", "RL", "RR")."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TypeAlias

from fraclog.geometry.decoder import Path

Shape: TypeAlias = tuple[Path, ...]

LEAF: Shape = ("",)


@lru_cache(maxsize=256)
def pair(left: Shape, right: Shape) -> Shape:
    """The shape whose children have the shapes `left` and `right`."""
    return tuple(["L" + path for path in left] + ["R" + path for path in right])


@cache
def children(shape: Shape) -> tuple[Shape, Shape]:
    """The left and right children of `shape`, which must not be a leaf."""
    below = tuple([path[1:] for path in shape])
    lefts = bisect_left(shape, "R")  # from left to right is also the order of the alphabet
    return below[:lefts], below[lefts:]


def inner_nodes(shape: Shape) -> list[Path]:
    """The paths of the nodes of `shape` that are not leaves, parents before children."""
    return sorted({path[:length] for path in shape for length in range(len(path))})


def bracket(shape: Shape, leaves: Iterable[str] | None = None) -> str:
    """A tree in the paper's notation.

    Args:
        shape: The tree's shape.
        leaves: The text of each leaf, from left to right. By default each is X.

    >>> bracket(("L", "RL", "RR"))
    '(X (X X))'
    >>> bracket(("L", "R"), ["male", "albert"])
    '(male albert)'
    """
    names = ["X"] * len(shape) if leaves is None else leaves
    # A leaf opens a bracket for each subtree that it is leftmost in, and likewise closes them.
    return " ".join(
        "(" * _trailing(path, "L") + name + ")" * _trailing(path, "R")
        for path, name in zip(shape, names, strict=True)
    )


def _trailing(path: Path, side: str) -> int:
    return len(path) - len(path.rstrip(side))
