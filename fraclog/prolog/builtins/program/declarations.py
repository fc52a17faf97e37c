"""The declarations that a program makes, as directives or as goals."""

from fraclog.prolog.builtins.arguments import atom, integer
from fraclog.prolog.builtins.program.database import check_changeable, declare_dynamic
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import Rows, builtin, relation
from fraclog.prolog.errors import domain_error
from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.syntax.operators import FIXITY
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.walks import is_compound


@builtin("dynamic/1")
def _dynamic(m: PrologMachine, spec: Term) -> bool:
    """dynamic(+Name/Arity): declares predicates that just fail if they have no clauses."""
    for key in m.engine.declarations.indicated_keys(spec, define=True):
        declare_dynamic(m, key)
    return True


@builtin("discontiguous/1")
def _discontiguous(m: PrologMachine, spec: Term) -> bool:
    """discontiguous(+Name/Arity): declares predicates whose clauses need not stand together."""
    # Only a file that is loading can act on it.
    for key in m.engine.declarations.indicated_keys(spec):
        check_changeable(m, key)
    return True


@builtin("multifile/1")
def _multifile(m: PrologMachine, spec: Term) -> bool:
    """multifile(+Name/Arity): declares predicates to which several files may give rules."""
    m.engine.declarations.declare_multifile(spec)
    m.engine.refresh()
    return True


@builtin("meta_predicate/1")
def _meta_predicate(m: PrologMachine, spec: Term) -> bool:
    """meta_predicate(+Head): says which arguments are goals, as in twice(2, ?, ?)."""
    m.engine.declarations.declare_meta(spec)
    return True


@builtin("table/1")
def _table(m: PrologMachine, spec: Term) -> bool:
    """table(+Name/Arity): declares predicates that remember their answers, so that cycles end."""
    m.engine.declarations.declare_tabled(spec)
    m.engine.refresh()
    return True


@builtin("abolish_all_tables/0")
def _abolish_all_tables(m: PrologMachine) -> bool:
    """abolish_all_tables: forgets the answers that tabled predicates have remembered."""
    m.engine.tables.clear()
    return True


@builtin("op/3")
def _op(m: PrologMachine, priority: Term, kind: Term, names: Term) -> bool:
    """op(+Priority, +Type, +Names): declares operators, of a Type such as xfx or fy."""
    m.engine.declarations.declare_op(priority, kind, names)
    return True


@relation("current_op/3")
def _current_op(m: PrologMachine, priority: Term, kind: Term, name: Term) -> Rows:
    """current_op(?Priority, ?Type, ?Name): Name is an operator of this Priority and Type."""
    if type(priority) is not Ref and not 0 <= integer(priority) <= 1200:
        raise domain_error("operator_priority", priority)
    if type(kind) is not Ref and atom(kind) not in FIXITY:
        raise domain_error("operator_specifier", kind)
    operators = m.engine.declarations.operators
    if type(name) is Ref:
        return operators
    wanted = atom(name)
    return [row for row in operators if row[2] == wanted]


@builtin("dcg_translate_rule/2")
def _dcg_translate_rule(m: PrologMachine, rule: Term, clause: Term) -> bool:
    """dcg_translate_rule(+Rule, -Clause): Clause is what the grammar Rule stands for."""
    return is_compound(rule, "-->", 2) and m.unify(clause, translate_rule(rule))
