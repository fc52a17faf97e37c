"""listing/1: a program's clauses, decoded from the model and written as source."""

from collections.abc import Iterator

from fraclog.prolog.builtins.arguments import items
from fraclog.prolog.builtins.io.layout import portray_clause
from fraclog.prolog.builtins.io.streams import current_output
from fraclog.prolog.builtins.program.database import matching_clauses, most_general_head
from fraclog.prolog.builtins.program.reflection import program_keys
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import existence_error, indicator
from fraclog.prolog.syntax.declarations import indicated_key
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, Ref, Term, deref, make_term
from fraclog.prolog.terms.walks import is_compound, unqualified
from fraclog.support.budget import paced


@builtin("listing/0 listing/1")
def _listing(m: PrologMachine, spec: Term = None) -> bool:
    """listing[(+What)]: writes the clauses of Name, Name/Arity or a list of those, or all."""
    stream, operators = current_output(m), m.engine.declarations.operators
    for key in program_keys(m) if spec is None else _listed_keys(m, spec):
        if key in m.engine.declarations.dynamic:
            stream.write(f":- dynamic {write_term(indicator(key), operators)}.\n\n")
        for clause in paced(matching_clauses(m, most_general_head(key))):
            head = make_term(key[0], clause.arguments)
            stream.write(portray_clause((":-", head, clause.body), operators))
        stream.write("\n")
    return True


def _listed_keys(m: PrologMachine, spec: Term) -> Iterator[Key]:
    is_list = spec is NIL or is_compound(spec, CONS, 2)
    for part in map(unqualified, items(spec) if is_list else [spec]):
        if type(part) is str:
            keys = program_keys(m, part)
        elif is_compound(part, "/", 2) and type(deref(part[2])) is Ref:
            keys = program_keys(m, deref(part[1]))
        else:
            keys = program_keys(m, *indicated_key(part))
        if not keys:
            raise existence_error("procedure", part)
        yield from keys
