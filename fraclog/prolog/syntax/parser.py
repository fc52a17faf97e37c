"""The lark parser for grammars/prolog.lark, and the terms that its rules build."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedToken
from lark.lexer import Lexer

from fraclog.prolog.syntax.precedence import fold
from fraclog.prolog.syntax.tokens import FaultError, Item
from fraclog.prolog.terms import NIL, Term, make_list
from fraclog.support.budget import paced

_OPENERS = {"FUNCTOR": "(", "OPEN": "(", "OPEN_LIST": "[", "OPEN_CURLY": "{"}
_CLOSERS = {"CLOSE": ")", "CLOSE_LIST": "]", "CLOSE_CURLY": "}"}
_BRACKETS = frozenset(_OPENERS | _CLOSERS)


def parse(items: Iterable[Item]) -> Term:
    """The term that one clause's tokens spell."""
    tokens: Any = list(paced(items))
    if len(tokens) > 1 and _BRACKETS.isdisjoint([token.type for token in tokens]):
        return fold(tokens[:-1])  # a row with no brackets to match, as most clauses are
    try:
        return _lark().parse(tokens)
    except UnexpectedToken as error:
        raise _unexpected(error.token, error.state.value_stack) from None


@cache
def token_pattern() -> re.Pattern[str]:
    """Layout, then one token in a group named for its terminal. STRAY is any other character."""
    grammar = _lark()
    terminals = sorted(grammar.terminals, key=lambda terminal: -terminal.priority)
    choices = [
        f"(?P<{terminal.name}>{terminal.pattern.to_regexp()})"
        for terminal in terminals
        if terminal.name not in ("LAYOUT", "FACTS")
    ]
    layout = grammar.get_terminal("LAYOUT").pattern.to_regexp()
    return re.compile(rf"{layout}(?:{'|'.join(choices)}|(?P<EOF>\Z)|(?P<STRAY>.))", re.ASCII)


@cache
def terminal_pattern(name: str) -> re.Pattern[str]:
    return re.compile(_lark().get_terminal(name).pattern.to_regexp(), re.ASCII)


@cache
def _lark() -> Lark:
    grammar = (Path(__file__).parents[2] / "grammars" / "prolog.lark").read_text("utf-8")
    # The tables take longer to build than most files to read. They are kept beside this module's
    # bytecode, and not in lark's default place, where another user could plant a pickle.
    tables = f"{cache_from_source(__file__)}.lark"
    builder: Any = _Builder
    return Lark(grammar, parser="lalr", lexer=_Scanned, transformer=builder, cache=tables)


class _Scanned(Lexer):
    """Hands on the tokens of scanner.py.

    lark's own lexer would compile each pattern once for every state of the parser, which costs
    more at start-up than most files take to read, and it cannot resume after an error.
    """

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, items: Iterable[Item]) -> Iterator[Item]:  # type: ignore[override]
        return paced(items)


class _Builder:
    """A function for each rule of the grammar. Each turns its opening token into its result."""

    @staticmethod
    def clause(row: list[Item]) -> Term:
        return fold(row[:-1])

    @staticmethod
    def facts(row: list[Item]) -> Term:
        return row[0].value

    @staticmethod
    def compound(row: list[Item]) -> Item:
        functor = row[0]
        if functor.uses is None:
            return _finished(functor, (functor.value, *_arguments(row)))
        functor.value, functor.inside = (functor.value, *_arguments(row)), row[1:-1]
        return functor

    @staticmethod
    def group(row: list[Item]) -> Item:
        return _finished(row[0], fold(row[1:-1]))

    @staticmethod
    def curly(row: list[Item]) -> Item:
        return _finished(row[0], ("{}", fold(row[1:-1])) if len(row) > 2 else "{}")

    @staticmethod
    def list(row: list[Item]) -> Item:
        kinds = [item.type for item in row]
        if "BAR" not in kinds:
            return _finished(row[0], make_list(_arguments(row)) if len(row) > 2 else NIL)
        bar = kinds.index("BAR")
        items, tail = _arguments(row[: bar + 1]), _arguments(row[bar:])
        if len(tail) > 1 or kinds.count("BAR") > 1:
            raise FaultError(row[bar].start_pos, "only one term, the list's tail, may follow a |")
        return _finished(row[0], make_list(items, tail[0]))


def _finished(opener: Item, term: Term) -> Item:
    opener.type, opener.value = "TERM", term
    return opener


def _arguments(row: list[Item]) -> list[Term]:
    """The terms between the commas of a row, whose first and last items are its brackets."""
    terms: list[Term] = []
    start, last = 1, len(row) - 1
    for place in range(1, len(row)):
        item = row[place]
        if item.type in ("COMMA", "CONSTANTS") or place == last:
            if place > start:
                terms.append(fold(row[start:place]))
            elif row[place - 1].type != "CONSTANTS":
                raise FaultError(item.start_pos, "an argument is missing here; is a comma astray?")
            if item.type == "CONSTANTS":
                terms += item.value
            start = place + 1
    return terms


def _unexpected(token: Any, stack: list[Any]) -> FaultError:
    """Explain a token that the grammar has no place for, which is always a matter of brackets."""
    # Finished terms are folded into a row by now, but for the last, which has a tuple as value.
    unclosed = [
        item
        for item in stack
        if type(item) is Item and item.type in _OPENERS and type(item.value) is not tuple
    ]
    closer = _CLOSERS.get(token.type)
    if not unclosed:
        message = f"this {closer} closes nothing" if closer else "a term is missing here"
        return FaultError(token.start_pos, message)
    opener = _OPENERS[unclosed[-1].type]
    if closer is None:
        return FaultError(unclosed[-1].start_pos, f"the clause ends before this {opener} is closed")
    if opener + closer != "()":
        return FaultError(token.start_pos, f"this {closer} does not match the {opener} still open")
    if unclosed[-1].type == "OPEN":
        return FaultError(token.start_pos, "a term is missing between these brackets")
    return FaultError(token.start_pos, "a compound with no arguments is not supported; drop the ()")
