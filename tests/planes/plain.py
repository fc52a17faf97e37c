"""The definitions of the planes, a tree at a time. A fact is a tuple, and a list is a list."""

from dataclasses import replace

import numpy as np

import fraclog
from fraclog.iraam.planes import Planes
from fraclog.iraam.symbols import FACT, FUNCTOR, LIST, StructureSymbol
from fraclog.prolog.terms import NIL


def text(term):
    if isinstance(term, list):
        return f"[{','.join(map(text, term))}]"
    if isinstance(term, tuple):
        return f"{term[0]}({','.join(map(text, term[1:]))})" if term[1:] else term[0]
    return str(term)


def program(facts):
    return "".join(f"{text(fact)}.\n" for fact in facts)


def nested(trees):
    return trees[0] if len(trees) == 1 else [trees[0], nested(trees[1:])]


def tree(term):
    """A leaf, or a list of two trees."""
    if isinstance(term, tuple):
        return [StructureSymbol(FUNCTOR, term[0], len(term) - 1), nested(list(map(tree, term[1:])))]
    if isinstance(term, list):
        return (
            [StructureSymbol(LIST, None, len(term)), nested(list(map(tree, term)))] if term else NIL
        )
    return term


def head_and_body(fact):
    name, *arguments = fact
    return StructureSymbol(FACT, name, len(arguments)), nested(list(map(tree, arguments)) or [NIL])


def leaves(node):
    return [*leaves(node[0]), *leaves(node[1])] if isinstance(node, list) else [node]


def gap(planes, fact):
    names = list(map(repr, planes.symbols))

    def code(node):
        if not isinstance(node, list):
            place = names.index(repr(node))
            return planes.centers[place].astype(float), planes.radii[place].astype(float)
        (left, left_radii), (right, right_radii) = map(code, node)
        centres = planes.maps[:, 0] @ left[..., None] + planes.maps[:, 1] @ right[..., None]
        return centres[..., 0], left_radii + right_radii

    (head, head_radii), (body, body_radii) = map(code, head_and_body(fact))
    return np.maximum(np.linalg.norm(body - head, axis=1) - body_radii - head_radii, 0).sum()


def random_planes(facts, seed=0, count=5):
    """Any orthogonal maps, and any discs."""
    rng = np.random.default_rng(seed)
    symbols = {repr(leaf): leaf for fact in facts for leaf in leaves(list(head_and_body(fact)))}
    maps, _ = np.linalg.qr(rng.normal(size=(count, 2, 2, 2)))
    maps[rng.random((count, 2)) < 0.5] *= [1, -1]
    centers = rng.normal(size=(len(symbols), count, 2))
    return Planes(list(symbols.values()), maps, centers, rng.uniform(0, 0.4, centers.shape[:2]))


def with_random_planes(facts, rules="", seed=0):
    model = fraclog.loads(program(facts) + rules).model
    return fraclog.KnowledgeBase(replace(model, planes=random_planes(facts, seed)))


def ranks(score, test, true, constants):
    """Filtered ranks of flat facts, where a smaller score is better."""
    found = []
    for fact in test:
        for place in range(1, len(fact)):
            others = [(*fact[:place], other, *fact[place + 1 :]) for other in constants]
            scores = [score(other, place) for other in others if other not in true]
            own = score(fact, place)
            found.append(1 + sum(s < own for s in scores) + sum(s == own for s in scores) / 2)
    return np.array(found)
