"""listing/1: clauses written as source, be they decoded from the model or the library's own."""

from collections import defaultdict, deque
from collections.abc import Iterator

from fraclog.prolog.builtins.arguments import items
from fraclog.prolog.builtins.io.layout import portray_clause
from fraclog.prolog.builtins.io.streams import current_output
from fraclog.prolog.builtins.io.writing import quoted_text
from fraclog.prolog.builtins.program.database import matching_clauses, most_general_head
from fraclog.prolog.builtins.program.reflection import name_and_arity, program_keys
from fraclog.prolog.engine.clauses import with_explicit_calls
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import existence_error, indicator
from fraclog.prolog.library.index import clauses_in, library_index
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.terms import CONS, NIL, Key, Ref, Term, key_of, make_term
from fraclog.prolog.terms.order import FlatKey, variant_key
from fraclog.prolog.terms.unify import unifier
from fraclog.prolog.terms.walks import is_compound, is_ground, subterms, variables
from fraclog.support.budget import paced


@builtin("listing/0 listing/1")
def _listing(m: PrologMachine, spec: Term = None) -> bool:
    """listing[(+What)]: writes the clauses of Name, Name/Arity, a Head, a list of those, or all."""
    if spec is None or type(spec) is Ref:
        wanted = [(key[0], most_general_head(key)) for key in program_keys(m)]
    else:
        wanted = list(_heads(m, spec))
    for name, head in wanted:
        key = key_of(head)
        is_programs = m.engine.is_user_defined(key)
        for text in _program_listing(m, name, head) if is_programs else _system_listing(m, key):
            current_output(m).write(text)
        current_output(m).write("\n")
    return True


def _heads(m: PrologMachine, spec: Term) -> Iterator[tuple[str, Term]]:
    """Each name in a term, with a stored head: the program's or, if it has none, ours."""
    is_list = spec is NIL or is_compound(spec, CONS, 2)
    for part in items(spec) if is_list else [spec]:
        module, bare = split_module("user", part)
        is_head = type(bare) is tuple and key_of(bare) not in (("/", 2), ("//", 2))
        name, arity = key_of(bare) if is_head else name_and_arity(bare)
        keys = program_keys(m, name, arity, module)
        if not keys:
            ours = sorted(filter(m.engine.is_system, m.engine.known()))
            keys = [key for key in ours if key[0] == name and arity in (None, key[1])]
        if not keys:
            raise existence_error("procedure", part)
        for key in keys:
            yield name, (key[0], *bare[1:]) if is_head else most_general_head(key)


def _program_listing(m: PrologMachine, name: str, head: Term) -> Iterator[str]:
    """A predicate's declarations, and those of its clauses that unify with the stored head.

    They go under the name that was asked for, which in a module is not the stored one.
    """
    key, declarations = key_of(head), m.engine.declarations
    spec = quoted_text(m, indicator((name, key[1])))
    if key in declarations.dynamic:
        yield f":- dynamic {spec}.\n\n"
    if key in declarations.tabled:
        modes = declarations.tabled[key]
        moded = spec if modes is None else f"{quoted_text(m, name)}({','.join(modes)})"
        yield f":- table {moded}.\n\n"
    source_names = None
    for found in paced(matching_clauses(m, head)):
        stored = (":-", make_term(key[0], found.arguments), found.body)
        if unifier(stored[1], head) is None:
            continue
        names = {}
        if not is_ground(stored):
            # The source is read again only now, so that a table of facts never costs that.
            source_names = source_names or _SourceNames(m, key)
            names = source_names.take(stored)
        shown = (":-", make_term(name, found.arguments), found.body)
        yield portray_clause(shown, declarations.operators, names)


class _SourceNames:
    """The names that a predicate's source gives its variables. The model keeps only numbers."""

    def __init__(self, m: PrologMachine, key: Key) -> None:
        self._rows: dict[FlatKey, deque[list[str | None]]] = defaultdict(deque)
        for clause, named in m.engine.source_clauses(key):
            _, head, body = clause if is_compound(clause, ":-", 2) else (":-", clause, "true")
            rule = (":-", head, with_explicit_calls(body))
            name_of = {variable: name for name, variable in named.items()}
            self._rows[variant_key(rule)].append([name_of.get(each) for each in variables(rule)])

    def take(self, rule: Term) -> dict[Ref, str]:
        """The names of a stored rule's variables, from the next source clause that is like it."""
        rows = self._rows[variant_key(rule)]
        if not rows:
            return {}
        pairs = zip(variables(rule), rows.popleft(), strict=True)
        return {variable: name for variable, name in pairs if name is not None}


def _system_listing(m: PrologMachine, key: Key) -> Iterator[str]:
    """A library predicate's clauses, and those of the private predicates that it leads to."""
    index = library_index()
    if key not in index:
        yield f"%   {quoted_text(m, indicator(key))} is built in, and has no clauses.\n"
        return
    yield f"%   Library: {index[key].line}\n"
    clauses = list(clauses_in(index[key].section))
    private = {key_of(clause.head) for clause in clauses} - index.keys()
    shown = [key]
    for predicate in shown:  # the list grows as it is walked
        if predicate != key:
            yield "\n"
        for head, body, named in clauses:
            if key_of(head) == predicate:
                names = {variable: name for name, variable in named.items()}
                yield portray_clause((":-", head, body), names=names)
                # A closure lacks some arguments, so only the names are compared.
                called = {key_of(part)[0] for part in subterms(body)}
                shown += sorted(other for other in private - set(shown) if other[0] in called)
