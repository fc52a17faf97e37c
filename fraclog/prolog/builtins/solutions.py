"""Collecting the solutions of a goal (ISO/IEC 13211-1, 8.10)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from fraclog.prolog.builtins.arguments import natural
from fraclog.prolog.engine.bags import Bag, collect
from fraclog.prolog.engine.constraints import copy_constrained, post_all
from fraclog.prolog.engine.control import act, call, otherwise
from fraclog.prolog.engine.machine import Frame, PrologMachine, leave, match
from fraclog.prolog.engine.registry import control
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.terms import NIL, Term, deref, make_list
from fraclog.prolog.terms.order import FlatKey, sort_key, variant_key
from fraclog.prolog.terms.sorting import ordered_set
from fraclog.prolog.terms.unify import unify
from fraclog.prolog.terms.walks import is_compound, variables
from fraclog.support.budget import check_budget, paced

_Arrange: TypeAlias = Callable[[list[Term]], list[Term]]


@control("findall/3 findall/4")
def _findall(
    m: PrologMachine, k: Frame, template: Term, goal: Term, bag: Term, tail: Term = NIL
) -> Frame:
    """findall(?Template, :Goal, -List[, ?Tail]): List has Template for each solution of Goal."""

    def report(copies: list[Term], k: Frame) -> Frame | None:
        return k if m.unify(bag, make_list(copies, tail)) else None

    return collect(m, k, template, goal, report)


@dataclass(slots=True)
class _Chunks:
    """A call of findnsols/4, and the solutions that it has not yet given."""

    size: int
    template: Term
    result: Term
    height: int
    """Where its choice point is."""
    bag: Bag = field(default_factory=Bag)
    found: int = 0

    def give(self, m: PrologMachine) -> bool:
        """Unify the result with the solutions in hand, and start on the next chunk."""
        full, self.bag = self.bag, Bag()
        return m.unify(self.result, make_list(full.close(m)))


@control("findnsols/4")
def _findnsols(
    m: PrologMachine, k: Frame, count: Term, template: Term, goal: Term, result: Term
) -> Frame | None:
    """findnsols(+Count, ?Template, :Goal, -List): List has Goal's next Count solutions, in turn."""
    if natural(count) == 0:
        return k if m.unify(result, NIL) else None
    # A chunk is given while the goal's bindings stand, and the caller must not see them.
    difs: list[Term] = []
    _, template, goal = copy_constrained(m, ("-", template, goal), difs)
    post_all(m, difs)
    chunks = _Chunks(count, template, result, len(m.choices))
    m.push((otherwise, (_last_chunk, k, chunks)))
    return (call, (_add_to_chunk, k, chunks), goal)


def _add_to_chunk(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, chunks = frame
    if not chunks.found:
        # What follows a chunk runs above this choice point, and tabling must not take that for
        # the inside of a negation.
        mark, (_, last_chunk) = m.choices[chunks.height]
        m.choices[chunks.height] = (mark, last_chunk)
    chunks.bag.keep(m, chunks.template)
    chunks.found += 1
    is_full = chunks.found % chunks.size == 0
    return (leave, k, chunks.height) if is_full and chunks.give(m) else None


def _last_chunk(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, chunks = frame
    is_due = chunks.found == 0 or chunks.found % chunks.size > 0
    return k if is_due and chunks.give(m) else None


@control("bagof/3")
def _bagof(m: PrologMachine, k: Frame, template: Term, goal: Term, bag: Term) -> Frame:
    """bagof(?Template, :Goal, -List): a findall for each value of Goal's other variables."""
    return _grouped(m, k, template, goal, bag, list)


@control("setof/3")
def _setof(m: PrologMachine, k: Frame, template: Term, goal: Term, bag: Term) -> Frame:
    """setof(?Template, :Goal, -Set): as bagof/3, but sorted and without duplicates."""
    return _grouped(m, k, template, goal, bag, ordered_set)


def _grouped(
    m: PrologMachine, k: Frame, template: Term, goal: Term, bag: Term, arrange: _Arrange
) -> Frame:
    """One solution for each binding of the goal's free variables, in their standard order."""
    # A variable is free unless it is in the template, or to the left of a ^.
    quantified = [template]
    module, goal = split_module("user", goal)
    while is_compound(goal, "^", 2):
        quantified.append(goal[1])
        module, goal = split_module(module, goal[2])
        check_budget()  # the term may be cyclic
    not_free = set(variables(("", *quantified)))
    witness = ("v", *(variable for variable in variables(goal) if variable not in not_free))

    def report(pairs: list[Term], k: Frame) -> Frame | None:
        rows = ((free, make_list(arrange(group))) for free, group in _groups(pairs))
        return m.branch(k, ((match, k, row, (witness, bag)) for row in rows))

    def report_one_group(values: list[Term], k: Frame) -> Frame | None:
        return k if values and m.unify(bag, make_list(arrange(values))) else None

    if module != "user":
        goal = (":", module, goal)
    if len(witness) == 1:
        return collect(m, k, template, goal, report_one_group)
    return collect(m, k, ("-", witness, template), goal, report)


def _groups(pairs: list[Term]) -> list[tuple[Term, list[Term]]]:
    """The values of Witness-Value pairs under each witness. Variants count as one witness."""
    groups: dict[FlatKey, tuple[Term, list[Term]]] = {}
    for _, witness, value in paced(pairs):
        first, values = groups.setdefault(variant_key(witness), (witness, []))
        # These are copies that nothing else can see, so the bindings need no trail.
        unify(witness, first, lambda _: None)
        values.append(deref(value))
    return sorted(groups.values(), key=lambda group: sort_key(group[0]))


@control("distinct/1 distinct/2")
def _distinct(m: PrologMachine, k: Frame, witness: Term, goal: Term = None) -> Frame:
    """distinct([?Witness, ]:Goal): the solutions of Goal, but none that repeats Witness or Goal."""
    seen: set[FlatKey] = set()
    # Only its variables differ from one solution to the next, and the rest may be large.
    unknowns = ("v", *variables(witness))

    def is_new() -> bool:
        key = variant_key(unknowns)
        if key in seen:
            return False
        seen.add(key)
        return True

    return (call, (act, k, is_new), witness if goal is None else goal)
