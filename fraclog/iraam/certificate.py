"""The certificate: does a model hold a program's clauses, all and only, and how firmly?"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from fraclog.iraam.margin import margin
from fraclog.iraam.model import Model
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import FACT, FUNCTOR, RULE, StructureSymbol, identity
from fraclog.iraam.trees import (
    clause_of,
    flatten_clause,
    is_rule,
    predicate_of,
    symbol_text,
    unflatten,
)
from fraclog.iraam.witnesses.registration import register_model
from fraclog.prolog.builtins.io.layout import portray_clause
from fraclog.prolog.terms import NIL, Key, Term
from fraclog.support.collector import collector_paused
from fraclog.support.progress import progress
from fraclog.support.text import counted

SHOWN = 10
"""The most clauses of each kind of fault that a certificate prints."""

_ClauseKey = tuple[Hashable, ...]
"""A value that is equal for variants of a clause: its symbols, or a plain fact itself."""

_PLAIN = frozenset({str, int})
"""The constants for which Python's equality is Prolog's."""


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
        """Whether the model holds the source's clauses, each as often, in whatever order."""
        return not (self.missing or self.spurious)

    @property
    def discs_per_symbol(self) -> float:
        """How far the model is from the paper's ideal, one disc for each symbol."""
        return self.discs / max(self.symbols, 1)

    def __bool__(self) -> bool:
        return self.exact

    def __repr__(self) -> str:
        lines = [
            self._verdict(),
            f"{counted(self.discs, 'disc')} for {counted(self.symbols, 'symbol')}, "
            f"{self.discs_per_symbol:.2f} per symbol",
        ]
        if self.margin is not None:
            lines.append(f"margin {self.margin:.2g}")
        faults = {"missing": self.missing, "spurious": self.spurious, "reordered": self.reordered}
        for name, found in faults.items():
            lines += [f"{name}: {text}" for text in found[:SHOWN]]
            if len(found) > SHOWN:
                lines.append(f"{name}: and {len(found) - SHOWN:,} more")
        return "\n".join(lines)

    def _verdict(self) -> str:
        held = f"{counted(self.clauses, 'clause')} held"
        if not self.compared:
            return f"valid: {held}; there is no source to compare them with"
        verdict = "exact" if self.exact else "NOT EXACT"
        if self.exact and self.reordered:
            verdict = "exact but for the order"
        return f"{verdict}: {held}, {len(self.missing):,} missing, {len(self.spurious):,} spurious"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


@collector_paused()
def certify(model: Model, source: Iterable[Term] | None = None) -> Certificate:
    """Survey the model afresh, read every tree that it holds, and compare them with `source`.

    Raises ModelError if the model breaks the definitions.
    """
    table, trees, heads = register_model(SymbolTable(), model)
    held = _by_predicate(table.clauses(trees), "decoding", len(trees))
    facts = trees[table.symbols.kinds.array[heads] == FACT]
    figures = len(trees), len(model.radii), _symbol_count(model), margin(table, facts)
    if source is None:
        return Certificate(*figures)
    wanted = _by_predicate(source, "comparing", len(trees))
    missing, spurious, reordered = list[str](), list[str](), list[str]()
    for name, arity in wanted | held:
        in_model = held.get((name, arity), [])
        in_source = wanted.get((name, arity), [])
        if in_model == in_source:
            continue
        lacking = Counter(in_source) - Counter(in_model)
        extra = Counter(in_model) - Counter(in_source)
        missing += map(_text, lacking.elements())
        spurious += map(_text, extra.elements())
        if not lacking and not extra:
            reordered.append(f"{symbol_text(name)}/{arity}")
    return Certificate(*figures, True, missing, spurious, reordered)


def _by_predicate(clauses: Iterable[Term], what: str, count: int) -> dict[Key, list[_ClauseKey]]:
    """Each predicate's clauses, in a form that is equal for variants of one clause."""
    found = defaultdict[Key, list[_ClauseKey]](list)
    with progress(what, count, "clause") as advance:
        for clause in clauses:
            if is_rule(clause) and clause[2] == "true":
                clause = clause[1]
            if type(clause) is tuple and _PLAIN.issuperset(map(type, clause)) and clause[0] != ":-":
                found[clause[0], len(clause) - 1].append(clause)
            else:
                found[predicate_of(clause)].append(tuple(map(identity, flatten_clause(clause))))
            advance()
    return found


def _text(clause_key: Sequence[Any]) -> str:
    head = clause_key[0]
    if type(head) is not StructureSymbol:
        return portray_clause(tuple(clause_key)).rstrip()
    # `identity` wraps each float, as hexadecimal text, in a tuple.
    body = [float.fromhex(s[0]) if type(s) is tuple else s for s in clause_key[1:]]
    return portray_clause(clause_of(head, unflatten(body))).rstrip()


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
