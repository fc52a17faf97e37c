"""Tabled Datalog, evaluated bottom up. It puts out the relation that holds a goal's answers.

Evaluation is semi-naive: each round joins only what the last one found. Where calls have bound
arguments, the magic-sets rewriting first confines the rules to what those calls can reach: each
predicate gets a second relation, of the calls that are made to it, which guards its rules.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from fraclog.prolog.batch.joins import EMPTY_ANSWER, Selectable, conjoin
from fraclog.prolog.batch.literals import INEQUALITIES, Literal, conjuncts, is_safe, literal
from fraclog.prolog.batch.relations import DerivedRelation, PackedRows, UnsuitedError
from fraclog.prolog.store import Store, StoredRule
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.terms import Key, Ref, Term
from fraclog.support.arrays import Ints
from fraclog.support.limits import Limit

TABLE_ROWS = Limit("TABLE_ROWS", 40_000_000, "the number of answers in a table")

LONGEST_BODY = 64
"""A join recurses once for each goal, and ordering the goals is quadratic."""

MOST_RULES = 200
"""Each of a predicate's rules costs a join in every round, where the resolver has an index."""

ROWS_PER_ROUND = 32
"""A round costs about as much as the resolver spends on this many answers."""

FREE_ROUNDS = 48
"""Rounds that need not pay their way, since a closure may start slowly."""

CallPattern: TypeAlias = tuple[int, ...]
"""The positions of the arguments that a call binds."""


class Subgoal(NamedTuple):
    """A goal in a Datalog rule, or the rule's head."""

    goal: Literal
    relation: Hashable = None
    """The name of the derived relation that it reads or adds to; None for facts and tests."""


class DatalogRule(NamedTuple):
    """A rule of literals, each of whose head's variables is bound by its body."""

    head: Subgoal
    body: list[Subgoal]


DatalogProgram: TypeAlias = dict[Key, list[DatalogRule]]


def program_of(
    root: Key, store: Store, declarations: Declarations, refused: set[Key]
) -> DatalogProgram | None:
    """The rules that a predicate depends on, or None unless they are Datalog over flat facts.

    Args:
        root: The predicate.
        store: Holds the clauses.
        declarations: Says which tables are moded, and so are not Datalog.
        refused: The predicates that are left to the resolver. Those that are found to lead to one
            are added, so that a long chain is followed only once.
    """
    program: DatalogProgram = {}
    pending = [root]
    caller_of: dict[Key, Key | None] = {root: None}
    while pending:
        key = pending.pop()
        rules = None if key in refused else _rules_of(key, store, declarations)
        if rules is None:
            culprit: Key | None = key
            while culprit:
                refused.add(culprit)
                culprit = caller_of[culprit]
            return None
        if rules or key == root:
            has_facts = store.predicates[key].fact_count
            program[key] = [_rule_for_facts(key), *rules] if has_facts else rules
        for called in (subgoal.goal.key for rule in rules for subgoal in rule.body):
            if called not in caller_of and called not in INEQUALITIES:
                caller_of[called] = key
                pending.append(called)
    return program


def _rules_of(key: Key, store: Store, declarations: Declarations) -> list[DatalogRule] | None:
    """A predicate's rules, or None unless they are Datalog and its facts are flat."""
    predicate = store.predicates.get(key)
    if predicate is None or not predicate.is_flat() or declarations.tabled.get(key):
        return None
    if predicate.rule_count > MOST_RULES:
        return None
    rules = []
    for stored in predicate.rules:
        if (rule := _as_datalog(stored)) is None:
            return None
        rules.append(rule)
    return rules


def _rule_for_facts(key: Key) -> DatalogRule:
    """The rule that copies a predicate's stored facts into its derived relation."""
    any_fact = Subgoal(Literal(key, tuple(Ref() for _ in range(key[1]))))
    return DatalogRule(any_fact, [any_fact])


def _as_datalog(rule: StoredRule) -> DatalogRule | None:
    head, goals = literal(rule.head), conjuncts(rule.body)
    body = [goal for goal in map(literal, goals) if goal]
    if head is None or len(body) < len(goals) or len(body) > LONGEST_BODY:
        return None
    if not is_safe(body, head.variables):
        return None
    return DatalogRule(Subgoal(head), [Subgoal(goal, goal.key) for goal in body])


def evaluate(
    program: DatalogProgram, key: Key, calls: Mapping[int, Ints], store: Store
) -> DerivedRelation:
    """A relation with every answer to some calls of one predicate.

    Args:
        program: The rules, from `program_of`.
        key: The predicate.
        calls: A column of codes for each argument that the calls bind. With none, all is wanted.
        store: Holds the facts.

    Raises:
        UnsuitedError: The resolver would be quicker.
    """
    pattern = tuple(sorted(calls))
    rules = list(_magic_rules(program, key, pattern))
    relations: dict[Hashable, DerivedRelation] = defaultdict(DerivedRelation)
    if pattern:
        columns = [calls[place] for place in pattern]
        relations["calls", key, pattern].add(len(columns[0]), columns)
    for rule in rules:
        if not any(subgoal.relation for subgoal in rule.body):
            _fire(rule, relations, store)
    readers = defaultdict[Hashable, list[tuple[DatalogRule, Subgoal]]](list)
    for rule in rules:
        for subgoal in rule.body:
            readers[subgoal.relation].append((rule, subgoal))
    rounds = rows = 0
    grown = dict.fromkeys(relations)
    while recent := [(name, new) for name in grown for new in relations[name].take_recent()]:
        rounds, rows = rounds + 1, rows + sum(new.size for _, new in recent)
        TABLE_ROWS.check(rows)
        if rounds > FREE_ROUNDS + rows // ROWS_PER_ROUND:
            raise UnsuitedError
        grown = {}
        for name, new in recent:
            for rule, subgoal in readers[name]:
                _fire(rule, relations, store, subgoal, new)
                grown[rule.head.relation] = None
    return relations[key, pattern]


def _magic_rules(program: DatalogProgram, root: Key, start: CallPattern) -> Iterator[DatalogRule]:
    """Each rule once for each pattern of call, guarded by those calls, and rules for the calls."""
    pending, needed = [(root, start)], {(root, start)}
    for key, pattern in pending:  # the list grows as new patterns are met
        for (head, _), body in program[key]:
            guarded = [_calls(head, pattern)] if pattern else []
            for goal, relation in body:
                if relation not in program:
                    guarded.append(Subgoal(goal))
                    continue
                known = {variable for earlier in guarded for variable in earlier.goal.variables}
                # A predicate that is wanted in full anyway answers its own narrower calls.
                called = () if (goal.key, ()) in needed else goal.known_places(known)
                if called:
                    yield DatalogRule(_calls(goal, called), guarded.copy())
                if (goal.key, called) not in needed:
                    needed.add((goal.key, called))
                    pending.append((goal.key, called))
                guarded.append(Subgoal(goal, (goal.key, called)))
            yield DatalogRule(Subgoal(head, (key, pattern)), guarded)


def _calls(goal: Literal, pattern: CallPattern) -> Subgoal:
    """The goal's bound arguments, as a goal on the relation of its predicate's calls."""
    arguments = tuple(goal.arguments[place] for place in pattern)
    return Subgoal(Literal(goal.key, arguments), ("calls", goal.key, pattern))


def _fire(
    rule: DatalogRule,
    relations: Mapping[Hashable, DerivedRelation],
    store: Store,
    lead: Subgoal | None = None,
    recent: PackedRows | None = None,
) -> None:
    """Derive what follows from the rule, with `lead` reading only the `recent` rows."""
    goals: list[tuple[Literal, Selectable | None]] = []
    for subgoal in _join_order(rule.body, lead):
        if subgoal is lead:
            goals.append((subgoal.goal, recent))
        elif subgoal.relation:
            goals.append((subgoal.goal, relations[subgoal.relation]))
        else:
            goals.append((subgoal.goal, store.predicates.get(subgoal.goal.key)))
    derived = relations[rule.head.relation]
    for _, found in conjoin(EMPTY_ANSWER, goals, store):
        derived.add(found.size, [found.column(term, store) for term in rule.head.goal.arguments])
        TABLE_ROWS.check(derived.size)


def _join_order(body: list[Subgoal], lead: Subgoal | None) -> Iterator[Subgoal]:
    """The lead first; then tests as soon as they can run, and goals that share a variable."""
    known: set[Term] = set()

    def priority(subgoal: Subgoal) -> int:
        own = set(subgoal.goal.variables)
        if subgoal is lead:
            return 4
        if subgoal.goal.key in INEQUALITIES:
            return 3 if own <= known else -1
        if own <= known:
            return 2  # it can only remove rows
        return 1 if own & known else 0  # with nothing shared it is a cross product

    waiting = dict(enumerate(body))
    while waiting:
        best = max(waiting, key=lambda place: priority(waiting[place]))
        subgoal = waiting.pop(best)
        known.update(subgoal.goal.variables)
        yield subgoal
