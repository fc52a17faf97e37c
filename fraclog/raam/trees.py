"""Binary trees, read and written as Levy and Pollack write them: (a (a b))."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from fraclog.support.errors import FraclogError

Tree: TypeAlias = "str | tuple[Tree, Tree]"
"""A symbol or a pair of trees. Trees can be deeper than Python's stack, so nothing recurses."""


def read_trees(text: str) -> list[Tree]:
    """The trees of a text, which white space may separate.

    Args:
        text: Symbols, and pairs of trees in round brackets.

    >>> read_trees("(a b) (a (a b))")
    [('a', 'b'), ('a', ('a', 'b'))]
    """
    levels: list[list[Tree]] = [[]]  # the trees read so far, and those inside each open bracket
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

    Args:
        tree: A symbol, or a pair of trees.

    >>> write_tree(("a", ("a", "b")))
    '(a (a b))'
    """
    pieces, pending = [], [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, str):  # a symbol, or punctuation
            pieces.append(item)
        else:
            left, right = item
            pending += [")", right, " ", left, "("]
    return "".join(pieces)


def subtrees(tree: Tree) -> Iterator[Tree]:
    """Every node of the tree, parents before children and left before right.

    Args:
        tree: A symbol, or a pair of trees.
    """
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, str):
            pending += reversed(node)


def trees_with(leaves: int, symbols: str) -> list[Tree]:
    """Every tree with a given number of leaves.

    Args:
        leaves: How many.
        symbols: The letters that a leaf may be.
    """
    if leaves == 1:
        return list(symbols)
    return [
        (left, right)
        for split in range(1, leaves)
        for left in trees_with(split, symbols)
        for right in trees_with(leaves - split, symbols)
    ]
