"""A prover that also remembers how each fact was asked for, and which calls failed.

It watches the one run that answers the query, so a goal's side effects happen once.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple

from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.engine.machine import Frame
from fraclog.prolog.engine.proofs import Proof, Prover
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, deref, key_of
from fraclog.prolog.terms.unify import identical
from fraclog.prolog.terms.walks import Renaming, abridged, is_acyclic, substitute, subterms

NEGATIONS = {("\\+", 1), ("not", 1)}

LOOKUPS = 3
"""How many of a proof's facts are remembered as they were asked for."""

DEEPEST = 4
"""Below this depth, only the failures at the very bottom are remembered."""

CAUSES, SIZE = 3, 6
"""A failure keeps this many causes, and takes no more once they have this many calls in all."""


class Goal(NamedTuple):
    """A copy of a goal as it stood at one moment, with the query's names for its variables."""

    term: Term
    names: dict[Ref, str]
    operators: Operators

    def text(self, priority: int = 1200) -> str:
        term, names, operators = self
        return write_term(
            term, operators, priority=priority, max_depth=12, names=names, spacing=True
        )


class Failure(NamedTuple):
    """A call that had no solution."""

    goal: Goal
    whole: bool
    """Whether the goal is unabridged, so that its facts or its table can be asked why."""
    key: Key
    depth: int
    after: list[Goal]
    """The program's goals that had just succeeded in the same clause."""
    asked: list[Goal]
    """Those of them that facts answered, as they were asked."""
    causes: list["Failure"]
    untold: int
    """How many more causes there were."""
    size: int
    refuted_by: Goal | None
    """For a negation, the instance of its goal that held."""


@dataclass(slots=True, eq=False)
class Call:
    goal: Term
    depth: int
    before: "Call | None" = None
    """The call that succeeded last in the same clause."""
    asked: Goal | None = None
    by_fact: bool = False
    succeeded: bool = False
    causes: list[Failure] = field(default_factory=list)
    untold: int = 0
    refuted_by: Goal | None = None

    @property
    def size(self) -> int:
        return sum(cause.size for cause in self.causes)


class Tracer(Prover):
    def __init__(self, engine: Engine, variables: Mapping[str, Term], depth: int = 0) -> None:
        super().__init__(engine)
        self._variables = variables
        self.query = Call("true", depth - 1)
        self.first_use: list[Goal] = []
        """The first goal that a fact answered, whatever became of that answer."""
        self._uses: list[Call] = []
        self._negations: list[Call] = []
        self._parent: Call = self.query
        self._before: Call | None = None

    def freeze(self, term: Term) -> Goal:
        renaming = Renaming()
        copied = substitute(term, renaming.__getitem__)
        names = dict.fromkeys(renaming.values(), "_")
        for name, value in reversed(list(self._variables.items())):
            if type(value := deref(value)) is Ref and value in renaming:
                names[renaming[value]] = name
        return Goal(copied, names, self.engine.declarations.operators)

    def text(self, term: Term, priority: int = 1200) -> str:
        return self.freeze(abridged(term)).text(priority)

    def asked(self) -> list[Goal]:
        """The first few goals that facts answered on the way to the present solution."""
        return [call.asked or self.freeze(call.goal) for call in self._uses]

    def negation(self, goal: Term) -> Call | None:
        """The call by which this negation held, on the way to the present solution."""
        return next((call for call in self._negations if identical(call.goal, goal)), None)

    def goal(self, goal: Term, k: Frame) -> Frame:
        if self.reads is not None:  # a table is being filled, in an order of its own
            return super().goal(goal, k)
        parent = self._parent
        call = Call(goal, parent.depth + 1, self._before)
        if len(self._uses) < LOOKUPS and self._has_facts(key_of(goal)) and _is_small(goal):
            call.asked = self.freeze(goal)
        # Backtracking reaches this entry with the goal's variables just as they are now.
        self.on_backtrack(partial(self._leave, call, parent))
        self._move(call, None)
        return super().goal(goal, (_succeed, k, call, parent))

    def note(self, event: Proof | None) -> None:
        super().note(event)
        if event is not None:
            self._parent.by_fact = event.kind == "fact"
            if event.kind == "fact" and len(self._uses) < LOOKUPS:
                self._uses.append(self._parent)
                self.on_backtrack(self._uses.pop)
                self.first_use = self.first_use or self.asked()

    def succeed(self, call: Call, parent: Call) -> None:
        call.succeeded = True
        if key_of(call.goal) in NEGATIONS:
            self._negations.append(call)
            self.on_backtrack(self._negations.pop)
        if (
            key_of(parent.goal) in NEGATIONS
        ):  # the last goal to succeed in it is the one that counts
            parent.refuted_by = self.freeze(abridged(arguments_of(parent.goal)[0]))
        self.on_backtrack(partial(self._move, self._parent, self._before))
        self._move(parent, call)

    def _move(self, parent: Call, before: Call | None) -> None:
        self._parent, self._before = parent, before

    def _leave(self, call: Call, parent: Call) -> None:
        self._move(parent, call.before)
        if call.succeeded:
            return
        if call.refuted_by:
            call.causes, call.untold = [], 0
        if len(parent.causes) >= CAUSES or parent.size >= SIZE:
            parent.untold += 1
        elif call.depth >= DEEPEST and call.causes:
            bottom = max(cause.depth for cause in call.causes)
            parent.causes += [cause for cause in call.causes if cause.depth == bottom][:CAUSES]
        else:
            parent.causes.append(self._failure(call))

    def _failure(self, call: Call) -> Failure:
        key, earlier = key_of(call.goal), self._earlier(call)
        # Every level of a recursion misses its base case, which says nothing.
        missed = self._has_facts(key) and not (call.causes and call.depth)
        whole = (missed or key in self.engine.declarations.tabled) and is_acyclic(call.goal)
        return Failure(
            self.freeze(call.goal if whole else abridged(call.goal)),
            whole,
            key,
            call.depth,
            [self.freeze(abridged(done.goal)) for done in earlier],
            [done.asked for done in earlier if done.by_fact and done.asked],
            call.causes,
            call.untold,
            call.size + 1,
            call.refuted_by,
        )

    def _earlier(self, call: Call) -> list[Call]:
        earlier, before = list[Call](), call.before
        while before and len(earlier) < LOOKUPS:
            if self.engine.is_users(key_of(before.goal)):
                earlier.insert(0, before)
            before = before.before
        return earlier

    def _has_facts(self, key: Key) -> bool:
        predicate = self.engine.store.predicates.get(key)
        return predicate is not None and predicate.fact_count > 0


def _succeed(m: Tracer, frame: Frame) -> Frame:
    _, k, call, parent = frame
    m.succeed(call, parent)
    return k  # type: ignore[no-any-return]


def _is_small(term: Term) -> bool:
    """Copying each call's goal would make a recursion down a long list quadratic."""
    return sum(1 for _ in islice(subterms(term), 200)) < 200
