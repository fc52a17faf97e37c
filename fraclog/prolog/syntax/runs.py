"""Converting the grammar's short cuts, without a step of the parser for each token."""

import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from fraclog.prolog.store import FactRun
from fraclog.prolog.syntax.characters import is_variable_start
from fraclog.prolog.syntax.literals import unquote
from fraclog.prolog.terms import NIL, Key, Ref, String, Term, make_list

# The grammar has vouched for the text, so these need only find where each spelling ends.
_QUOTED = r"""(?:'[^'\\]*+(?:\\.[^'\\]*+)*')+|"[^"\\]*+(?:\\.[^"\\]*+)*\""""
_SPELLING = rf"""[\s,).]*+(?:%.*|/\*[\s\S]*?\*/|((?:[^\s,()'"]++|{_QUOTED})\(?)|\Z)"""
_PIECE = re.compile(rf"[\s,]*+([^\s,()\[\]|']++\(?|[)\[\]]|\|[^\]]*\]|{_QUOTED})")


def spellings(run: str) -> list[str]:
    """The constants of a run as they are spelled. A fact's name keeps its opening bracket."""
    parts = run.split("'")
    outside = "'".join(parts[::2])  # with one quote in place of each quoted atom
    if "\\'" in run or any(mark in outside for mark in ("''", '"', "%", "/")):
        return list(filter(None, re.findall(_SPELLING, run)))
    spelled = outside.replace("(", "( ").replace(").", " ").replace(",", " ").split()
    if len(parts) == 1:
        return spelled
    inside = iter(parts[1::2])
    return [f"'{next(inside)}{s}" if s[0] == "'" else s for s in spelled]


def values(spelled: list[str]) -> list[Term]:
    """The constants that plain spellings stand for. A name stands for itself."""
    return [s if s[0] > "9" else _quoted_or_number(s) for s in spelled]


def plain_term(spelling: str, variable: Callable[[str], Ref]) -> Term:
    """The term that a PLAIN_TERM token spells."""
    outer: list[list[Term]] = []
    row: list[Term] = []
    term: Term
    for piece in _PIECE.findall(spelling):
        if piece[-1] in "([":
            outer.append(row)
            row = [] if piece == "[" else [sys.intern(piece[:-1])]
            continue
        if piece == ")":
            term, row = tuple(row), outer.pop()
        elif piece[-1] == "]":
            tail = variable(piece[1:-1].strip()) if piece[0] == "|" else NIL
            term, row = make_list(row, tail), outer.pop()
        elif piece[0] <= "9":
            term = _quoted_or_number(piece)
        else:
            term = variable(piece) if is_variable_start(piece[0]) else piece
        row.append(term)
    return row[0]


def _quoted_or_number(spelling: str) -> Term:
    if spelling[0] > "'":
        return float(spelling) if "." in spelling else int(spelling)
    return unquote(spelling) if spelling[0] == "'" else String(unquote(spelling))


class ConstantTable:
    """Numbers the constants of FACTS tokens, converting each distinct spelling once.

    Two spellings of one constant, such as `a` and `'a'`, get two numbers.
    """

    def __init__(self, constants: list[Term]) -> None:
        self.constants = constants
        self._numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self._is_name = bytearray()

    def convert(self, run: str) -> FactRun:
        spelled = spellings(run)
        numbers = np.fromiter(map(self._numbers.__getitem__, spelled), np.int32, len(spelled))
        self._add_new_spellings()
        is_name = np.frombuffer(self._is_name, np.bool_)[numbers]
        bounds = np.flatnonzero(np.append(is_name, True)).astype(np.int32)
        return FactRun(numbers[is_name], bounds[1:] - bounds[:-1] - 1, numbers[~is_name])

    def keys(self, run: FactRun) -> set[Key]:
        """The predicates that a run has facts for."""
        names, arities = run.names, run.arities
        changes = np.append(True, (names[1:] != names[:-1]) | (arities[1:] != arities[:-1]))
        pairs = set(zip(names[changes].tolist(), arities[changes].tolist(), strict=True))
        return {(self.constants[name], arity) for name, arity in pairs}

    def _add_new_spellings(self) -> None:
        count = len(self._numbers) - len(self.constants)
        new = list(itertools.islice(reversed(self._numbers.keys()), count))[::-1]
        self._is_name.extend([spelling[-1] == "(" for spelling in new])
        self.constants += values([spelling.removesuffix("(") for spelling in new])
