"""The few discs of a large model that one goal can touch.

A survey of a million facts takes about a second, which a process that asks one thing need not
spend. Some of a model's discs are a model too, and hold exactly the trees that use no others.
"""

from collections.abc import Sequence

import numpy as np

from fraclog.geometry.survey import discs_sharing_trees
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import FACT, StructureSymbol
from fraclog.prolog.terms import Term

LARGE = 50_000
"""Fewer discs than this are surveyed in about the time that an excerpt takes."""


def has_excerpts(model: Model) -> bool:
    """Whether `model` is large, and has only flat facts: no rules, variables or links."""
    if len(model.radii) < LARGE:
        return False
    return all(symbol.kind == FACT for symbol in model.structure_symbols.values())


def excerpt(model: Model, name: str, arguments: Sequence[Term]) -> Model | None:
    """A small model with the same answers to a goal, if that has a rare atom or integer.

    Args:
        model: A model that `has_excerpts`.
        name: The goal's predicate.
        arguments: The goal's arguments.
    """
    heads = model.discs_of(StructureSymbol(FACT, name, len(arguments)))
    constants = [argument for argument in arguments if type(argument) in (str, int)]
    if not constants or not len(heads):
        return None
    # Discs have about the area of the clauses that share them.
    rarest = min(map(model.discs_of, constants), key=lambda discs: np.sum(model.radii[discs] ** 2))
    if len(heads) + len(rarest) > len(model.radii) // 100:  # the survey would be as quick
        return None
    return model.only(discs_sharing_trees(model.attractor, model.discs, heads, rarest))
