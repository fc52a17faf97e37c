"""Which predicates a goal may use, found from the text of the rules before it runs.

The answer errs on the safe side. A goal that calls a variable, or asks what predicates there are,
may use any.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from functools import cache

from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.library.index import clauses_in, library_index
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.syntax.meta_arguments import META_ARGUMENTS
from fraclog.prolog.terms import (
    CONS,
    NIL,
    Key,
    Ref,
    String,
    Term,
    arguments_of,
    deref,
    key_of,
    make_term,
)
from fraclog.prolog.terms.walks import is_compound, subterms, unroll

_OF_ONE_CLAUSE = frozenset({"assert", "asserta", "assertz", "retract", "retractall", "clause"})
_READING_ALL = frozenset({"listing", "current_module"})
_HOSTED_AND_READING_NONE = frozenset({"exists_source", "prolog_load_context"})


def bare_name(stored_name: str) -> str:
    """A predicate's name without its module."""
    return stored_name.rpartition(":")[2]


class Reach:
    """The predicates that some goals may call, read or change.

    Args:
        engine: Runs the goals.
        prepare: Is given predicates before their rules are looked at.

    Attributes:
        keys: The predicates so far.
        is_everything: Whether any other may be used as well.
    """

    def __init__(self, engine: Engine, prepare: Callable[[Set[Key]], None]) -> None:
        self._engine, self._prepare = engine, prepare
        self.keys: set[Key] = set()
        self.is_everything = False
        self._outdated: set[Key] = set()

    def note_rules(self, keys: Set[Key]) -> None:
        """Note that these predicates have new rules, which an earlier goal's reach left out."""
        self._outdated |= keys if self.is_everything else keys & self.keys

    def add(self, goal: Term) -> None:
        """Take in what one more goal may use."""
        outdated, self._outdated = self._outdated, set()
        goals = [goal, *self._bodies(outdated)]
        while goals and not self.is_everything:
            module, goal = split_module("user", goals.pop())
            if type(goal) in (str, tuple):
                goals += self._visit(module, goal)
            elif type(goal) is Ref:
                self.is_everything = True

    def _visit(self, module: str, goal: Term) -> Iterator[Term]:
        """The goals that one goal leads to. A variable stands for any."""
        engine, key = self._engine, key_of(goal)
        name, arity = key
        stored = engine.declarations.stored_key(module, key)
        # A module may yet gain a predicate of its own by this name.
        own = key if module == "user" else (f"{module}:{name}", arity)
        if new := {key, stored, own} - self.keys:
            self.keys |= new
            yield from self._bodies(new)
            is_library = key in library_index() and stored not in engine.store.predicates
            if is_library and key not in META_ARGUMENTS:
                yield from _library_bodies(key)
        is_hosted = key in engine.hosted and name not in _HOSTED_AND_READING_NONE
        has_modes = engine.declarations.tabled.get(stored) is not None  # which may name a lattice
        if is_hosted or has_modes or name in _READING_ALL or key == (":", 2):
            yield Ref()
        for argument in _goal_arguments(goal):
            yield argument if module == "user" else (":", module, argument)

    def _bodies(self, keys: Set[Key]) -> Iterator[Term]:
        if keys:
            self._prepare(keys)
        predicates = self._engine.store.predicates
        return (rule.body for key in keys if key in predicates for rule in predicates[key].rules)


def _goal_arguments(goal: Term) -> Iterator[Term]:
    """The goals among a goal's arguments, and the heads of the clauses that it reads or changes."""
    (name, arity), arguments = key_of(goal), arguments_of(goal)
    if name == ":-":  # a clause that is asserted
        yield from arguments
    elif name == ">>" and arity >= 2:
        yield _lambda_body(arguments[0], arguments[1], arity - 2)
    elif name in _OF_ONE_CLAUSE and arity:
        yield arguments[0]
    elif name in ("print", "print_term", "write_term"):
        yield "portray", Ref()
    elif name == "format" and arity > 1:
        if arity == 3:  # which may write to an atom
            yield "with_output_to"
        template = deref(arguments[-2])
        if type(template) not in (str, String) or "@" in str(template):
            yield Ref()
    else:
        for mode, argument in zip(META_ARGUMENTS.get((name, arity), ""), arguments, strict=False):
            if mode != "?":
                yield _completed(argument, mode)


def _completed(closure: Term, mode: str) -> Term:
    """The goal that an argument stands for, given its character in a meta specification."""
    if mode in ("0", "^"):
        return closure
    module, closure = split_module("user", closure)
    if module == "system" and type(closure) is Ref:  # as the library calls a type test
        return "true"
    if mode == "/" and (closure is NIL or is_compound(closure, CONS, 2)):
        return "true"
    if mode == ":" or type(closure) not in (str, tuple):
        return Ref()
    name, _ = key_of(closure)
    if mode == "/" and not name.isidentifier():  # a grammar body with control constructs
        return Ref()
    goal = _with_more_arguments(closure, 2 if mode == "/" else int(mode))
    return goal if module == "user" else (":", module, goal)


def _with_more_arguments(closure: Term, count: int) -> Term:
    extra = [Ref() for _ in range(count)]
    return make_term(key_of(closure)[0], [*arguments_of(closure), *extra])


def _lambda_body(parameters: Term, body: Term, given: int) -> Term:
    """The goal that `Parameters>>Body` calls when it is `given` so many arguments."""
    parameters = deref(parameters)
    names, tail = unroll(parameters[2] if is_compound(parameters, "/", 2) else parameters)
    return _completed(body, str(max(given - len(names), 0))) if tail is NIL else Ref()


@cache
def _library_bodies(key: Key) -> list[Term]:
    """The bodies of a library predicate's clauses, and of the private ones that they name."""
    index, bodies = library_index(), []
    private = defaultdict[str, list[Term]](list)
    for head, body, _ in clauses_in(index[key].section):
        if key_of(head) == key:
            bodies.append(body)
        elif key_of(head) not in index:
            private[key_of(head)[0]].append(body)
    for body in bodies:  # which grows as it is read
        for name in [key_of(term)[0] for term in subterms(body) if type(term) in (str, tuple)]:
            bodies += private.pop(name, ())
    return bodies
