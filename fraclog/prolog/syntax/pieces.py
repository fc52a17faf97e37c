"""Cutting a run of facts into pieces. The grammar's FACTS terminal has vouched for its text.

    car(1, [red, a-b]).    car(   1   [   red   '-'(   'a'   'b'   )   ]   .

A piece is a constant, `_`, a functor with its bracket, another bracket, or "." for the `).` that
ends a fact. An argument with operators, such as `a-b`, is read by the grammar, once for each
spelling, and replaced by its term's pieces.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from fraclog.prolog.syntax.literals import constant_text, quote
from fraclog.prolog.terms import Ref, Term

# These need only find where each piece ends.
_QUOTED = r"""'(?:[^'\\]++|\\.|'')*+'|"(?:[^"\\]++|\\.)*+\""""
_COMMENT = r"%.*+|/\*[\s\S]*?\*/"
_UNBRACKETED = rf"""[^,()\[\]'"]++|{_QUOTED}"""
_GROUP = rf"\((?:{_UNBRACKETED}|\((?:{_UNBRACKETED}|\((?:{_UNBRACKETED})*\))*\))*\)"
_PIECE = rf"""(?x) [\s,]*+
    (   [^\s!-/:-@\[-^]++\(                     # a functor
    |   '[^'\\]*+' (?: \( | (?=[,)\]]) )        # a functor in quotes, or just a quoted atom
    |   \)\.? | \[\]? | \] | {_COMMENT}
    |   (?: {_UNBRACKETED} | {_GROUP} )+        # any other constant, or a term with operators
    )"""


def cut(run: str) -> tuple[list[str], list[str]]:
    """The pieces of a FACTS token that has no operators, with `'` for each in quotes; and those.

    >>> cut("p(a, [1, 'B c']).")
    (['p(', 'a', '[', '1', "'", ']', '.'], ["'B c'"])
    """
    outside, quoted = _set_quotes_aside(run)
    if "'(" in outside:  # a functor takes its bracket with it
        pairs = zip(quoted, outside.split("'")[1:], strict=True)
        quoted = [token + "(" if after[0] == "(" else token for token, after in pairs]
        outside = outside.replace("'(", "' ")
    # Each pair is of one length where it can be, since `replace` is then much faster.
    outside = outside.replace("(", "( ").replace(").", " .").replace(",", " ")
    if any(bracket in outside for bracket in ")[]"):
        outside = outside.replace(")", " ) ").replace("[", "[ ").replace("]", " ] ")
        outside = outside.replace("[  ]", "[]")
    return outside.split(), quoted


def _set_quotes_aside(run: str) -> tuple[str, list[str]]:
    """The text without its comments and with one `'` for each quoted token, and those tokens."""
    # Splitting at each quote is quicker, and right if there is no /*, string or escaped quote.
    if "\\'" not in run:
        parts = _without_line_comments(run).split("'")
        outside = "'".join(parts[::2])
        if not any(mark in outside for mark in ("''", '"', "/")):
            return outside, [f"'{inside}'" for inside in parts[1::2]]
    parts = re.split(f"({_QUOTED}|{_COMMENT})", run)
    tokens = parts[1::2]
    parts[1::2] = [" " if token[0] in "%/" else "'" for token in tokens]
    return "".join(parts), [token for token in tokens if token[0] not in "%/"]


def _without_line_comments(run: str) -> str:
    """A text in which each `'` outside a comment opens or closes quotes, less its % comments."""
    first, *others = run.split("%")
    kept = [first]
    in_quotes = False
    for part in others:
        in_quotes ^= kept[-1].count("'") % 2 == 1
        if in_quotes:
            kept.append("%" + part)
        else:
            kept.append(" " + part.partition("\n")[2])
    return "".join(kept)


class OperatorCutter(dict[str, list[str]]):
    """Cuts FACTS tokens that have operators, and remembers the pieces of each spelling.

    Args:
        read_argument: Gives the term that an argument spells.
    """

    def __init__(self, read_argument: Callable[[str], Term]) -> None:
        self._read_argument = read_argument

    def cut(self, run: str) -> list[str]:
        """The pieces of the token `run`, with operators written as functors."""
        return list(chain.from_iterable(map(self.__getitem__, re.findall(_PIECE, run))))

    def __missing__(self, spelling: str) -> list[str]:
        if spelling.startswith(("%", "/*")):
            pieces = []
        elif spelling == ").":
            pieces = ["."]
        elif _is_plain(spelling):
            pieces = [spelling]
        else:
            pieces = list(_pieces_of(self._read_argument(spelling)))
        self[spelling] = pieces
        return pieces


def _is_plain(piece: str) -> bool:
    if piece in (")", "[", "]", "[]") or piece[-1] == "(":
        return True
    return re.fullmatch(r"[a-z]\w*|-?\d{1,40}(?:\.\d+)?|'[^'\\]*'", piece, re.ASCII) is not None


def _pieces_of(term: Term) -> Iterator[str]:
    """The pieces of a term that has no lists or named variables."""
    closer = None
    pending = [term]
    while pending:
        term = pending.pop()
        if term is closer:
            yield ")"
        elif type(term) is Ref:
            yield "_"
        elif type(term) is tuple:
            yield quote(term[0], "'") + "("
            pending += [closer, *reversed(term[1:])]
        else:
            yield quote(term, "'") if type(term) is str else constant_text(term)
