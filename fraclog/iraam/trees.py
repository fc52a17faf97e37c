"""A clause as the leaves of its tree: its symbols in prefix order, which we call its *spelling*.

Every functor and list symbol says how many items follow it, so the leaves alone give the clause,
however they are bracketed and wherever links cut them.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from fraclog.iraam.symbols import (
    CELL,
    FACT,
    FUNCTOR,
    KIND_NAMES,
    LIST,
    RULE,
    VAR,
    StructureSymbol,
    Symbol,
)
from fraclog.prolog.store import ANONYMOUS, Clauses, PrefixRun
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, Ref, Term, deref, key_of, make_list

_symbol = lru_cache(maxsize=1024)(StructureSymbol)
"""A program has few structure symbols, and finding one is four times as quick as making it."""


def is_rule(clause: Term) -> bool:
    """Whether `clause` has the form `Head :- Body`."""
    return type(clause) is tuple and len(clause) == 3 and clause[0] == ":-"


def predicate_of(clause: Term) -> Key:
    """The name and arity of the head of `clause`."""
    return key_of(deref(clause[1]) if is_rule(clause) else clause)


def flatten_clause(clause: Term) -> list[Symbol]:
    """The head symbol of `clause`, then the symbols of its body.

    >>> symbols = flatten_clause(("knows", "barney", ("loves", "fred", "wilma")))
    >>> [getattr(symbol, "name", symbol) for symbol in symbols]
    ['knows', 'barney', 'loves', 'fred', 'wilma']
    """
    clause = deref(clause)
    if type(clause) is not tuple:
        return [StructureSymbol(FACT, clause, 0), NIL]
    symbols: list[Symbol] = [
        _symbol(RULE, *predicate_of(clause))
        if is_rule(clause)
        else _symbol(FACT, clause[0], len(clause) - 1)
    ]
    variables: dict[Ref, StructureSymbol] = {}
    pending = list(clause[:0:-1])  # a stack, so arguments go on it last first
    while pending:
        term = pending.pop()
        if type(term) is Ref:
            if term in variables:
                symbols.append(variables[term])
            elif term.value is None:
                variables[term] = _symbol(VAR, len(variables))
                symbols.append(variables[term])
            else:
                pending.append(deref(term))
        elif type(term) is not tuple:
            symbols.append(term)
        elif term[0] == CONS and len(term) == 3:
            _flatten_list(term, symbols, pending)
        else:
            symbols.append(_symbol(FUNCTOR, term[0], len(term) - 1))
            pending += term[:0:-1]
    return symbols


def _flatten_list(term: Term, symbols: list[Symbol], pending: list[Term]) -> None:
    """A proper list is one symbol and its items. Any other has a cell before each item."""
    items = []
    while type(term) is tuple and len(term) == 3 and term[0] == CONS:
        items.append(term[1])
        term = deref(term[2])
    if term is NIL:
        symbols.append(_symbol(LIST, None, len(items)))
        pending += reversed(items)
    else:
        pending.append(term)
        for item in reversed(items):
            pending += item, CELL


def unflatten(symbols: Sequence[Any]) -> list[Term]:
    """The terms that `symbols`, the body of a tree, spell. Their variables are fresh."""
    stack: list[Term] = []
    variables: dict[int, Ref] = {}
    for symbol in reversed(symbols):
        if type(symbol) is not StructureSymbol:
            stack.append(symbol)
            continue
        kind, name, size = symbol
        if kind == VAR:
            stack.append(variables.get(name) or variables.setdefault(name, Ref()))
        elif size == 2 and kind == FUNCTOR:  # most of a rule is operators
            stack.append((name, stack.pop(), stack.pop()))
        else:
            items = stack[: -size - 1 : -1]
            stack[-size:] = [make_list(items) if kind == LIST else (name, *items)]
    stack.reverse()
    return stack


def clause_of(head: StructureSymbol, items: Sequence[Term]) -> Term:
    """The clause that has the symbol `head`, and the terms `items` in its body."""
    if head.kind == RULE:
        return (":-", *items)
    return (head.name, *items) if head.size else head.name


def symbol_text(symbol: Symbol) -> str:
    """`symbol` as it is shown on a disc or in a tree."""
    if not isinstance(symbol, StructureSymbol):
        return write_term(symbol)
    if symbol.kind in (FUNCTOR, FACT):
        return write_term(symbol.name)
    if symbol.kind == RULE:
        return f"{write_term(symbol.name)}:-"
    if symbol.kind == VAR:
        return f"_{symbol.name}"
    if symbol.kind == LIST:
        return f"[{symbol.size}]"
    number = "" if symbol.name is None else f"#{symbol.name}"
    return KIND_NAMES[symbol.kind] + number


def clause_terms(clauses: Clauses) -> Iterator[Term]:
    """Each of `clauses` as a term, in source order."""
    for item in clauses.items:
        if isinstance(item, PrefixRun):
            yield from _facts_of(item, clauses.constants)
        else:
            yield item


def _facts_of(run: PrefixRun, constants: Sequence[Term]) -> list[Term]:
    # Read backwards, a functor finds its finished arguments on the stack, the first on top.
    stack: list[Term] = []
    for number, size in zip(run.symbols[::-1].tolist(), run.sizes[::-1].tolist(), strict=True):
        name = Ref() if number == ANONYMOUS else constants[number]
        if size:
            items = stack[: -size - 1 : -1]
            stack[-size:] = [make_list(items) if name is NIL else (name, *items)]
        else:
            stack.append(name)
    return stack[::-1]


def count_clauses(clauses: Clauses) -> int:
    """How many facts and rules `clauses` has."""
    return sum(len(item.starts) if isinstance(item, PrefixRun) else 1 for item in clauses.items)
