"""Tabled Datalog, evaluated bottom up.

Evaluation is semi-naive: each round joins only what the last one found. Where calls have bound
arguments, the magic-sets rewriting first confines the rules to what those calls can reach.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fraclog.prolog.batch.joins import BATCH, UNIT, Selectable, conjoin
from fraclog.prolog.batch.literals import DIFFER, Literal, conjuncts, is_safe, literal
from fraclog.prolog.store import Store
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.terms import Key, Ref, Term
from fraclog.support.arrays import Ints, join_rows, run_starts
from fraclog.support.limits import Limit

TABLE_ROWS = Limit("TABLE_ROWS", 40_000_000, "the number of answers in a table")

LONGEST_BODY = 64
ROWS_PER_ROUND = 32
"""A round costs about as much as the resolver spends on this many answers."""

Pattern = tuple[int, ...]
"""The arguments that a call binds."""


class UnsuitedError(Exception):
    """The resolver will do this better: the rounds find too little, or the rows are too wide."""


class Atom(NamedTuple):
    goal: Literal
    table: Hashable = None
    """The derived relation that the goal reads; None for facts and tests."""


class Rule(NamedTuple):
    head: Atom
    body: list[Atom]


Program = dict[Key, list[Rule]]


def program_of(root: Key, store: Store, declarations: Declarations) -> Program | None:
    """The rules that `root` depends on, if they are Datalog over flat facts."""
    program: Program = {}
    pending, seen = [root], {root}
    while pending:
        predicate = store.predicates.get(key := pending.pop())
        if predicate is None or not predicate.is_flat() or declarations.tabled.get(key):
            return None
        if not predicate.rules and key != root:
            continue
        stored = Literal(key, tuple(Ref() for _ in range(key[1])))
        program[key] = [Rule(Atom(stored), [Atom(stored)])] if predicate.fact_count else []
        for rule in predicate.rules:
            head, goals = literal(rule.head), conjuncts(rule.body)
            body = [goal for goal in map(literal, goals) if goal]
            if not (head and len(goals) == len(body) <= LONGEST_BODY):
                return None
            if not is_safe(body, head.variables):
                return None
            program[key].append(Rule(Atom(head), [Atom(goal, goal.key) for goal in body]))
            called = {goal.key for goal in body} - DIFFER - seen
            pending, seen = [*pending, *called], seen | called
    return program


def evaluate(program: Program, key: Key, calls: Mapping[int, Ints], store: Store) -> "Table":
    """A table with every answer to the calls, which all bind the same arguments."""
    pattern = tuple(sorted(calls))
    rules = list(_magic_rules(program, key, pattern))
    tables: dict[Hashable, Table] = defaultdict(Table)
    if pattern:
        tables["calls", key, pattern].add(len(calls[pattern[0]]), [calls[p] for p in pattern])
    for rule in rules:
        if not any(atom.table for atom in rule.body):
            _fire(rule, tables, store)
    rounds, joins = 0, [(r, atom) for r in rules for atom in r.body if atom.table]
    while sum(table.advance() for table in tables.values()):
        for rule, atom in joins:
            for recent in tables[atom.table].recent:
                _fire(rule, tables, store, atom, recent)
        rounds, rows = rounds + 1, sum(table.size for table in tables.values())
        TABLE_ROWS.check(rows)
        if rounds > 48 + rows // ROWS_PER_ROUND:
            raise UnsuitedError
    return tables[key, pattern]


def _magic_rules(program: Program, root: Key, pattern: Pattern) -> Iterator[Rule]:
    """Each rule once for each pattern of call, guarded by those calls, and rules for the calls."""
    needed = [(root, pattern)]
    for key, pattern in needed:
        for (head, _), body in program[key]:
            guarded = [_calls(head, pattern)] if pattern else []
            for goal, table in body:
                if table not in program:
                    guarded.append(Atom(goal))
                    continue
                known = {variable for atom in guarded for variable in atom.goal.variables}
                # A predicate that is wanted in full anyway answers its own narrower calls.
                called = () if (goal.key, ()) in needed else goal.known_places(known)
                if called:
                    yield Rule(_calls(goal, called), guarded.copy())
                if (goal.key, called) not in needed:
                    needed.append((goal.key, called))
                guarded.append(Atom(goal, (goal.key, called)))
            yield Rule(Atom(head, (key, pattern)), guarded)


def _calls(goal: Literal, pattern: Pattern) -> Atom:
    arguments = tuple(goal.arguments[place] for place in pattern)
    return Atom(Literal(goal.key, arguments), ("calls", goal.key, pattern))


def _fire(
    rule: Rule,
    tables: Mapping[Hashable, "Table"],
    store: Store,
    lead: Atom | None = None,
    recent: "Rows | None" = None,
) -> None:
    """Derive what follows from the rule, with `lead` reading only the `recent` rows."""
    goals: list[tuple[Literal, Selectable | None]] = []
    for atom in _join_order(rule.body, lead):
        if atom.table:
            goals.append((atom.goal, recent if atom is lead else tables[atom.table]))
        else:
            goals.append((atom.goal, store.predicates.get(atom.goal.key)))
    head, table = rule.head.goal.arguments, tables[rule.head.table]
    for _, found in conjoin(UNIT, goals, store):
        table.add(found.size, [found.column(term, store) for term in head])
        TABLE_ROWS.check(table.size)


def _join_order(body: list[Atom], lead: Atom | None) -> Iterator[Atom]:
    """The lead first; then tests as soon as they can run, and goals that share a variable."""
    known: set[Term] = set()

    def promise(atom: Atom) -> int:
        free = set(atom.goal.variables) - known
        if atom.goal.key in DIFFER:
            return -1 if free else 3
        return 4 if atom is lead else 2 if not free else len(free) < len(set(atom.goal.variables))

    waiting = dict(enumerate(body))
    while waiting:
        atom = waiting.pop(max(waiting, key=lambda place: promise(waiting[place])))
        known.update(atom.goal.variables)
        yield atom


class Rows:
    """Rows of codes, each packed into one integer."""

    def __init__(self, arity: int = 0, runs: Sequence[Ints] = ()) -> None:
        self.arity, self.runs = arity, list(runs)

    @property
    def size(self) -> int:
        return sum(map(len, self.runs))

    @property
    def bits(self) -> int:
        return 62 // max(self.arity, 1)

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        keys = np.concatenate([np.zeros(0, np.int64), *self.runs])
        if not len(keys):
            return [keys] * (len(wanted) + 1)
        shifts, mask = [self.bits * k for k in reversed(range(self.arity))], (1 << self.bits) - 1
        mine = [keys >> shifts[place] & mask for place in bound]
        goal, row = join_rows(count, list(bound.values()), len(keys), mine)
        keys = keys[row]
        return [goal, *(keys >> shifts[place] & mask for place in wanted)]


class Table(Rows):
    """A growing set of rows, in sorted runs of falling length so that adding stays cheap."""

    def __init__(self) -> None:
        super().__init__()
        self.recent: list[Rows] = []
        """What the last round added, in pieces that bound the memory of a join."""
        self._fresh: list[Ints] = []

    def add(self, count: int, columns: Sequence[Ints]) -> None:
        self.arity = len(columns)
        keys = np.zeros(count, dtype=np.int64)
        for column in columns:
            if column.max(initial=0) >> self.bits:
                raise UnsuitedError
            keys = keys << self.bits | column
        keys.sort()
        keys = keys[run_starts(keys) & (keys >= 0)]  # a constant that no clause has is negative
        for run in self.runs:
            keys = keys[run[np.searchsorted(run, keys).clip(max=len(run) - 1)] != keys]
        if len(keys):
            self._fresh.append(keys)
            while self.runs and len(self.runs[-1]) <= 2 * len(keys):
                keys = np.sort(np.concatenate([self.runs.pop(), keys]))
            self.runs.append(keys)

    def advance(self) -> bool:
        """Begin a new round. False if the last one added nothing."""
        fresh, self._fresh = np.concatenate([np.zeros(0, np.int64), *self._fresh]), []
        starts = range(0, len(fresh), 2 * BATCH)
        self.recent = [Rows(self.arity, [fresh[start : start + 2 * BATCH]]) for start in starts]
        return bool(self.recent)
