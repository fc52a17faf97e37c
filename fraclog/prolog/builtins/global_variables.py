"""Global variables and counters.

What nb_setval/2 stores is the engine's, and outlasts the query. What b_setval/2 stores is the
query's own, and hides the engine's value of the same name until backtracking takes it away.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fraclog.prolog.builtins.arguments import atom, atomic_text
from fraclog.prolog.engine.arithmetic import evaluate
from fraclog.prolog.engine.constraints import copy_constrained, is_constrained, post_all
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import Rows, builtin, relation
from fraclog.prolog.errors import existence_error
from fraclog.prolog.terms import CONS, Ref, Term, deref, key_of
from fraclog.prolog.terms.walks import Renaming, copy, is_compound, is_ground, substitute


class _Stored(NamedTuple):
    """The engine's value of a variable. Queries share it, so none may bind anything in it."""

    term: Term
    is_ground: bool
    constraints: Sequence[Term] = ()
    """The dif/2 goals on its variables."""


def _key(name: Term) -> tuple[str, str]:
    return ("global", atom(name))


def _value(m: PrologMachine, name: Term) -> Term | None:
    key = _key(name)
    if m.state.get(key) is not None:
        return m.state[key]
    stored: _Stored | None = m.engine.settings.get(key)
    if stored is None or stored.is_ground:
        return None if stored is None else stored.term
    # A query copies a value with variables once, and then sees its own bindings of them.
    original, own = m.state.get((_Stored, name), (None, None))
    if original is not stored:
        own = copy(("", stored.term, *stored.constraints))
        m.state[_Stored, name] = (stored, own)
    _, term, *constraints = own
    post_all(m, constraints)  # backtracking may have taken them away since the last read
    return term


def _snapshot(m: PrologMachine, value: Term, before: _Stored | None) -> _Stored:
    """A copy of a value. Pushing onto a ground list, or popping it, copies only what changes."""
    value = deref(value)
    if before is not None and before.is_ground and type(before.term) is tuple:
        if value is before.term or any(value is argument for argument in before.term):
            return _Stored(value, True)
        if is_compound(value, CONS, 2) and deref(value[2]) is before.term:
            first = _snapshot(m, value[1], None)
            return first._replace(term=(CONS, first.term, before.term))
    if is_constrained(m):
        constraints: list[Term] = []
        return _Stored(copy_constrained(m, value, constraints), is_ground(value), constraints)
    fresh = Renaming()
    return _Stored(substitute(value, fresh.__getitem__), is_ground=not fresh)


@builtin("nb_setval/2")
def _nb_setval(m: PrologMachine, name: Term, value: Term) -> bool:
    """nb_setval(+Name, +Value): sets a global variable to a copy of Value, for good."""
    key = _key(name)
    m.engine.settings[key] = _snapshot(m, value, m.engine.settings.get(key))
    m.state.pop(key, None)
    return True


@builtin("b_setval/2")
def _b_setval(m: PrologMachine, name: Term, value: Term) -> bool:
    """b_setval(+Name, +Value): sets a global variable, until backtracking undoes it."""
    key = _key(name)
    before = m.state.get(key)
    m.on_backtrack(lambda: m.state.update({key: before}), redo=lambda: _b_setval(m, name, value))
    m.state[key] = value
    return True


@builtin("nb_getval/2 b_getval/2")
def _getval(m: PrologMachine, name: Term, value: Term) -> bool:
    """nb_getval(+Name, -Value): reads a global variable, which must have been set.
    b_getval(+Name, -Value): the same as nb_getval/2."""
    found = _value(m, name)
    if found is None:
        raise existence_error("variable", name)
    return m.unify(value, found)


@relation("nb_current/2")
def _nb_current(m: PrologMachine, name: Term, value: Term) -> Rows:
    """nb_current(?Name, ?Value): the global variable Name has been set, to this Value."""
    names = [name]
    if type(name) is Ref:
        keys = [key for key in (*m.engine.settings, *m.state) if type(key) is tuple]
        names = sorted({key[1] for key in keys if key[0] == "global"})
    return [(each, found) for each in names if (found := _value(m, each)) is not None]


@builtin("nb_delete/1")
def _nb_delete(m: PrologMachine, name: Term) -> bool:
    """nb_delete(+Name): forgets a global variable."""
    m.engine.settings.pop(_key(name), None)
    m.state.pop(_key(name), None)
    return True


@builtin("flag/3")
def _flag(m: PrologMachine, counter: Term, old: Term, new: Term) -> bool:
    """flag(+Key, -Old, +New): reads a counter, at first 0, and sets it to the value of New."""
    name, _ = key_of(counter)
    key = ("counter", atomic_text(name))
    if not m.unify(old, m.engine.settings.get(key, 0)):
        return False
    m.engine.settings[key] = new if type(new) is str else evaluate(new)
    return True
