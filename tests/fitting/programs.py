"""Fresh fact bases of several kinds, and a reading of a model that owes nothing to fraclog."""

import random
import re

import numpy as np
from scipy.spatial import Delaunay

import fraclog
from fraclog.fitting.problem import pose_problem
from fraclog.kb.knowledge_base import loader_of
from tests.plain import decode

SIX = [
    *("male(albert)", "male(edward)", "female(alice)", "female(victoria)"),
    *("parent(victoria)", "parent(albert)"),
]


def text(facts):
    return "".join(f"{fact}.\n" for fact in facts)


def trees_of(facts):
    return pose_problem(list(loader_of(fraclog.loads(text(facts))).store.clauses())).facts


def fitted(facts, method, seed, steps=None):
    """A knowledge base after a fit, whose discs have been decoded back to the facts."""
    kb = fraclog.loads(text(facts))
    kb.fit(method, seed=seed, steps=steps, seconds=3600)
    assert decoded(kb.model) == spelt(facts)
    assert kb.model.provenance["method"] == method
    return kb


def biclique(heads, arguments):
    return [f"p{i}(a{j})" for i in range(heads) for j in range(arguments)]


def planar(points, seed):
    """The edges of a random triangulation that join two random colours."""
    rng = np.random.default_rng(seed)
    triangles, red = Delaunay(rng.random((points, 2))).simplices, rng.random(points) < 0.5
    return sorted({f"p{a}(a{b})" for t in triangles for a in t for b in t if red[a] > red[b]})


def numerals(count):
    return [f"nat({'s(' * n}z{')' * n})" for n in range(count)]


def family(couples, seed):
    """Each couple has two or three children, and each after the first is a child and a stranger."""
    rng, males, single, facts = random.Random(seed), [True], [0], []
    for _ in range(couples):
        one, other = single.pop(0), len(males)
        males.append(not males[one])
        for child in range(other + 1, other + rng.randint(3, 4)):
            males.append(rng.random() < 0.5)
            single.append(child)
            facts += f"parent(n{one},n{child})", f"parent(n{other},n{child})"
    return [f"{'male' if male else 'female'}(n{k})" for k, male in enumerate(males)] + facts


def spelt(facts):
    return sorted(re.findall(r"\w+", fact) for fact in facts)


def decoded(model):
    """The leaves of each tree under a fact's head, found by decoding points within the discs."""
    rings = np.outer([0, 0.5, 0.9, 0.995], np.exp(2j * np.pi * np.arange(48) / 48)).ravel()
    offsets = np.column_stack([rings.real, rings.imag])
    points = (model.centers[:, None] + model.radii[:, None, None] * offsets).reshape(-1, 2)
    trees = set()
    for _ in range(model.depth):
        logits = np.log(points / (1 - points))
        points = np.vstack(
            [(logits - model.biases[s]) @ np.linalg.inv(model.weights[s]).T for s in (0, 1)]
        )
        points = points[((points > 0) & (points < 1)).all(axis=1)]
        trees |= {tree for tree in decode(model, points) if isinstance(tree, tuple)}
    names = [getattr(model.symbols[k], "name", model.symbols[k]) for k in model.labels]
    heads = set(model.heads.tolist())
    return sorted([names[disc] for disc in leaves(tree)] for tree in trees if tree[0] in heads)


def leaves(tree):
    return leaves(tree[0]) + leaves(tree[1]) if isinstance(tree, tuple) else [tree]
