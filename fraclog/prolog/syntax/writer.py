"""Terms to text that reads back as the same term, spaced as SWI-Prolog spaces it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from fraclog.prolog.syntax.characters import SYMBOLS, ascii_classes, is_variable_start
from fraclog.prolog.syntax.literals import atom_text, constant_text, quote
from fraclog.prolog.syntax.operators import Operator, Operators
from fraclog.prolog.terms import CONS, NIL, Ref, Term, deref, serial
from fraclog.prolog.terms.integers import integer_text
from fraclog.prolog.terms.walks import check_long_walk, is_compound, occurrences, unroll
from fraclog.support.budget import LONG, joined, paced

_STANDARD = Operators()
_ARGUMENT_PRIORITY = 999


class _Prefix(str):
    """A prefix operator's text, which must not touch a bracket or turn a number negative."""


class _Infix(str):
    """An infix operator's text. If it needs a space before it, it takes one after it too."""


_Part = str | tuple[Term, int, int, bool]
"""Text, or a term with its highest priority, its depth and whether it is an operand."""


def write_term(
    term: Term,
    operators: Operators | None = None,
    *,
    quoted: bool = True,
    ignore_ops: bool = False,
    numbervars: bool = False,
    priority: int = 1200,
    max_depth: int | None = None,
    names: Mapping[Ref, str] | None = None,
    spacing: bool = False,
    list_functor: str | None = None,
    quote_wide: bool = False,
) -> str:
    """A term's text. The options are those of write_term/2.

    Args:
        term: Any acyclic term.
        operators: The operators in force; by default the standard ones.
        quoted: Whether to quote atoms and strings so that they read back.
        ignore_ops: Whether to write operators as functors.
        numbervars: Whether to write `'$VAR'(0)` as `A`, and so on.
        priority: The highest priority that needs no brackets. Below 999 the term is an operand,
            so an atom that is an operator goes in brackets.
        max_depth: The depth below which `...` is written.
        names: The names of variables.
        spacing: Whether to put a space after each comma, as the toplevel does.
        list_functor: The text of a functor by which to write list cells, in place of brackets.
        quote_wide: Whether to quote every atom that has a character beyond Latin-1.

    >>> write_term(("-", ("f", "Ann", 1.0), ("-", 2, -3)), spacing=True)
    "f('Ann', 1.0)-(2- -3)"
    """
    term = deref(term)
    operators = operators or _STANDARD
    is_operator = type(term) is str and term in operators.uses
    if type(term) not in (tuple, Ref) and not is_operator and not quote_wide:
        return constant_text(term, quoted)
    comma = ", " if spacing else ","
    writer = _Writer(
        operators,
        quoted,
        ignore_ops,
        numbervars,
        max_depth,
        comma,
        names or {},
        list_functor,
        quote_wide,
    )
    return writer.write(term, priority)


def letter_names(term: Term) -> dict[Ref, str]:
    """A, B, C... for a term's variables, and _ for those that occur once."""
    counts = Counter(occurrences(term))
    repeated = [variable for variable, count in counts.items() if count > 1]
    return dict.fromkeys(counts, "_") | {v: _letter(i) for i, v in enumerate(repeated)}


def _letter(number: int) -> str:
    turn, letter = divmod(number, 26)
    return chr(ord("A") + letter) + (integer_text(turn) if turn else "")


@dataclass(slots=True)
class _Writer:
    """Writes from a stack of parts, since a term may nest deeper than Python can recurse."""

    operators: Operators
    quoted: bool
    ignore_ops: bool
    numbervars: bool
    max_depth: int | None
    comma: str
    names: Mapping[Ref, str]
    list_functor: str | None
    quote_wide: bool

    def write(self, term: Term, priority: int) -> str:
        pieces: list[str] = []
        pending: list[_Part] = [(term, priority, 1, priority < _ARGUMENT_PRIORITY)]
        last, steps, next_check = " ", 0, LONG
        while pending:
            part = pending.pop()
            if isinstance(part, tuple):
                parts = self.expand(*part)
                pending += reversed(parts)
                steps += len(parts)
                if steps > next_check:  # for a cycle, unless the depth is bounded anyway
                    next_check = check_long_walk(None if self.max_depth else term, next_check)
            elif part:
                opens_operand = part == "(" and type(last) is _Infix
                prefix = last if type(last) is _Prefix else None
                if not opens_operand and _would_fuse(last[-1], part[0], prefix):
                    pieces.append(" ")
                    if type(part) is _Infix:
                        part += " "
                pieces.append(part)
                last = part
        return joined("", pieces)

    def expand(self, term: Term, priority: int, depth: int, operand: bool) -> list[_Part]:
        term = deref(term)
        if self.max_depth and depth > self.max_depth:
            return ["..."]
        if type(term) is tuple:
            return self.compound(term, priority, depth + 1)
        if type(term) is Ref:
            return [self.names.get(term) or f"_{serial(term)}"]
        text = self.atom(term) if type(term) is str else constant_text(term, self.quoted)
        if operand and type(term) is str and term in self.operators.uses:
            return ["(", text, ")"]
        return [text]

    def compound(self, term: Term, priority: int, depth: int) -> list[_Part]:
        name, arity = term[0], len(term) - 1
        if name == CONS and arity == 2:
            if self.list_functor:
                return [self.list_functor + "(", *self.arguments(term[1:], depth), ")"]
            return self.list_(term, depth)
        if self.numbervars and name == "$VAR" and arity == 1:
            number = deref(term[1])
            if type(number) is int:
                return [_letter(number) if number >= 0 else f"S_{integer_text(-number)}"]
            if type(number) is str and number.isidentifier() and is_variable_start(number[0]):
                return [number]
        if not self.ignore_ops:
            if name == "{}" and arity == 1:
                return ["{", (term[1], 1200, depth, False), "}"]
            if operator := self.operator(name, arity):
                parts = self.operation(operator, term, depth)
                return ["(", *parts, ")"] if operator.priority > priority else parts
        functor = name if name == "[]" else self.atom(name)
        return [functor + "(", *self.arguments(term[1:], depth), ")"]

    def operator(self, name: str, arity: int) -> Operator | None:
        uses = self.operators.uses.get(name)
        if not uses or arity > 2:
            return None
        if arity == 2:
            return uses.infix
        return uses.prefix or (None if uses.infix else uses.postfix)  # it could read as infix

    def operation(self, operator: Operator, term: Term, depth: int) -> list[_Part]:
        name = operator.name if operator.name in (",", "|") else self.atom(operator.name)
        left = (term[1], operator.left, depth, True)
        right = (term[-1], self.right_priority(operator, deref(term[-1])), depth, True)
        if operator.left < 0:
            return [_Prefix(name), right]
        if operator.right < 0:
            return [left, name]
        if name in (",", "|"):
            return [left, self.comma.replace(",", name), right]
        return [left, _Infix(name), right]

    def right_priority(self, operator: Operator, operand: Term) -> int:
        """One lower if the operand leans left at this priority, where it would take us over."""
        if operator.right == operator.priority and type(operand) is tuple:
            inner = self.operator(operand[0], len(operand) - 1)
            if inner and inner.left == operator.priority:
                return operator.right - 1
        return operator.right

    def list_(self, term: Term, depth: int) -> list[_Part]:
        if self.max_depth:
            items, tail = _first(term, max(self.max_depth - depth + 1, 1))
        else:
            items, tail = unroll(term)
        parts = ["[", *self.arguments(items, depth)]
        if self.max_depth and is_compound(tail, CONS, 2):
            parts.append("|...")
        elif tail is not NIL:
            parts += ["|", (tail, _ARGUMENT_PRIORITY, depth, False)]
        return [*parts, "]"]

    def arguments(self, terms: Term, depth: int) -> list[_Part]:
        terms = [deref(term) for term in terms]
        is_plain = not (self.max_depth or self.quote_wide)
        if is_plain and not any(type(term) in (tuple, Ref) for term in terms):
            return [joined(self.comma, [constant_text(t, self.quoted) for t in paced(terms)])]
        # Commas throughout, and then the terms in every other place.
        parts: list[_Part] = [self.comma] * (2 * len(terms) - 1)
        parts[::2] = [(term, _ARGUMENT_PRIORITY, depth, False) for term in terms]
        return parts

    def atom(self, name: str) -> str:
        if self.quote_wide and max(name, default="") > "\xff":
            return quote(name, "'")
        return atom_text(name) if self.quoted else name


def _first(cells: Term, count: int) -> tuple[list[Term], Term]:
    """The first `count` items of a list, and the rest of it."""
    items: list[Term] = []
    while len(items) < count and is_compound(cells, CONS, 2):
        items.append(cells[1])
        cells = deref(cells[2])
    return items, cells


@lru_cache(maxsize=4096)
def _would_fuse(before: str, after: str, prefix: str | None) -> bool:
    """Whether two tokens need a space to read as two. `prefix` is the first, if an operator."""
    before, after = ascii_classes(before), ascii_classes(after)
    if prefix and (after in "({" or (prefix == "-" and after.isdigit())):
        return True
    if before == after == "'":
        return True
    if before.isalnum() or before == "_":
        return after.isalnum() or after in "_(" or (after == "'" and before.isdigit())
    return before in SYMBOLS and after in SYMBOLS
