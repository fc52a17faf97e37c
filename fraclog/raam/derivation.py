"""A point's paths to the attractor, which form its tree (Levy and Pollack, section 4)."""

from dataclasses import dataclass
from typing import NamedTuple

from fraclog.raam.trees import Tree, write_tree


class DerivationNode(NamedTuple):
    """A pixel that decoding passes through.

    Attributes:
        x, y: The pixel's centre.
        parent: The place of its parent among the derivation's nodes; None at the root.
        side: The map that led to it, "L" or "R"; empty at the root.
        letter: Its letter if it is on the attractor, and so a leaf; otherwise None.
    """

    x: float
    y: float
    parent: int | None
    side: str
    letter: str | None


@dataclass(frozen=True)
class Derivation:
    """Every pixel met in decoding one point: parents before children, left before right."""

    nodes: tuple[DerivationNode, ...]

    @property
    def tree(self) -> Tree:
        """The tree that the point decodes to."""
        # Read backwards, the nodes give a branch's right subtree, then its left, then itself.
        built: list[Tree] = []
        for node in reversed(self.nodes):
            if node.letter is None:
                left, right = built.pop(), built.pop()
                built.append((left, right))
            else:
                built.append(node.letter)
        return built.pop()

    @property
    def sentence(self) -> str:
        """The tree's leaves, from left to right."""
        return "".join(node.letter for node in self.nodes if node.letter is not None)

    def __str__(self) -> str:
        return write_tree(self.tree)
