"""The hooks by which a program rewrites its own text: term_expansion/2 and goal_expansion/2."""

from collections.abc import Callable

from fraclog.prolog.engine.control import map_goals
from fraclog.prolog.loading.host import Host
from fraclog.prolog.terms import Key, Ref, Term, make_term
from fraclog.prolog.terms.order import variant_key
from fraclog.prolog.terms.unify import unify
from fraclog.prolog.terms.walks import is_compound, resolve

TERM_HOOK, GOAL_HOOK = "term_expansion", "goal_expansion"

_MOST_GOAL_EXPANSIONS = 100
"""A goal is expanded again and again until it stays the same, but no more often than this."""


class Expansion:
    """Applies the hooks that the program has defined so far.

    Args:
        host: The program that is being loaded.
        flush: Stores the clauses that have been read, which a hook may call.
    """

    def __init__(self, host: Host, flush: Callable[[], None]) -> None:
        self._host, self._flush = host, flush
        self._hooks: dict[str, list[str]] = {}
        """The stored names of each hook: the module's own, then that of `user`."""

    def look_for_hooks(self, module: str) -> None:
        """Find the hooks that apply in `module`, after anything that may have defined one."""
        engine = self._host.engine
        self._hooks = {}
        for hook in (TERM_HOOK, GOAL_HOOK) if self._host.runs_goals else ():
            keys = [engine.declarations.stored_key(m, (hook, 2)) for m in (module, "user")]
            names = [key[0] for key in dict.fromkeys(keys) if self._host.has_predicate(key)]
            if names:
                self._hooks[hook] = names

    def may_expand(self, key: Key) -> bool:
        """Whether a hook might rewrite some fact of this predicate."""
        names = self._hooks.get(TERM_HOOK, ())
        if not names:
            return False
        fact = make_term(key[0], [Ref() for _ in range(key[1])])
        return any(self._has_clause_for(name, fact) for name in names)

    def expand_term(self, term: Term) -> Term:
        """What term_expansion/2 makes of a term, which may be a list of terms."""
        for name in self._hooks.get(TERM_HOOK, ()):
            if type(term) is not Ref and (solution := self._apply(name, term)):
                term = solution[2]
        return term

    def expand_goals(self, clause: Term) -> Term:
        """A clause with goal_expansion/2 applied to the goals of its body."""
        if GOAL_HOOK not in self._hooks or not is_compound(clause, ":-", 2):
            return clause
        return resolve((":-", clause[1], map_goals(clause[2], self._expand_goal)))

    def _expand_goal(self, goal: Term) -> Term:
        for _ in range(_MOST_GOAL_EXPANSIONS if type(goal) is not Ref else 0):
            solutions = (self._apply(name, goal) for name in self._hooks[GOAL_HOOK])
            solution = next(filter(None, solutions), None)
            if solution is None or variant_key(solution[2]) == variant_key(goal):
                break
            # The solution is a copy, whose variables must be the clause's again.
            unify(solution[1], goal, lambda variable: None)
            goal = resolve(solution[2])
        return goal

    def _apply(self, name: str, term: Term) -> Term | None:
        if not self._has_clause_for(name, term):
            return None
        self._flush()
        return self._host.ask((name, term, Ref()))

    def _has_clause_for(self, name: str, term: Term) -> bool:
        """Most terms match no clause of a hook, and so need not wait for a flush."""
        return self._host.ask(("clause", (name, term, Ref()), Ref())) is not None
