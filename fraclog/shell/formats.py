"""Answers, sentences and certificates as lines of text, JSON or CSV."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from fraclog.kb.knowledge_base import KnowledgeBase
from fraclog.kb.tables.writing import csv_line
from fraclog.prolog.batch.plan import Answer
from fraclog.prolog.syntax.characters import SYMBOLS, ascii_classes
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.literals import atom_text, constant_text
from fraclog.prolog.syntax.writer import letter_names, write_term
from fraclog.prolog.terms import Ref
from fraclog.prolog.values import Compound, String, Value, Var, from_python
from fraclog.support.language import LanguageGenerator
from fraclog.support.text import printable

if TYPE_CHECKING:
    from fraclog.iraam.certificate import Certificate

TOP_PRIORITY = 1200
RIGHT_OF_EQUALS = 699
"""A value after `X =` needs brackets if its operator's priority is above this."""

_readable = json.JSONEncoder(ensure_ascii=False).encode
_escaped = json.JSONEncoder(ensure_ascii=True).encode


def answer_text(answer: Answer, declarations: Declarations) -> str:
    """`X = alice, Y = 'Queen Mary'`, or `true` if there is no variable to show.

    Args:
        answer: Each variable's value.
        declarations: The program's, for its operators.
    """
    parts = [f"{name} = {_writeq(value, declarations)}" for name, value in answer.items()]
    return ", ".join(parts) or "true"


def _writeq(value: Value, declarations: Declarations, priority: int = RIGHT_OF_EQUALS) -> str:
    if type(value) is str:
        text = atom_text(value)
        return f"({text})" if value in declarations.operators.uses else text
    if type(value) in (int, float, String):
        return constant_text(value)
    variables: dict[Var, Ref] = {}
    term = from_python(value, variables)
    names = {ref: variable.name for variable, ref in variables.items()}
    return write_term(term, declarations.operators, numbervars=True, names=names, priority=priority)


def csv_row(values: Iterable[Value], declarations: Declarations) -> str:
    """`values` as a row of CSV, with terms written under the operators of `declarations`."""
    return csv_line(values, lambda term: _writeq(term, declarations, TOP_PRIORITY))


def answer_json(answer: Answer) -> str:
    """`answer` as one JSON object.

    >>> print(answer_json({"X": "alice", "Y": [1, Compound("f", [String("s")])]}))
    {"X": "alice", "Y": [1, {"name": "f", "args": [{"string": "s"}]}]}
    """
    # A variable's name has no character that JSON must escape.
    return "{" + ", ".join([f'"{name}": {value_json(v)}' for name, v in answer.items()]) + "}"


def value_json(value: Value) -> str:
    """`value` as JSON.

    The json module would stop at a few hundred levels of nesting, and at 4,300 digits.
    """
    if leaf := _LEAVES.get(type(value)):
        return leaf(value)
    pieces: list[str] = []
    open_levels = [_json_level(value)]
    while open_levels:
        part = next(open_levels[-1], None)
        if part is None:
            open_levels.pop()
        elif isinstance(part, str):
            pieces.append(part)
        else:
            open_levels.append(_json_level(part))
    return "".join(pieces)


def _json_level(value: Compound | list[Value]) -> Iterator[str | Compound | list[Value]]:
    """One level of JSON text, with the nested values left in their places."""
    if isinstance(value, Compound):
        yield from (f'{{"name": {_string(value.name)}, "args": ', list(value.args), "}")
        return
    yield "["
    for place, item in enumerate(value):
        if place:
            yield ", "
        yield leaf(item) if (leaf := _LEAVES.get(type(item))) else item
    yield "]"


def _string(text: str) -> str:
    return _readable(text) if text.isprintable() else _escaped(text)


_LEAVES: dict[type, Callable[[Value], str]] = {
    str: _string,
    int: constant_text,
    float: lambda number: repr(number) if math.isfinite(number) else f'{{"float": "{number}"}}',
    String: lambda string: f'{{"string": {_string(string.text)}}}',
    Var: lambda variable: f'{{"var": {_string(variable.name)}}}',
}


def generated_text(generator: LanguageGenerator, items: list[Value]) -> Iterator[str]:
    """Clauses as Prolog reads them, a pixel decoder's strings, or symbols as in a sample.

    Args:
        generator: What made the items.
        items: What its `generate` gave.
    """
    if isinstance(generator, KnowledgeBase):
        return map(_clause_text, items)
    return (printable("".join(item) if type(item) is list else str(item)) for item in items)


def _clause_text(clause: Value) -> str:
    term = from_python(clause)
    return with_full_stop(write_term(term, names=letter_names(term), spacing=True))


def with_full_stop(text: str) -> str:
    """`text` ended so that it reads back: a stop straight after a symbol would join it.

    >>> with_full_stop("X = a"), with_full_stop("X = ++")
    ('X = a.', 'X = ++ .')
    """
    return text + (" ." if ascii_classes(text[-1]) in SYMBOLS else ".")


def certificate_json(certificate: "Certificate") -> str:
    """`certificate` as one JSON object."""
    return json.dumps(
        {"exact": certificate.exact, "discs_per_symbol": certificate.discs_per_symbol}
        | vars(certificate)
    )
