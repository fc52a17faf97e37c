"""A table, its answers, and how a moded table combines them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fraclog.prolog.engine.arithmetic import FUNCTIONS, evaluate
from fraclog.prolog.engine.state import EngineState
from fraclog.prolog.engine.tabling.dependencies import Dependencies
from fraclog.prolog.errors import domain_error
from fraclog.prolog.terms import Ref, Term, deref
from fraclog.prolog.terms.order import FlatKey, compare, variant_key
from fraclog.prolog.terms.walks import Renaming, is_compound, substitute


def key_for(terms: Sequence[Term], numbers: dict[Ref, int] | None = None) -> FlatKey:
    """`variant_key` for `terms` and `numbers`. Atoms and integers, the commonest, are their own."""
    values = []
    for term in terms:
        while type(term) is Ref and term.value is not None:
            term = term.value
        if type(term) is not str and type(term) is not int:
            return (None, *variant_key(("", *terms), numbers))
        values.append(term)
    return tuple(values)


def is_simple(key: FlatKey) -> bool:
    """Whether a key is for atoms and integers alone, and so is those terms themselves."""
    return not key or key[0] is not None


class TableAnswer(NamedTuple):
    """The values of a subgoal's variables, and then those of its moded arguments."""

    values: tuple[Term, ...]
    is_ground: bool = True
    difs: tuple[Term, ...] = ()
    """The constraints on the variables among the values."""

    @staticmethod
    def of(values: Sequence[Term], difs: Sequence[Term]) -> "TableAnswer":
        """An answer with copies of these values and constraints."""
        renaming = Renaming()
        copies = substitute(("", *values, *difs), renaming.__getitem__)[1:]
        return TableAnswer(copies[: len(values)], not renaming, copies[len(values) :])


@dataclass(eq=False, slots=True)
class Table:
    """The answers of one subgoal."""

    key: FlatKey
    goal: Term
    modes: Sequence[Term]
    """How each moded argument is combined."""
    evaluation: object
    """Is the same for the tables that are filled within one outermost call."""
    home: dict[FlatKey, "Table"]
    """Where it is filed when it is complete."""
    dependencies: Dependencies | None = None
    """What its answers rest on, once it is complete."""
    answers: list[Any] = field(default_factory=list)
    """In the order in which they came. None stands for one that a better answer has replaced."""
    places: dict[FlatKey, int] = field(default_factory=dict)
    """Where each answer is, by the key of all but its moded values."""
    checked_at: int = -1
    """The version of the store at which it was last found to be up to date."""

    def add(self, key: FlatKey, answer: TableAnswer) -> None:
        """Put an answer last, in place of any other with the same key."""
        if key in self.places:
            self.answers[self.places[key]] = None
        self.places[key] = len(self.answers)
        self.answers.append(answer)

    def complete(self, dependencies: Dependencies) -> None:
        """File the table with its `dependencies`, and its answers in the standard order of terms.

        The order in which they were found depends on which tables were there already.
        """
        try:
            places = [self.places[key] for key in sorted(self.places)]
        except TypeError:  # Python does not compare an atom with a number or a compound term
            places = sorted(self.places.values(), key=self._order_at)
        self.answers = [self.answers[place] for place in places]
        self.places.clear()
        self.dependencies = dependencies
        self.home[self.key] = self

    def _order_at(self, place: int) -> FlatKey:
        values = self.answers[place].values
        return variant_key(("", *values[: len(values) - len(self.modes)]))

    def is_current(self, engine: EngineState) -> bool:
        """Whether it is complete, and nothing that it rests on has changed in `engine`."""
        version = engine.store.version
        if self.checked_at != version:
            if not (self.dependencies and self.dependencies.are_current()):
                return False
            self.checked_at = version
        return True


AGGREGATES: dict[str, Callable[[Term, Term], Term]] = {
    "first": lambda old, new: old,
    "last": lambda old, new: new,
    "min": lambda old, new: new if compare(new, old) < 0 else old,
    "max": lambda old, new: new if compare(new, old) > 0 else old,
    "sum": lambda old, new: FUNCTIONS["+", 2](evaluate(old), evaluate(new)),
}
"""The modes that need no Prolog: each gives what to keep of an old value and a new one."""


def aggregation(mode: Term, old: Term, new: Term, best: Ref) -> Term:
    """The goal that binds `best` to what a moded argument keeps of its `old` and `new` values."""
    if is_compound(mode, "lattice", 1):
        return ("call", _named(mode[1]), old, new, best)
    if is_compound(mode, "po", 1):
        keep = ("->", ("call", _named(mode[1]), old, new), ("=", best, old))
        return (";", keep, ("=", best, new))
    if mode not in AGGREGATES:
        raise domain_error("tabled_mode", mode)
    return ("=", best, AGGREGATES[mode](old, new))


def _named(predicate: Term) -> Term:
    return deref(predicate[1]) if is_compound(predicate, "/", 2) else predicate
