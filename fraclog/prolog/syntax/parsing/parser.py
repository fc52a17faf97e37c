"""The lark parser for grammars/prolog.lark, and the terms that its rules build."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedToken
from lark.lexer import Lexer

from fraclog.prolog.syntax.parsing.precedence import fold, fold_arguments
from fraclog.prolog.syntax.parsing.tokens import Item, ParseError, TokenKind
from fraclog.prolog.terms import NIL, Term, make_list
from fraclog.support.budget import paced

OPENERS = {"FUNCTOR": "(", "OPEN": "(", "OPEN_LIST": "[", "OPEN_CURLY": "{"}
CLOSERS = {"CLOSE": ")", "CLOSE_LIST": "]", "CLOSE_CURLY": "}"}
_BRACKETS = OPENERS | CLOSERS


def parse(kinds: Sequence[TokenKind]) -> Term:
    """The term that one clause spells, with each token's place standing for its value.

    Args:
        kinds: Those of the clause's tokens, without its full stop.
    """
    try:
        return _lark().parse(_rows_and_brackets(kinds), "clause")
    except UnexpectedToken as error:
        raise _bracket_error(error.token, error.state.value_stack) from None


def _rows_and_brackets(kinds: Sequence[TokenKind]) -> Any:
    row: list[Item] = []
    for place, kind in enumerate(paced(kinds)):
        item = Item(kind.terminal, place, place, kind.uses)
        if kind.terminal not in _BRACKETS:
            row.append(item)
            continue
        if row:
            yield Item("ROW", row, place)
            row = []
        yield item
    if row:
        yield Item("ROW", row, len(kinds))
    yield Item("END", None, len(kinds))


@cache
def token_pattern() -> re.Pattern[str]:
    """Layout, then one token in a group named for its terminal. STRAY is any other character."""
    return re.compile(_regexp("LAYOUT") + _any_token(), re.ASCII)


@cache
def bare_token_pattern() -> re.Pattern[str]:
    """`token_pattern` without the layout, which is slow to compile and which a load can spare."""
    return re.compile(_any_token(), re.ASCII)


def _any_token() -> str:
    choices = "|".join(f"(?P<{name}>{_regexp(name)})" for name in _token_terminals())
    return rf"(?:{choices}|(?P<EOF>\Z)|(?P<STRAY>.))"


@cache
def clause_pattern() -> re.Pattern[str]:
    """A pattern whose `findall` cuts one clause into tokens, each with the layout after it.

    At a full stop or a stray character it skips the rest of the text, and gives an empty token.
    """
    choices = "|".join(_regexp(name) for name in _token_terminals() if name != "END")
    return re.compile(f"((?:{choices}){_regexp('LAYOUT')})|(?s:.+)", re.ASCII)


def _token_terminals() -> list[str]:
    terminals = sorted(_lark().terminals, key=lambda terminal: -terminal.priority)
    return [terminal.name for terminal in terminals if terminal.name not in ("LAYOUT", "FACTS")]


def _regexp(terminal: str) -> str:
    return _lark().get_terminal(terminal).pattern.to_regexp()


@cache
def terminal_pattern(name: str) -> re.Pattern[str]:
    """The pattern of one terminal.

    Args:
        name: Its name in the grammar, such as "LAYOUT".
    """
    return re.compile(_regexp(name), re.ASCII)


@cache
def _lark() -> Lark:
    grammar = (Path(__file__).parents[3] / "grammars" / "prolog.lark").read_text("utf-8")
    # The tables take longer to build than most files to read. They are kept beside this module's
    # bytecode, and not in lark's default place, where another user could plant a pickle.
    tables = f"{cache_from_source(__file__)}.lark"
    plugins: dict[str, Any] = {"lexer": _Scanned, "transformer": _TermBuilder}
    starts = ["clause", "in_a_row", "facts"]  # lark drops the terminals that no start leads to
    return Lark(grammar, start=starts, parser="lalr", cache=tables, **plugins)


class _Scanned(Lexer):
    """Hands on the tokens that scanner.py has cut.

    lark's own lexer would compile each pattern once for every state of the parser, which costs
    more at start-up than most files take to read, and it cannot resume after an error.
    """

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, tokens: Iterable[Item]) -> Iterator[Item]:  # type: ignore[override]
        return iter(tokens)


class _TermBuilder:
    """A function for each rule of the grammar. Each turns its opening token into its result."""

    @staticmethod
    def clause(children: list[Item]) -> Term:
        row, _ = children
        return fold(row.value)

    @staticmethod
    def nested(children: list[Item]) -> Item:
        first = children[0]
        row = first if first.type == "ROW" else Item("ROW", [first], first.start_pos)
        for child in children[1:]:
            if child.type == "ROW":
                row.value += child.value
            else:
                row.value.append(child)
        return row

    @staticmethod
    def compound(children: list[Item]) -> Item:
        if len(children) == 2:  # `greet()`, which empty_brackets.py makes an atom
            return _finished(children[0], (children[0].value,))
        functor, row, closer = children
        functor.value = (functor.value, *fold_arguments(row.value, closer))
        if functor.uses is None:
            functor.type = "TERM"
        else:  # it may yet turn out to be an infix operator, as in `X is(a, b)`
            functor.inside = row.value
        return functor

    @staticmethod
    def group(children: list[Item]) -> Item:
        opener, row, _ = children
        return _finished(opener, fold(row.value))

    @staticmethod
    def curly(children: list[Item]) -> Item:
        opener, *rows, _ = children
        return _finished(opener, ("{}", fold(rows[0].value)) if rows else "{}")

    @staticmethod
    def list(children: list[Item]) -> Item:
        opener, *rows, closer = children
        if not rows:
            return _finished(opener, NIL)
        inside = rows[0].value
        kinds = [item.type for item in inside]
        if "BAR" not in kinds:
            return _finished(opener, make_list(fold_arguments(inside, closer)))
        place = kinds.index("BAR")
        bar = inside[place]
        elements = fold_arguments(inside[:place], bar)
        tail = fold_arguments(inside[place + 1 :], closer)
        if len(tail) > 1 or kinds.count("BAR") > 1:
            raise ParseError(bar.start_pos, "only one term, the list's tail, may follow a |")
        return _finished(opener, make_list(elements, tail[0]))


def _finished(opener: Item, term: Term) -> Item:
    opener.type, opener.value = "TERM", term
    return opener


def _bracket_error(token: Any, stack: list[Any]) -> ParseError:
    """Explain a token that the grammar has no place for, which is always a matter of brackets."""
    # A FUNCTOR whose value is a tuple is a finished term, and so is not open.
    unclosed = [
        item
        for item in stack
        if type(item) is Item and item.type in OPENERS and type(item.value) is not tuple
    ]
    closer = CLOSERS.get(token.type)
    if not unclosed:
        message = f"this {closer} closes nothing" if closer else "a term is missing here"
        return ParseError(token.start_pos, message)
    opener = OPENERS[unclosed[-1].type]
    if closer is None:
        return ParseError(unclosed[-1].start_pos, f"the clause ends before this {opener} is closed")
    if opener + closer != "()":
        return ParseError(token.start_pos, f"this {closer} does not match the {opener} still open")
    return ParseError(token.start_pos, "a term is missing between these brackets")
