"""The bulk route: a run of ground facts as arrays, without a step of the parser for each token.

The grammar's FACTS terminal vouches for the text, so it can be cut into pieces by string methods:

    car(1, [red, a-b]).    car(   1   [   red   '-'(   'a'   'b'   )   ]   .

Each distinct piece is converted once, and numpy matches the brackets. An argument with operators,
such as `a-b`, is read by the grammar, once for each spelling, and replaced by its term's pieces.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from fraclog.prolog.store import PrefixRun
from fraclog.prolog.syntax.literals import constant_text, quote, unquote
from fraclog.prolog.terms import NESTING, NIL, Key, String, Term
from fraclog.support.arrays import Ints

# The kinds of piece. A closer's kind is its opener's negated, so the sign is the change of depth.
_CONSTANT, _FUNCTOR, _OPEN_LIST, _CLOSE, _CLOSE_LIST = 0, 1, 2, -1, -2
_PUNCTUATION = {".": _CLOSE, ")": _CLOSE, "]": _CLOSE_LIST, "[": _OPEN_LIST, "[]": _CONSTANT}
_FULL_STOP = 0
"""The number of the piece ".", which stands for the `).` that ends a fact."""

# These need only find where each piece ends.
_QUOTED = r"""(?:'[^'\\]*+(?:\\.[^'\\]*+)*')+|"[^"\\]*+(?:\\.[^"\\]*+)*\""""
_UNBRACKETED = rf"""[^,()\[\]'"]++|{_QUOTED}"""
_GROUP = rf"\((?:{_UNBRACKETED}|\((?:{_UNBRACKETED}|\((?:{_UNBRACKETED})*\))*\))*\)"
_PIECE = rf"""(?x)
    (?: [\s,]++ | \)(?=\.) | %.*+ | /\*[\s\S]*?\*/ )*   # what lies between pieces
    (   [^\s!-/:-@\[-^]++\( | '[^'\\]*+'\(              # a functor, bare or in quotes
    |   \[\] | [.)\[\]]                                 # punctuation
    |   (?: {_UNBRACKETED} | {_GROUP} )+                # a constant, or a term with operators
    )"""


class ConstantTable:
    """Converts runs of facts, and numbers their constants.

    Two spellings of one constant, such as `a` and `'a'`, get two numbers.

    Attributes:
        constants: The constant that each number means.
    """

    def __init__(self) -> None:
        self._start()

    def take_constants(self) -> list[Term]:
        """The constants of the runs so far. Later runs are numbered afresh."""
        constants = self.constants
        self._start()
        return constants

    def _start(self) -> None:
        self.constants: list[Term] = []
        self._numbers: dict[str, int] = defaultdict(itertools.count(_FULL_STOP + 1).__next__)
        self._numbers["."] = _FULL_STOP
        self._kinds = bytearray()

    def convert(self, pieces: list[str]) -> PrefixRun | None:
        """The facts that some pieces spell, or None if their brackets do not match.

        Args:
            pieces: What `cut` made of a FACTS token, with no operators left in it.
        """
        numbers = np.fromiter(map(self._numbers.__getitem__, pieces), np.int32, len(pieces))
        self._convert_new_pieces()
        kinds = np.frombuffer(self._kinds, np.int8).take(numbers)
        stops = np.flatnonzero(numbers == _FULL_STOP)
        is_node = kinds >= _CONSTANT
        starts = np.append(0, stops[:-1] + 1)
        if np.count_nonzero(kinds) == 2 * len(stops):  # no brackets but each fact's own
            first_nodes = starts - np.arange(len(starts))
            sizes = np.zeros(len(numbers) - len(stops), np.int32)
            sizes[first_nodes] = stops - starts - 1
            return PrefixRun(numbers.compress(is_node), sizes, first_nodes)
        nested_sizes = _count_arguments(kinds, stops)
        if nested_sizes is None:
            return None
        return PrefixRun(numbers[is_node], nested_sizes[is_node], np.cumsum(is_node)[starts] - 1)

    def keys(self, run: PrefixRun) -> set[Key]:
        """The predicates that a run has facts for."""
        names, arities = run.symbols[run.starts], run.sizes[run.starts]
        changes = np.append(True, (names[1:] != names[:-1]) | (arities[1:] != arities[:-1]))
        pairs = set(zip(names[changes].tolist(), arities[changes].tolist(), strict=True))
        return {(self.constants[name], arity) for name, arity in pairs}

    def renamed(self, run: PrefixRun, names: Mapping[Key, str]) -> PrefixRun:
        """A run whose predicates have new names.

        Args:
            run: The facts.
            names: The new name of each of their predicates.
        """
        heads = zip(run.symbols[run.starts].tolist(), run.sizes[run.starts].tolist(), strict=True)
        pieces = {key: quote(name, "'") + "(" for key, name in names.items()}
        symbols = run.symbols.copy()
        symbols[run.starts] = [
            self._numbers[pieces[self.constants[name], arity]] for name, arity in heads
        ]
        self._convert_new_pieces()
        return run._replace(symbols=symbols)

    def _convert_new_pieces(self) -> None:
        first = len(self.constants)
        newest_first = itertools.islice(reversed(self._numbers.keys()), len(self._numbers) - first)
        new = list(newest_first)[::-1]
        self._kinds.extend([piece[-1] == "(" for piece in new])  # _FUNCTOR, or else _CONSTANT
        # Most are atoms that start with a letter from a to z, and so stand for themselves.
        self.constants += [
            piece if "a" <= piece < "{" and piece[-1] != "(" else _constant(piece) for piece in new
        ]
        for piece, kind in _PUNCTUATION.items():
            if self._numbers.get(piece, -1) >= first:
                self._kinds[self._numbers[piece]] = kind % 256


def cut(run: str) -> list[str]:
    """The pieces of a FACTS token that has no operators.

    >>> cut("p(a, [1, 'B c']).")
    ['p(', 'a', '[', '1', "'B c'", ']', '.']
    """
    parts = run.split("'")
    outside = "'".join(parts[::2])  # with one quote in place of each quoted atom
    if "\\'" in run or any(mark in outside for mark in ("''", '"', "%", "/")):
        return [piece.strip() for piece in re.findall(_PIECE, run)]
    # Each pair is of one length where it can be, since `replace` is then much faster.
    outside = outside.replace("(", "( ").replace(").", " .").replace(",", " ")
    if any(bracket in outside for bracket in ")[]"):
        outside = outside.replace(")", " ) ").replace("[", "[ ").replace("]", " ] ")
        outside = outside.replace("[  ]", "[]")
    pieces = outside.split()
    if len(parts) == 1:
        return pieces
    inside = iter(parts[1::2])
    return [f"'{next(inside)}{piece}" if piece[0] == "'" else piece for piece in pieces]


class OperatorCutter(dict[str, list[str]]):
    """Cuts FACTS tokens that have operators, and remembers the pieces of each spelling.

    Args:
        read_argument: Gives the term that an argument spells.
    """

    def __init__(self, read_argument: Callable[[str], Term]) -> None:
        self._read_argument = read_argument

    def cut(self, run: str) -> list[str]:
        """The pieces of the token `run`, with operators written as functors."""
        return list(itertools.chain.from_iterable(map(self.__getitem__, re.findall(_PIECE, run))))

    def __missing__(self, piece: str) -> list[str]:
        self[piece] = [piece] if _is_plain(piece) else list(_pieces_of(self._read_argument(piece)))
        return self[piece]


def _is_plain(piece: str) -> bool:
    if piece in _PUNCTUATION or piece[-1] == "(":
        return True
    return re.fullmatch(r"[a-z]\w*|-?\d{1,40}(?:\.\d+)?|'[^'\\]*'", piece, re.ASCII) is not None


def _pieces_of(term: Term) -> Iterator[str]:
    """The pieces of a term that has no lists or variables."""
    closer = None
    pending = [term]
    while pending:
        term = pending.pop()
        if term is closer:
            yield ")"
        elif type(term) is tuple:
            yield quote(term[0], "'") + "("
            pending += [closer, *reversed(term[1:])]
        else:
            yield quote(term, "'") if type(term) is str else constant_text(term)


def _constant(piece: str) -> Term:
    """What a piece stands for: a constant, a functor's name, or `[]` for a bracket."""
    if piece[-1] == "(":
        return unquote(piece[:-1]) if piece[0] == "'" else piece[:-1]
    if piece.isdecimal():
        return int(piece)
    if piece[0] == "'":
        return unquote(piece)
    if piece[0] == '"':
        return String(unquote(piece))
    if piece in _PUNCTUATION:
        return NIL
    if piece[0] != "-" and not piece[0].isdecimal():
        return piece
    return float(piece) if "." in piece else int(piece)


def _count_arguments(kinds: Ints, stops: Ints) -> Ints | None:
    """How many arguments each piece has, or None unless each fact's brackets match."""
    change = np.sign(kinds)
    depth_after = np.cumsum(change, dtype=np.int32)
    if not np.array_equal(np.flatnonzero(depth_after <= 0), stops) or depth_after[stops].any():
        return None
    # Operators add to this depth but not to the scanner's, so the grammar has the last word.
    if depth_after.max() > NESTING.value:
        return None
    # Sorted by the depth at which they stand, a term's arguments lie side by side, followed by its
    # closer. The openers keep the same order as their closers, and the facts' own come first.
    by_depth = np.argsort(depth_after - change, kind="stable")
    sorted_kinds = kinds[by_depth]
    openers, closers = np.flatnonzero(sorted_kinds > 0), np.flatnonzero(sorted_kinds < 0)
    if not np.array_equal(sorted_kinds[openers], -sorted_kinds[closers]):
        return None
    sizes = np.zeros(len(kinds), np.int32)
    sizes[by_depth[openers]] = np.diff(closers, prepend=len(stops) - 1) - 1
    return sizes
