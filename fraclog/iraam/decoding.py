"""Decoding one point to its tree (Levy and Pollack, section 4): a shape, and a label a leaf."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import Shape, bracket
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import Symbol
from fraclog.iraam.trees import symbol_text
from fraclog.support.errors import FraclogError


@dataclass(frozen=True, repr=False)
class DecodedTree:
    """The tree that a point decodes to. Its lists follow the leaves from left to right."""

    attractor: Attractor = field(compare=False)
    shape: Shape
    discs: list[int]
    """The number of the disc that each leaf lies in, or -1."""
    circles: Discs = field(compare=False)
    """Those discs' centres and radii; NaN for a leaf in no disc."""
    symbols: list[Symbol]
    """What those discs carry; None for a leaf in no disc."""
    witness: tuple[float, float] = field(compare=False)
    """The point."""

    def __repr__(self) -> str:
        names = ("?" if symbol is None else symbol_text(symbol) for symbol in self.symbols)
        return bracket(self.shape, names)


def decode(model: Model, x: float, y: float) -> DecodedTree:
    """The tree that the point (`x`, `y`) of the unit square decodes to in `model`."""
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise FraclogError(f"({x}, {y}) is outside the unit square: both must be from 0 to 1")
    point = np.array([[x], [y]], dtype=np.float64)
    (shape,) = model.attractor.shapes(*point)
    leaves = np.hstack([model.decoder.forward(path, *point) for path in shape])
    discs = model.discs.locate(*leaves)
    labelled = discs >= 0
    circles = Discs(np.full_like(leaves, np.nan), np.full(len(shape), np.nan))
    circles.centers[:, labelled] = model.centers[discs[labelled]].T
    circles.radii[labelled] = model.radii[discs[labelled]]
    # Every other DecodedTree is a held one, and its readers should not have to allow for None.
    symbols: list[Any] = [
        model.symbols[model.labels[disc]] if disc >= 0 else None for disc in discs
    ]
    return DecodedTree(model.attractor, shape, discs.tolist(), circles, symbols, (x, y))
