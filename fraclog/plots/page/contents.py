"""What a page is told of a model: as many clauses as stay smooth in a browser, and their discs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fraclog.explanation import Explanation
from fraclog.explanation.names import clipped, leaf_name
from fraclog.explanation.wording import in_the_papers_words
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import CONSTANT, FACT, FUNCTOR, RULE
from fraclog.iraam.trees import symbol_text
from fraclog.iraam.unification.matches import clause_text
from fraclog.iraam.unification.search import BATCH
from fraclog.plots.atlas import Atlas
from fraclog.plots.canvas import BLUE, ORANGE, PINK
from fraclog.plots.fractal import ADDRESS_COLORS, attractor_sample
from fraclog.support.arrays import Ints, chunks
from fraclog.support.text import counted

MOST_DISCS = 20_000
"""The most discs, and the most clauses, that a page holds."""

SAMPLE = 12_000
"""How many points of the attractor the page gets. It makes the rest from them."""

LONGEST_TEXT = 200


class Contents(NamedTuple):
    """A page's words, and its data as columns and JSON values."""

    title: str
    summary: list[str]
    discs: dict[str, Any]
    clauses: dict[str, Any]
    sample: dict[str, Any]
    settings: dict[str, Any]


class _Entry(NamedTuple):
    clause: int
    tree: DecodedTree
    discs: list[int]
    """The discs of its own tree, and then those of its parts."""


def page_contents(model: Model, explanation: Explanation | None) -> Contents:
    """The contents of the page of `model`, which opens on the goal of `explanation` if given."""
    atlas = Atlas(model)
    wanted = _clauses_of(atlas, explanation) if explanation is not None else []
    entries = sorted(_within_limits(atlas, wanted))
    discs = np.arange(len(model.radii))
    if len(discs) > MOST_DISCS:
        discs = np.unique(np.array([disc for entry in entries for disc in entry.discs], np.int64))
    rows = {entry.clause: row for row, entry in enumerate(entries)}
    summary = [] if explanation is None else _account(explanation)
    summary.append(_census(atlas, len(entries), len(discs)))
    x, y, addresses = attractor_sample(model.decoder)[:, :SAMPLE].astype(np.float32)
    return Contents(
        title="fraclog" if explanation is None else f"?- {clipped(explanation.goal)}.",
        summary=summary,
        discs=_disc_columns(atlas, discs),
        clauses=_clause_columns(atlas, entries, discs),
        sample={"x": x, "y": y, "address": addresses},
        settings={
            "maps": model.decoder.maps,
            "inverses": model.decoder.inverse_maps,
            "depth": model.depth,
            "palette": ADDRESS_COLORS(np.arange(256), bytes=True)[:, :3].tolist(),
            "query": [rows[clause] for clause in wanted if clause in rows],
        },
    )


def _clauses_of(atlas: Atlas, explanation: Explanation) -> list[int]:
    """The facts that prove a goal, or else those that come nearest to doing so."""
    trees = [evidence.tree for evidence in explanation.facts]
    for lookup in [*(miss.lookup for miss in explanation.misses), *explanation.lookups]:
        trees += lookup.trees
    clauses = (atlas.number_of(tree) for tree in trees)
    return list(dict.fromkeys(clause for clause in clauses if clause is not None))


def _within_limits(atlas: Atlas, wanted: list[int]) -> Iterator[_Entry]:
    """The wanted clauses, and then each predicate's in turn from its first, while there is room."""
    turn = np.zeros(len(atlas), dtype=np.int64)
    for clauses in atlas.predicates.values():
        turn[clauses] = np.arange(len(clauses))
    turn[wanted] = -1
    order, links = np.argsort(turn, kind="stable")[:MOST_DISCS].tolist(), atlas.unifier.links
    used: set[int] = set()
    for part in chunks(len(order), BATCH):
        trees = [atlas.tree(clause) for clause in order[part]]
        links.fetch(symbol for tree in trees for symbol in tree.symbols)
        for clause, tree in zip(order[part], trees, strict=True):
            discs = [disc for piece in (tree, *links.parts(tree)) for disc in piece.discs]
            new = set(discs) - used
            if len(used) + len(new) <= MOST_DISCS:
                used |= new
                yield _Entry(clause, tree, discs)
        if len(used) > MOST_DISCS - 100 and len(atlas.model.radii) > MOST_DISCS:
            return


def _disc_columns(atlas: Atlas, discs: Ints) -> dict[str, Any]:
    model, names, colors = atlas.model, [], []
    for label, kind in zip(model.labels[discs].tolist(), model.kinds[discs].tolist(), strict=True):
        symbol = model.symbols[label]
        if kind in (CONSTANT, FUNCTOR, FACT, RULE):  # in full, as these are searched for
            names.append(clipped(symbol_text(symbol), LONGEST_TEXT))
        else:
            names.append(leaf_name(symbol, atlas.unifier.links))
        colors.append({FACT: BLUE, RULE: BLUE, CONSTANT: ORANGE}.get(kind, PINK))
    x, y = model.discs[discs].centers
    return {"x": x, "y": y, "radius": model.radii[discs], "name": names, "color": colors}


def _clause_columns(atlas: Atlas, entries: list[_Entry], discs: Ints) -> dict[str, Any]:
    rows = {disc: row for row, disc in enumerate(discs.tolist())}
    x, y = atlas.points[:, [entry.clause for entry in entries]]
    texts = (clause_text(atlas.unifier.links.clause(entry.tree), 30) for entry in entries)
    return {
        "x": x,
        "y": y,
        "name": [clipped(text, LONGEST_TEXT) for text in texts],
        "color": [atlas.color(entry.clause) for entry in entries],
        "paths": [list(entry.tree.shape) for entry in entries],
        "discs": [[rows[disc] for disc in entry.discs] for entry in entries],
    }


def _account(explanation: Explanation) -> list[str]:
    lines = [clipped(explanation.outcome, 140)]
    if explanation.more:
        lines[0] += f" The search stopped at {counted(len(explanation.answers), 'answer')}."
    if explanation.lookups and explanation.lookups[0].goal == explanation.goal:
        lines.append(f"{in_the_papers_words(explanation.lookups[0])}.")
    return lines


def _census(atlas: Atlas, clauses: int, discs: int) -> str:
    all_discs = len(atlas.model.radii)
    whole = f"{counted(len(atlas), 'clause')} in {counted(all_discs, 'disc')}"
    if (clauses, discs) == (len(atlas), all_discs):
        return f"{whole}."
    return (
        f"The model has {whole}. This page leaves out {counted(len(atlas) - clauses, 'clause')} "
        f"and {counted(all_discs - discs, 'disc')}: it keeps any that a goal used, and the "
        "first clauses of each predicate. The search box sees only those."
    )
