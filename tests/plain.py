"""Independent answers: a textbook unifier, and decoding straight from the definitions."""

import numpy as np

from fraclog import Compound, String, Var

CONSTANTS = ["a", "b", "c", "Queen Mary", "é", "[]", "1", 1, 2, -7, 10**25, 1.0, 0.0, -0.0]
CONSTANTS += [String("a"), String(""), []]


def random_term(rng, depth, variables):
    roll = rng.random()
    if variables and roll < 0.2:
        return rng.choice(variables)
    if depth == 0 or roll < 0.65:
        return rng.choice(CONSTANTS)
    parts = [random_term(rng, depth - 1, variables) for _ in range(rng.choice([1, 1, 2, 2, 3, 10]))]
    if roll < 0.85:
        return Compound(rng.choice("fg"), parts)
    if roll < 0.95 or not variables:
        return parts
    return Compound("[|]", [parts[0], rng.choice(variables)])


def cells(term):
    if isinstance(term, list) and term:
        return Compound("[|]", [term[0], term[1:]])
    return term


def walk(term, bindings):
    while isinstance(term, Var) and term in bindings:
        term = bindings[term]
    return cells(term)


class CyclicError(Exception):
    pass


def occurs(variable, term, bindings):
    term = walk(term, bindings)
    if isinstance(term, Compound):
        return any(occurs(variable, part, bindings) for part in term.args)
    return term == variable


def unify(left, right, bindings):
    """The bindings extended so that the terms are equal, or None."""
    left, right = walk(left, bindings), walk(right, bindings)
    if isinstance(right, Var) and not isinstance(left, Var):
        left, right = right, left
    if isinstance(left, Var):
        if left != right and occurs(left, right, bindings):
            raise CyclicError
        return bindings if left == right else {**bindings, left: right}
    if not (isinstance(left, Compound) and isinstance(right, Compound)):
        return bindings if repr(left) == repr(right) else None
    if (left.name, len(left.args)) != (right.name, len(right.args)):
        return None
    for mine, theirs in zip(left.args, right.args, strict=True):
        if (bindings := unify(mine, theirs, bindings)) is None:
            break
    return bindings


def renamed(term, suffix):
    if isinstance(term, list):
        return [renamed(part, suffix) for part in term]
    if isinstance(term, Compound):
        return Compound(term.name, [renamed(part, suffix) for part in term.args])
    return Var(f"{term.name}_{suffix}") if isinstance(term, Var) else term


def solutions(goals, facts, bindings):
    if not goals:
        yield bindings
        return
    for fact in facts:
        if (found := unify(goals[0], renamed(fact, len(goals)), bindings)) is not None:
            yield from solutions(goals[1:], facts, found)


def canonical(term, bindings=None, numbers=None):
    """A value that is equal for terms that differ only in the names of their variables."""
    bindings, numbers = bindings or {}, {} if numbers is None else numbers
    term = walk(term, bindings)
    if isinstance(term, Var):
        return numbers.setdefault(term, len(numbers))
    if isinstance(term, Compound):
        return (term.name, *(canonical(part, bindings, numbers) for part in term.args))
    return repr(term)


def step(model, side, points):
    return 1 / (1 + np.exp(-(points @ model.weights[side].T + model.biases[side])))


def on_attractor(model, points, depth):
    inside = ((points >= 0) & (points <= 1)).all(axis=1)
    if depth:
        rest = points[inside]
        with np.errstate(all="ignore"):
            logits = np.log(rest / (1 - rest))
            before = [
                (logits - model.biases[s]) @ np.linalg.inv(model.weights[s]).T for s in (0, 1)
            ]
        inside[inside] = np.logical_or(*(on_attractor(model, p, depth - 1) for p in before))
    return inside


def decode(model, points, levels=None):
    """Each point's tree of disc numbers, as nested pairs; None if a leaf is in no disc."""
    levels = model.depth if levels is None else levels
    trees = [None] * len(points)
    leaf = on_attractor(model, points, model.depth) | (levels == 0)
    distance = np.linalg.norm(points[leaf, None] - model.centers, axis=2)
    rows, discs = np.nonzero(distance < model.radii)
    for row, disc in zip(np.flatnonzero(leaf)[rows], discs.tolist(), strict=True):
        trees[row] = disc
    if not leaf.all():
        sides = [decode(model, step(model, side, points[~leaf]), levels - 1) for side in (0, 1)]
        for row, left, right in zip(np.flatnonzero(~leaf), *sides, strict=True):
            trees[row] = None if left is None or right is None else (left, right)
    return trees
