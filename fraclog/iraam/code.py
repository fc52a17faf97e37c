"""The distributed code: a clause as a point of the square, and any point as a tree."""

from dataclasses import dataclass

import numpy as np

from fraclog.geometry.shapes import Shape, bracket
from fraclog.iraam.margin import best_point
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.symbols import Symbol, identity
from fraclog.iraam.trees import flatten_clause, is_rule, predicate_of, symbol_text
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term
from fraclog.support.errors import FraclogError


@dataclass(frozen=True, repr=False)
class Decoded:
    """The tree of a point. A leaf that falls in no disc has the disc -1 and the symbol None."""

    shape: Shape
    discs: list[int]
    symbols: list[Symbol | None]

    def __repr__(self) -> str:
        return bracket(self.shape, ("?" if s is None else symbol_text(s) for s in self.symbols))


def encode(store: FractalStore, clause: Term) -> tuple[float, float]:
    """The best point of the first stored variant of `clause`."""
    if type(clause) in (str, tuple) and (predicate := store.predicates.get(predicate_of(clause))):
        if is_rule(clause):
            held = ((rule.order, (":-", rule.head, rule.body)) for rule in predicate.rules)
        else:
            head = clause if type(clause) is tuple else (clause,)
            held = ((order, (head[0], *row)) for order, row in predicate.facts(head[1:]))
        wanted = list(map(identity, flatten_clause(clause)))
        for order, candidate in held:
            if len(candidate) == 1 or list(map(identity, flatten_clause(candidate))) == wanted:
                return best_point(store.trees(order)[0])[0]
    raise FraclogError(f"the model does not hold {write_term(clause, max_depth=10)}")


def decode(model: Model, x: float, y: float) -> Decoded:
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise FraclogError(f"({x}, {y}) is outside the unit square: both must be from 0 to 1")
    point = np.array([[x], [y]], dtype=np.float64)
    (shape,) = model.attractor.shapes(*point)
    discs = [model.discs.locate(*model.decoder.forward(path, *point)).item() for path in shape]
    return Decoded(shape, discs, [None if d < 0 else model.symbols[model.labels[d]] for d in discs])
