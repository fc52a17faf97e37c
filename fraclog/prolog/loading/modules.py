"""Modules, by renaming: `p` in module `m` is stored as `'m:p'`, and goals are rewritten to match.

Most goals are resolved once, as their clause loads, so the resolver knows nothing of modules.
The rest, such as a variable or a predicate that may yet be asserted, are left as `m:Goal`, which
comes back here when it is called. `Declarations.names` holds each module's predicates and imports.
"""

import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass

from fraclog.prolog.engine.registry import RESERVED
from fraclog.prolog.errors import type_error
from fraclog.prolog.syntax.declarations import GLOBAL_MODULES, Declarations
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.syntax.meta_arguments import META_ARGUMENTS
from fraclog.prolog.terms import (
    NIL,
    Key,
    Ref,
    String,
    Term,
    arguments_of,
    deref,
    key_of,
    make_list,
    make_term,
)
from fraclog.prolog.terms.walks import Recursion, is_compound, subterms, trampoline, unroll

_CONTROL = frozenset({(",", 2), (";", 2), ("|", 2), ("->", 2), ("*->", 2), ("\\+", 1)})

_FORMAT = frozenset({("format", 2), ("format", 3)})
_FORMAT_DIRECTIVE = re.compile(r"~(\*|`.|\d*):?(.)", re.DOTALL)
_ARGUMENTS_TAKEN = {**dict.fromkeys("nNt|+~", 0), "W": 2}
"""By each directive of format/2 that does not take one."""


def resolve_goal(declarations: Declarations, module: Term, goal: Term) -> Term:
    """What `module:goal` calls, given the predicates that the module has at this moment.

    Args:
        declarations: Hold the modules' predicates.
        module: An atom.
        goal: A callable term.

    >>> declarations = Declarations()
    >>> declarations.declare_dynamic((":", "shop", ("/", "rate", 1)))
    >>> resolve_goal(declarations, "shop", (",", ("rate", 10), "nl"))
    (',', ('shop:rate', 10), 'nl')
    """
    module, goal = split_module("user", (":", module, goal))
    if is_compound(goal, ":", 2):
        raise type_error("module", split_module(module, goal[1])[1])
    if type(goal) not in (str, tuple):
        raise type_error("callable", goal)
    takes_goals = key_of(goal) in META_ARGUMENTS or key_of(goal) in _FORMAT or declarations.meta
    if not takes_goals:
        return stored_head(declarations, module, goal, define=False)
    return trampoline(_Resolver(declarations).goal(module, goal))


def resolve_body(
    declarations: Declarations,
    module: str,
    head: Term,
    body: Term,
    is_settled: Callable[[Key], bool] = RESERVED.__contains__,
) -> Term:
    """A clause's body as it is stored.

    Args:
        declarations: Hold the modules' predicates.
        module: The module in which the body was written.
        head: The clause's head, as it is stored.
        body: The body, as it was written.
        is_settled: Tells the predicates that the module will never define if it has not by now.
    """
    # The goals that a meta-predicate is given come with their callers' modules.
    modes = zip(declarations.meta.get(key_of(head), ""), arguments_of(head), strict=False)
    given = {argument for mode, argument in modes if mode != "?" and type(argument) is Ref}
    return trampoline(_Resolver(declarations, is_settled, given).goal(module, body))


def asserted_within(clause: Term) -> Iterator[Key]:
    """The predicates that a `clause` can be seen to assert."""
    for part in subterms(clause):
        match part:
            case ("assert" | "asserta" | "assertz", added):
                _, added = split_module("user", added)
                head = added[1] if is_compound(added, ":-", 2) else added
                if type(head) in (str, tuple):
                    yield key_of(head)


def with_callers_module(specification: str, clause: Term) -> Term:
    """A meta-predicate's clause, made to match `user:Argument` where its head has `M:Argument`.

    A goal in a module passes its module with such an argument, but one in `user` is not rewritten.

    Args:
        specification: The predicate's meta specification.
        clause: A fact or a rule.
    """
    head, body = clause[1:] if is_compound(clause, ":-", 2) else (clause, "true")
    arguments = list(arguments_of(head))
    for place, (mode, pattern) in enumerate(zip(specification, arguments_of(head), strict=True)):
        if mode != "?" and is_compound(pattern, ":", 2):
            given = arguments[place] = Ref()
            has_module = (",", ("nonvar", given), ("=", given, (":", Ref(), Ref())))
            as_it_is = ("->", has_module, ("=", given, pattern))
            body = (",", (";", as_it_is, ("=", (":", "user", given), pattern)), body)
            clause = (":-", make_term(head[0], arguments), body)
    return clause


def stored_clause(declarations: Declarations, clause: Term, *, define: bool = False) -> Term:
    """A head or a clause, with or without a module before it, as it is stored.

    Args:
        declarations: Hold the modules' predicates.
        clause: The head or the clause. Any other term comes back as it is.
        define: Whether it is to be added, so that its module gains the predicate.
    """
    module, clause = split_module("user", clause)
    if not is_compound(clause, ":-", 2):
        return stored_head(declarations, module, clause, define=define)
    head, body = stored_head(declarations, module, clause[1], define=define), clause[2]
    if define and module not in GLOBAL_MODULES and type(head) in (str, tuple):
        body = resolve_body(declarations, module, head, body)
    return (":-", head, body)


def stored_head(declarations: Declarations, module: str, head: Term, *, define: bool) -> Term:
    """A head under its stored name.

    Args:
        declarations: Hold the modules' predicates.
        module: The module in which it was written.
        head: The head, perhaps with another module before it.
        define: Whether its module gains the predicate.
    """
    module, head = split_module(module, head)
    if module in GLOBAL_MODULES and not declarations.names:
        return head
    if type(head) not in (str, tuple) or key_of(head) in RESERVED:
        return head
    name, _ = declarations.stored_key(module, key_of(head), define=define)
    return make_term(name, arguments_of(head))


def _is_lambda(closure: Term, extra: int) -> bool:
    """Whether a closure is a lambda with just `extra` parameters, so that its body is a goal."""
    if not is_compound(closure, ">>", 2):
        return False
    parameters = deref(closure[1])
    names, tail = unroll(parameters[2] if is_compound(parameters, "/", 2) else parameters)
    return tail is NIL and len(names) == extra


@dataclass
class _Resolver:
    declarations: Declarations
    is_settled: Callable[[Key], bool] | None = None
    """None if the goal is about to be called, and not stored."""
    given: Set[Ref] = frozenset()

    def goal(self, written_in: str, goal: Term, *, is_inner: bool = False) -> Recursion:
        module, goal = split_module(written_in, goal)
        if type(goal) not in (str, tuple):
            return self.qualified(module, goal) if type(goal) is Ref else goal
        key = key_of(goal)
        if self.must_wait(written_in, module, key, is_inner):
            return (":", module, goal)
        if module in GLOBAL_MODULES and key not in _CONTROL:
            return goal
        stored = key if key in RESERVED else self.declarations.stored_key(module, key)
        arguments = list(arguments_of(goal))
        for place, mode in enumerate(self.meta_specification(module, key, stored)):
            if mode in "0^":
                arguments[place] = yield self.goal(module, arguments[place], is_inner=True)
            elif mode.isdigit() and self.is_settled and stored not in self.declarations.meta:
                arguments[place] = yield self.closure(module, arguments[place], int(mode))
            elif mode != "?":
                arguments[place] = self.qualified(module, arguments[place])
        if stored in _FORMAT:
            arguments[-1] = self.format_arguments(module, *arguments[-2:])
        return make_term(stored[0], arguments)

    def closure(self, module: str, closure: Term, extra: int) -> Recursion:
        """What the library is to call with `extra` more arguments, resolved now if it can be."""
        closure = deref(closure)
        if type(closure) not in (str, tuple) or is_compound(closure, ":", 2):
            return self.qualified(module, closure)
        name, arity = key_of(closure)
        key = name, arity + extra
        stored = key if key in RESERVED else self.declarations.stored_key(module, key)
        if self.must_wait(module, module, key, is_inner=True):
            return self.qualified(module, closure)
        if not (self.meta_specification(module, key, stored) or key in _FORMAT or name == ":"):
            return make_term(stored[0], arguments_of(closure))
        if stored == key and key not in self.declarations.meta and _is_lambda(closure, extra):
            return (">>", closure[1], (yield self.goal(module, closure[2], is_inner=True)))
        return self.qualified(module, closure)

    def format_arguments(self, module: str, template: Term, given: Term) -> Term:
        """The arguments of format/2, with the module before each goal that a `~@` calls."""
        text = str(deref(template)) if type(deref(template)) in (str, String) else ""
        if "@" not in text:
            return given
        items, tail = unroll(given)
        items, place = items if tail is NIL else [given], 0
        for count, letter in _FORMAT_DIRECTIVE.findall(text):
            place += count == "*"
            if letter == "@" and place < len(items):
                items[place] = self.qualified(module, items[place])
            place += _ARGUMENTS_TAKEN.get(letter, 1)
        return make_list(items)

    def must_wait(self, written_in: str, module: str, key: Key, is_inner: bool) -> bool:
        """Whether a goal's meaning can be known only when it is called."""
        if module == "user" or key in _CONTROL or (module, key) in self.declarations.names:
            return False
        if self.is_settled is None:
            # Another module may be a library, which :/2 knows of. An inner goal may be of a
            # predicate that a goal before it asserts.
            may_be_asserted = is_inner and key not in RESERVED and key != ("^", 2)
            return module != written_in or may_be_asserted
        hides_a_goal = "^" in META_ARGUMENTS.get(key, "")  # `m:G` would hide a `Var^` in G
        hides_a_goal = hides_a_goal or key in _FORMAT  # its template may be a variable as yet
        return module != written_in or hides_a_goal or not self.is_settled(key)

    def meta_specification(self, module: str, key: Key, stored: Key) -> str:
        is_programs = (module, key) in self.declarations.names or stored != key
        return self.declarations.meta.get(
            stored, "" if is_programs else META_ARGUMENTS.get(key, "")
        )

    def qualified(self, module: str, term: Term) -> Term:
        if module in GLOBAL_MODULES or (type(term) is Ref and term in self.given):
            return term
        return (":", module, term)
