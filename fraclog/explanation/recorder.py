"""A prover that also records how each fact was asked for, and which calls failed.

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

MOST_FACT_CALLS = 3
"""How many of a proof's facts are remembered as they were asked for."""

FULL_DEPTH = 4
"""Deeper than this, only the failures at the very bottom are remembered."""

MOST_CAUSES = 3
"""How many failed subgoals a failed call keeps."""

MOST_FAILED_CALLS = 6
"""A failed call takes no more causes once those that it has amount to this many calls."""

LARGE_GOAL = 200
"""The number of subterms from which a goal is too large to copy at every call."""


class FrozenGoal(NamedTuple):
    """A copy of a goal as it stood at one moment, with the query's names for its variables."""

    term: Term
    names: dict[Ref, str]
    operators: Operators

    def text(self, priority: int = 1200) -> str:
        """The goal as Prolog text, in brackets if its operator is above `priority`."""
        term, names, operators = self
        return write_term(
            term, operators, priority=priority, max_depth=12, names=names, spacing=True
        )


class FailedCall(NamedTuple):
    """A call that had no solution."""

    goal: FrozenGoal
    unabridged: bool
    """Whether the goal was copied whole, so that its facts or its table can be asked why."""
    key: Key
    depth: int
    earlier_goals: list[FrozenGoal]
    """The program's goals that had just succeeded in the same clause."""
    fact_calls: list[FrozenGoal]
    """Those of them that facts answered, as they were called."""
    causes: list["FailedCall"]
    omitted: int
    """How many more causes there were."""
    size: int
    """The number of failed calls kept here: this one, its causes, theirs, and so on."""
    refuted_by: FrozenGoal | None
    """For a negation, the instance of its goal that held."""


@dataclass(slots=True, eq=False)
class Call:
    """A call in progress. If it ends without ever succeeding, it becomes a `FailedCall`."""

    goal: Term
    depth: int
    previous: "Call | None" = None
    """The call that succeeded last in the same clause."""
    as_called: FrozenGoal | None = None
    """The goal before it was solved, kept only if a fact might answer it."""
    by_fact: bool = False
    succeeded: bool = False
    causes: list[FailedCall] = field(default_factory=list)
    omitted: int = 0
    refuted_by: FrozenGoal | None = None

    @property
    def size(self) -> int:
        """The number of failed calls kept beneath this one."""
        return sum(cause.size for cause in self.causes)


class CallRecorder(Prover):
    """Keeps the tree of calls in step with the search, by undoing its moves on backtracking.

    Args:
        engine: The program.
        variables: The query's variables by name, for writing goals as the user would.
        depth: The depth to give the query's own goals.
    """

    def __init__(self, engine: Engine, variables: Mapping[str, Term], depth: int = 0) -> None:
        super().__init__(engine)
        self._variables = variables
        self.query = Call("true", depth - 1)
        """The caller of the query's own goals."""
        self.first_fact_call: list[FrozenGoal] = []
        """The first goal that a fact answered, whatever became of that answer."""
        self._fact_calls: list[Call] = []
        self._negations: list[Call] = []
        self._parent: Call = self.query
        self._previous: Call | None = None

    def freeze(self, term: Term) -> FrozenGoal:
        """A copy of `term` that later bindings and backtracking leave alone."""
        renaming = Renaming()
        copied = substitute(term, renaming.__getitem__)
        names = dict.fromkeys(renaming.values(), "_")
        # In reverse, so that variables bound to each other take the first of their names.
        for name, variable in reversed(list(self._variables.items())):
            value = deref(variable)
            if type(value) is Ref and value in renaming:
                names[renaming[value]] = name
        return FrozenGoal(copied, names, self.engine.declarations.operators)

    def text(self, term: Term, priority: int = 1200) -> str:
        """`term` as it stands, abridged, and in brackets if its operator is above `priority`."""
        return self.freeze(abridged(term)).text(priority)

    def fact_calls(self) -> list[FrozenGoal]:
        """The first few goals that facts answered on the way to the present solution."""
        return [call.as_called or self.freeze(call.goal) for call in self._fact_calls]

    def negation(self, goal: Term) -> Call | None:
        """The call by which the negation `goal` held, on the way to the present solution."""
        return next((call for call in self._negations if identical(call.goal, goal)), None)

    def goal(self, goal: Term, k: Frame) -> Frame:
        """Start a call of `goal`, which goes on to the continuation `k` if it succeeds."""
        if self.reads is not None:  # a table is being filled, in an order of its own
            return super().goal(goal, k)
        parent = self._parent
        call = Call(goal, parent.depth + 1, self._previous)
        has_room = len(self._fact_calls) < MOST_FACT_CALLS
        if has_room and self._has_facts(key_of(goal)) and _is_small(goal):
            call.as_called = self.freeze(goal)
        # Backtracking reaches this entry with the goal's variables just as they are now.
        self.on_backtrack(partial(self._leave, call, parent))
        self._move(call, None)
        return super().goal(goal, (_succeed, k, call, parent))

    def note(self, event: Proof | None) -> None:
        """Log `event` as the prover does, and mark the present call if a fact answers it."""
        super().note(event)
        if event is None:
            return
        self._parent.by_fact = event.kind == "fact"
        if self._parent.by_fact and len(self._fact_calls) < MOST_FACT_CALLS:
            self._fact_calls.append(self._parent)
            self.on_backtrack(self._fact_calls.pop)
            self.first_fact_call = self.first_fact_call or self.fact_calls()

    def succeed(self, call: Call, parent: Call) -> None:
        """Record that `call` has a solution, and return to its `parent`."""
        call.succeeded = True
        if key_of(call.goal) in NEGATIONS:
            self._negations.append(call)
            self.on_backtrack(self._negations.pop)
        if key_of(parent.goal) in NEGATIONS:
            # The last goal to succeed inside a negation leaves the instance that refutes it.
            negated = arguments_of(parent.goal)[0]
            parent.refuted_by = self.freeze(abridged(negated))
        self.on_backtrack(partial(self._move, self._parent, self._previous))
        self._move(parent, call)

    def _move(self, parent: Call, previous: Call | None) -> None:
        self._parent, self._previous = parent, previous

    def _leave(self, call: Call, parent: Call) -> None:
        """Backtrack out of a call. If it never succeeded, it is a cause of its parent's failure."""
        self._move(parent, call.previous)
        if call.succeeded:
            return
        if call.refuted_by:  # what failed inside a refuted negation is beside the point
            call.causes, call.omitted = [], 0
        if len(parent.causes) >= MOST_CAUSES or parent.size >= MOST_FAILED_CALLS:
            parent.omitted += 1
        elif call.depth >= FULL_DEPTH and call.causes:
            bottom = max(cause.depth for cause in call.causes)
            deepest = [cause for cause in call.causes if cause.depth == bottom]
            parent.causes += deepest[:MOST_CAUSES]
        else:
            parent.causes.append(self._failed(call))

    def _failed(self, call: Call) -> FailedCall:
        key, earlier = key_of(call.goal), self._earlier(call)
        missed_a_fact = self._has_facts(key) and not call.causes
        tabled = key in self.engine.declarations.tabled
        unabridged = (missed_a_fact or tabled) and is_acyclic(call.goal)
        return FailedCall(
            goal=self.freeze(call.goal if unabridged else abridged(call.goal)),
            unabridged=unabridged,
            key=key,
            depth=call.depth,
            earlier_goals=[self.freeze(abridged(done.goal)) for done in earlier],
            fact_calls=[done.as_called for done in earlier if done.by_fact and done.as_called],
            causes=call.causes,
            omitted=call.omitted,
            size=call.size + 1,
            refuted_by=call.refuted_by,
        )

    def _earlier(self, call: Call) -> list[Call]:
        """The last few calls of the user's predicates that come before `call` in its clause."""
        earlier: list[Call] = []
        previous = call.previous
        while previous and len(earlier) < MOST_FACT_CALLS:
            if self.engine.is_user_defined(key_of(previous.goal)):
                earlier.insert(0, previous)
            previous = previous.previous
        return earlier

    def _has_facts(self, key: Key) -> bool:
        predicate = self.engine.store.predicates.get(key)
        return predicate is not None and predicate.fact_count > 0


def _succeed(recorder: CallRecorder, frame: Frame) -> Frame:
    _, continuation, call, parent = frame
    recorder.succeed(call, parent)
    return continuation  # type: ignore[no-any-return]


def _is_small(term: Term) -> bool:
    """Copying each call's goal would make a recursion down a long list quadratic."""
    return sum(1 for _ in islice(subterms(term), LARGE_GOAL)) < LARGE_GOAL
