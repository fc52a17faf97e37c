"""Sections 3 to 5 of Levy and Pollack: classic RAAM, the pixel attractor, and aⁿbⁿ."""

from fraclog.raam.addresses import AMBIGUOUS
from fraclog.raam.breeding import Breeder
from fraclog.raam.classic import Outcome, Raam
from fraclog.raam.climbing import Climb, climb_strings
from fraclog.raam.derivation import Derivation, DerivationNode
from fraclog.raam.pixels import PixelDecoder
from fraclog.raam.presets import GALAXY, anbn, anbn_strings
from fraclog.raam.training import train_raam
from fraclog.raam.trees import Tree, read_trees, write_tree

__all__ = [
    "AMBIGUOUS",
    "GALAXY",
    "Breeder",
    "Climb",
    "Derivation",
    "DerivationNode",
    "Outcome",
    "PixelDecoder",
    "Raam",
    "Tree",
    "anbn",
    "anbn_strings",
    "climb_strings",
    "read_trees",
    "train_raam",
    "write_tree",
]
