"""Tree shapes. A shape is its leaves' paths from left to right: (X (X X)) is ("L", "RL", "RR")."""

from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

from fraclog.geometry.decoder import SIDES, Path

Shape: TypeAlias = tuple[Path, ...]

LEAF: Shape = ("",)


def pair(left: Shape, right: Shape) -> Shape:
    return (*("L" + path for path in left), *("R" + path for path in right))


@cache
def children(shape: Shape) -> tuple[Shape, Shape]:
    left, right = (tuple(path[1:] for path in shape if path[0] == side) for side in SIDES)
    return left, right


def inner_nodes(shape: Shape) -> list[Path]:
    return sorted({path[:length] for path in shape for length in range(len(path))})


def bracket(shape: Shape, leaves: Iterable[str] | None = None) -> str:
    """The tree in the paper's notation.

    >>> bracket(("L", "RL", "RR"))
    '(X (X X))'
    >>> bracket(("L", "R"), ["male", "albert"])
    '(male albert)'
    """
    names = ["X"] * len(shape) if leaves is None else leaves
    return " ".join(
        "(" * _run(path, "L") + name + ")" * _run(path, "R")
        for path, name in zip(shape, names, strict=True)
    )


def _run(path: Path, side: str) -> int:
    return len(path) - len(path.rstrip(side))
