"""The certificate: does a model hold a program's clauses, all and only, and how firmly?"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from fraclog.iraam.margin import margin
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import FACT, FUNCTOR, RULE, StructureSymbol, identity
from fraclog.iraam.trees import clause_of, flatten_clause, is_rule, parse, predicate_of, symbol_text
from fraclog.iraam.witnesses.held import read_clauses
from fraclog.iraam.witnesses.registration import plant_model
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.builtins.listing import portray_clause
from fraclog.prolog.terms import NIL, Key, Term
from fraclog.support.collector import collector_paused
from fraclog.support.progress import progress
from fraclog.support.text import counted

SHOWN = 10

Spelling = tuple[Hashable, ...]
"""A clause's symbols, or else a fact whose arguments are all PLAIN, which is its own spelling."""

PLAIN = frozenset({str, int})


@dataclass(frozen=True, repr=False)
class Certificate:
    """What a model holds, against its source. It is true when the model is exact."""

    clauses: int
    """How many clauses the geometry holds."""
    discs: int
    symbols: int
    """How many different constants, functors and predicates those clauses have."""
    margin: float | None
    """How far every fact's best point can move and still decode to it; None if there is no fact."""
    compared: bool = False
    """Whether there was a source to compare with."""
    missing: Sequence[str] = ()
    spurious: Sequence[str] = ()
    reordered: Sequence[str] = ()
    """The predicates that have the right clauses in another order than the source's."""

    @property
    def exact(self) -> bool:
        return not (self.missing or self.spurious)

    @property
    def discs_per_symbol(self) -> float:
        return self.discs / max(self.symbols, 1)

    def __bool__(self) -> bool:
        return self.exact

    def __repr__(self) -> str:
        verdict, clauses = "exact" if self.exact else "NOT EXACT", counted(self.clauses, "clause")
        lines = [
            f"{verdict}: {clauses} held, {len(self.missing):,} missing, "
            f"{len(self.spurious):,} spurious"
            if self.compared
            else f"valid: {clauses} held; there is no source to compare them with",
            f"{counted(self.discs, 'disc')} for {counted(self.symbols, 'symbol')}, "
            f"{self.discs_per_symbol:.2f} per symbol",
            *([] if self.margin is None else [f"margin {self.margin:.2g}"]),
        ]
        for name in ("missing", "spurious", "reordered"):
            found = getattr(self, name)
            lines += [f"{name}: {text}" for text in found[:SHOWN]]
            lines += [f"{name}: and {len(found) - SHOWN:,} more"] * (len(found) > SHOWN)
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


@collector_paused()
def certify(model: Model, source: Iterable[Term] | None = None) -> Certificate:
    """Survey the model afresh, read every tree that it holds, and compare them with `source`.

    `climb` and `learn` hold sets, so their models are not faulted for a repeated source clause.
    Raises ModelError if the model breaks the definitions.
    """
    forest = WitnessTable()
    trees, heads = plant_model(forest, model)
    held = _spellings(read_clauses(forest, trees), "decoding", len(trees))
    facts = trees[forest.symbols.kinds.array[heads] == FACT]
    figures = len(trees), len(model.radii), _symbol_count(model), margin(forest, facts)
    if source is None:
        return Certificate(*figures)
    wanted = _spellings(source, "comparing", len(trees))
    if model.provenance.get("method") in ("climb", "learn"):
        held, wanted = ({k: list(dict.fromkeys(v)) for k, v in s.items()} for s in (held, wanted))
    missing, spurious, reordered = list[str](), list[str](), list[str]()
    for key in wanted | held:
        if (mine := held.get(key, [])) != (theirs := wanted.get(key, [])):
            lacking, extra = Counter(theirs) - Counter(mine), Counter(mine) - Counter(theirs)
            missing += map(_text, lacking.elements())
            spurious += map(_text, extra.elements())
            reordered += [] if lacking or extra else [f"{symbol_text(key[0])}/{key[1]}"]
    return Certificate(*figures, True, missing, spurious, reordered)


def _spellings(clauses: Iterable[Term], what: str, count: int) -> dict[Key, list[Spelling]]:
    """Each predicate's clauses, in a form that is equal for variants of one clause."""
    found = defaultdict[Key, list[Spelling]](list)
    with progress(what, count, "clause") as advance:
        for clause in clauses:
            if is_rule(clause) and clause[2] == "true":
                clause = clause[1]
            if type(clause) is tuple and PLAIN.issuperset(map(type, clause)) and clause[0] != ":-":
                found[clause[0], len(clause) - 1].append(clause)
            else:
                found[predicate_of(clause)].append(tuple(map(identity, flatten_clause(clause))))
            advance()
    return found


def _text(spelling: Sequence[Any]) -> str:
    head = spelling[0]
    if type(head) is not StructureSymbol:
        return portray_clause(tuple(spelling)).rstrip()
    body = [float.fromhex(s[0]) if type(s) is tuple else s for s in spelling[1:]]
    return portray_clause(clause_of(head, parse(body))).rstrip()


def _symbol_count(model: Model) -> int:
    """A name counts once however it is used, and links and variables are not the source's."""
    names = set()
    for label in np.flatnonzero(np.bincount(model.labels)).tolist():
        symbol = model.symbols[label]
        if not isinstance(symbol, StructureSymbol):
            names.add(identity(symbol))
        elif symbol.kind in (FUNCTOR, FACT, RULE):
            names.add(symbol.name)
    return len(names - {NIL})
