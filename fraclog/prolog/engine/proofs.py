"""Proof trees, from a machine that interprets every clause and logs each step on its trail."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from fraclog.prolog.engine.clauses import StoredClause, clauses_of
from fraclog.prolog.engine.control import solve
from fraclog.prolog.engine.linking import Procedure
from fraclog.prolog.engine.machine import SOLVED, Frame, PrologMachine
from fraclog.prolog.engine.state import EngineState
from fraclog.prolog.engine.tabling.evaluation import Tabled
from fraclog.prolog.engine.tabling.tables import Table
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, deref, key_of, make_term
from fraclog.prolog.terms.order import FlatKey, variant_key
from fraclog.prolog.terms.unify import unify_all
from fraclog.prolog.terms.walks import copy, resolve

ProofKind: TypeAlias = Literal["fact", "rule", "built-in", "tabled", "negation"]

_NEGATIONS = frozenset({("\\+", 1), ("not", 1), ("tnot", 1)})


class Proof(NamedTuple):
    """Why a goal holds. Proofs of tabled goals may share their children."""

    goal: Term
    kind: ProofKind
    key: Key
    clause_id: int | None = None
    """The clause that was used, if one was."""
    children: Sequence["Proof"] = ()


class Prover(PrologMachine):
    """A machine that can say why its query holds.

    Its log has a childless proof where each goal began, and None where that goal succeeded.
    """

    def __init__(self, engine: EngineState) -> None:
        super().__init__(engine)
        self.is_proving = True
        self.log: list[Proof | None] = []
        self._derivations: dict[FlatKey, Table] = {}
        self._first_proofs: dict[FlatKey, Proof] = {}

    def proofs(self) -> list[Proof]:
        """The proofs of the goals of the query that has just been solved."""
        return self._trees(0, resolve)

    def goal(self, goal: Term, k: Frame) -> Frame:
        """The frame that calls `goal`, logs how, and goes on with `k`."""
        if self.reads is not None:  # a table is being filled, and `_derive` will prove its answers
            return super().goal(goal, k)
        return self._logged(self._as_stored(goal), k)

    def _as_stored(self, goal: Term) -> Term:
        """A goal that is imported from a module, under the name that its clauses have."""
        name, _ = self.engine.stored_key(key_of(goal))
        return goal if name == key_of(goal)[0] else make_term(name, arguments_of(goal))

    def _logged(self, goal: Term, k: Frame) -> Frame:
        key = key_of(goal)
        if key in self.engine.store.predicates and key not in self.engine.declarations.tabled:
            return self.enter(Procedure(partial(_resolve, goal), is_system=False), goal, k)
        self.note(Proof(goal, self._kind(key), key))
        return PrologMachine.goal(self, goal, (_succeed, k))

    def _kind(self, key: Key) -> ProofKind:
        if key in self.engine.declarations.tabled:
            return "tabled"
        return "negation" if key in _NEGATIONS else "built-in"

    def note(self, event: Proof | None) -> None:
        """Log an event until backtracking takes it back."""
        self.log.append(event)
        self.on_backtrack(self.log.pop, redo=lambda: self.note(event))

    def _trees(self, start: int, fix: Callable[[Term], Term]) -> list[Proof]:
        """The proofs in the log from `start` on, with their goals passed through `fix`."""
        events = self.log[start:]
        # One walk over all the goals, since a recursion's goals share most of their cells.
        goals = iter(fix(("goals", *(event.goal for event in events if event)))[1:])
        opened: list[Proof] = []
        levels: list[list[Proof]] = [[]]  # the finished children of each open goal
        for event in events:
            if event:
                opened.append(event._replace(goal=next(goals)))
                levels.append([])
                continue
            proof, children = opened.pop(), levels.pop()
            if proof.kind == "built-in":
                children = _of_the_program(children)
            if proof.kind == "tabled":
                levels[-1].append(self._derive(proof))
            else:
                levels[-1].append(proof._replace(children=children))
        return levels[0]

    def _derive(self, proof: Proof) -> Proof:
        """A table keeps no proofs, so its answer is proved again by a machine that does."""
        if not _is_derivable(self.engine, proof.key):
            return proof
        deriver = _Deriver(self)
        if not deriver.run(deriver.goal(copy(proof.goal), SOLVED)):
            return proof
        return deriver.proofs()[0]._replace(goal=proof.goal)


class _Deriver(Prover):
    """Tables each answer with its first proof, which can rest only on earlier answers."""

    def __init__(self, prover: Prover) -> None:
        super().__init__(prover.engine)
        self._derivations, self._first_proofs = prover._derivations, prover._first_proofs

    def goal(self, goal: Term, k: Frame) -> Frame:
        goal = self._as_stored(goal)
        key = key_of(goal)
        if not _is_derivable(self.engine, key):
            return self._logged(goal, k)

        def clauses(m: PrologMachine, frame: Frame) -> Frame:
            _, filing, *arguments, proof = frame
            return (partial(_resolve, make_term(key[0], arguments)), (_conclude, filing, proof))

        # The proof travels as one more argument, of which a moded table keeps the first.
        _, arity = key
        tabled = Tabled(key, clauses, ["_"] * arity + ["first"], self._derivations)
        proof = Ref()
        return (tabled.enter, (_adopt, k, goal, proof), *arguments_of(goal), proof)

    def conclusion(self) -> Proof:
        """The proof of the goal that has just succeeded."""
        start, unmatched = len(self.log) - 1, 1
        while unmatched:
            start -= 1
            unmatched += 1 if self.log[start] is None else -1
        (proof,) = self._trees(start, copy)
        if proof.kind == "rule":
            proof = proof._replace(kind="tabled")
        # One answer may stand in several tables. Its first proof is the one with no detour.
        return self._first_proofs.setdefault(variant_key(proof.goal), proof)

    def _derive(self, proof: Proof) -> Proof:
        return proof


def _is_derivable(engine: EngineState, key: Key) -> bool:
    return key in engine.store.predicates and engine.declarations.tabled.get(key, ()) is None


def _of_the_program(proofs: list[Proof]) -> list[Proof]:
    """What a built-in such as maplist/2 called of the program, without its own workings."""
    return [
        inner
        for proof in proofs
        for inner in (proof.children if proof.kind in ("built-in", "negation") else [proof])
    ]


def _resolve(goal: Term, m: Prover, frame: Frame) -> Frame | None:
    """Try each clause for a goal, as the interpreter does, and log which one it is."""
    k = frame[1]
    m.counted += 1
    m.called = key_of(goal)
    predicate = m.engine.store.predicates[m.called]
    m.note_read(m.called)
    clauses, cut = clauses_of(predicate, arguments_of(goal)), len(m.choices)
    return m.branch(k, ((_use, k, goal, clause, cut) for clause in clauses))


def _use(m: Prover, frame: Frame) -> Frame | None:
    clause: StoredClause
    _, k, goal, clause, cut = frame
    if not unify_all(clause.arguments, arguments_of(goal), m.record):
        return None
    m.note(Proof(goal, "fact" if clause.is_fact else "rule", key_of(goal), clause.clause_id))
    return (solve, (_succeed, k), clause.body, cut)


def _succeed(m: Prover, frame: Frame) -> Frame:
    m.note(None)
    return frame[1]  # type: ignore[no-any-return]


def _conclude(m: _Deriver, frame: Frame) -> Frame | None:
    """Bind the proof that an answer is to be filed with."""
    _, k, proof = frame
    return k if m.unify(proof, m.conclusion()) else None


def _adopt(m: Prover, frame: Frame) -> Frame:
    """Log the proof that came with a table's answer."""
    _, k, goal, proof = frame
    m.note(deref(proof)._replace(goal=goal))
    return (_succeed, k)
