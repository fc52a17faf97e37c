"""Binary trees, read and written as Levy and Pollack write them: (a (a b))."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from fraclog.support.errors import FraclogError

Tree: TypeAlias = "str | tuple[Tree, Tree]"
"""A symbol or a pair of trees. Trees can be deeper than Python's stack, so nothing recurses."""


def read_trees(text: str) -> list[Tree]:
    """The trees of a text, which white space may separate.

    >>> read_trees("(a b) (a (a b))")
    [('a', 'b'), ('a', ('a', 'b'))]
    """
    levels: list[list[Tree]] = [[]]
    for number, line in enumerate(text.splitlines(), 1):
        for token in re.findall(r"[()]|[^\s()]+", line):
            if token == "(":
                levels.append([])
            elif token != ")":
                levels[-1].append(token)
            elif len(levels) == 1:
                raise FraclogError(f"line {number}: a ')' closes nothing; remove it")
            else:
                pair = _pair(levels.pop(), number)
                levels[-1].append(pair)
    if len(levels) > 1:
        raise FraclogError("a '(' is never closed; add the missing ')'")
    return levels[0]


def _pair(parts: list[Tree], line: int) -> Tree:
    if len(parts) != 2:
        raise FraclogError(
            f"line {line}: brackets must hold two trees, not {len(parts)}; write (a (b c))"
        )
    return parts[0], parts[1]


def write_tree(tree: Tree) -> str:
    """The tree in the paper's notation.

    >>> write_tree(("a", ("a", "b")))
    '(a (a b))'
    """
    pieces, pending = [], [tree]
    while pending:
        if isinstance(item := pending.pop(), str):
            pieces.append(item)
        else:
            pending += ")", item[1], " ", item[0], "("
    return "".join(pieces)


def subtrees(tree: Tree) -> Iterator[Tree]:
    """Every node of the tree, parents before children and left before right."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, str):
            pending += reversed(node)


def trees_with(leaves: int, symbols: str) -> list[Tree]:
    """Every tree with this many leaves, each one of the letters of `symbols`."""
    if leaves == 1:
        return list(symbols)
    return [
        (left, right)
        for split in range(1, leaves)
        for left in trees_with(split, symbols)
        for right in trees_with(leaves - split, symbols)
    ]
