"""Global variables and counters.

What nb_setval/2 stores is the engine's, and outlasts the query. What b_setval/2 stores is the
query's own, and hides the engine's value of the same name until backtracking takes it away.
"""

from fraclog.prolog.builtins.arguments import atom, atomic_text
from fraclog.prolog.engine.arithmetic import evaluate
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import existence_error
from fraclog.prolog.terms import Term, key_of
from fraclog.prolog.terms.walks import copy


def _key(name: Term) -> tuple[str, str]:
    return ("global", atom(name))


def _value(m: PrologMachine, name: Term) -> Term | None:
    own = m.state.get(_key(name))
    if own is not None:
        return own
    # Other queries may be reading the engine's value, so this one must not bind its variables.
    return copy(m.engine.settings.get(_key(name)))


@builtin("nb_setval/2")
def _nb_setval(m: PrologMachine, name: Term, value: Term) -> bool:
    """nb_setval(+Name, +Value): sets a global variable to a copy of Value, for good."""
    m.engine.settings[_key(name)] = copy(value)
    m.state.pop(_key(name), None)
    return True


@builtin("b_setval/2")
def _b_setval(m: PrologMachine, name: Term, value: Term) -> bool:
    """b_setval(+Name, +Value): sets a global variable, until backtracking undoes it."""
    key = _key(name)
    before = m.state.get(key)
    m.on_backtrack(lambda: m.state.update({key: before}))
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


@builtin("nb_current/2")
def _nb_current(m: PrologMachine, name: Term, value: Term) -> bool:
    """nb_current(+Name, -Value): reads a global variable, or fails if it has not been set."""
    found = _value(m, name)
    return found is not None and m.unify(value, found)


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
