"""The clause store whose only memory is a model: weights and discs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from threading import RLock
from typing import NamedTuple, TypeVar

import numpy as np

from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import EMPTY_MODEL, Model
from fraclog.iraam.pack.free_space import NoRoomError
from fraclog.iraam.pack.packer import Packer
from fraclog.iraam.store.predicate import FractalPredicate
from fraclog.iraam.store.snapshot import clause_count, snapshot
from fraclog.iraam.symbols import RULE, identities
from fraclog.iraam.trees import flatten_clause, is_rule, predicate_of, unflatten
from fraclog.iraam.witnesses.held import held_trees, read_clauses
from fraclog.iraam.witnesses.registration import Registered, register_model
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.store import Clauses, StoredRule
from fraclog.prolog.terms import Key, Term, key_of
from fraclog.support.arrays import Ints, groups
from fraclog.support.collector import collector_paused
from fraclog.support.errors import ModelError

T = TypeVar("T")


class LoadedClauses(NamedTuple):
    """Clauses that were loaded together."""

    predicates: frozenset[Key]
    clause_ids: range


NOTHING_LOADED = LoadedClauses(frozenset(), range(0))


class FractalStore:
    """Implements `fraclog.prolog.store.Store` on any valid model.

    A clause's id is the number of its tree in the witness table, negated if it was added first.

    >>> store = FractalStore()
    >>> store.add(("male", "albert"))
    >>> len(store.model().radii)
    2
    """

    def __init__(self, model: Model = EMPTY_MODEL) -> None:
        self.predicates: dict[Key, FractalPredicate] = {}
        self.edited: set[Key] = set()
        """The predicates that have had a clause added or erased singly."""
        self._witnesses, self._lock = WitnessTable(), RLock()
        self._packer = Packer(self._witnesses, model)
        self._erased, self.version = False, 0
        for name, arity in model.predicates:  # a head under which nothing is held is still known
            self._predicate((name, arity))
        self.initial = self._commit(register_model(self._witnesses, model))
        """The clauses that `model` held."""
        self._model: Model | None = model
        """The model as it stands, or None if it has changed since it was last put together."""

    def load(self, clauses: Clauses, replacing: LoadedClauses = NOTHING_LOADED) -> LoadedClauses:
        """Add clauses in bulk, all or none, and remove what is left of an earlier batch."""
        with self.transaction(), collector_paused():
            registered = self._with_room(lambda: self._packer.pack(clauses))
            self._changed(erased=bool(replacing.predicates))
            old = replacing.clause_ids
            for key in self.predicates.keys() & replacing.predicates:
                self.predicates[key].keep(lambda mine: (mine < old.start) | (mine >= old.stop))
            return self._commit(registered)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo the loads made inside it if anything is raised, Ctrl-C included.

        Only predicates need restoring: a tree that none of them lists is never read or saved.
        """
        with self._lock:
            states = {key: predicate.state() for key, predicate in self.predicates.items()}
            try:
                yield
            except BaseException:
                self._changed(erased=True)
                for key in self.predicates.keys() - states.keys():
                    del self.predicates[key]
                for key, state in states.items():
                    self.predicates[key].restore(state)
                raise

    def add(self, clause: Term, *, first: bool = False) -> None:
        spelling, key = flatten_clause(clause), predicate_of(clause)
        with self._lock:
            tree = self._with_room(lambda: self._packer.add(spelling))
            self._changed()
            clause_id, predicate = -tree if first else tree, self._predicate(key)
            self.edited.add(key)
            if is_rule(clause):
                predicate.add_rules([StoredRule(clause_id, *unflatten(self._witnesses.read(tree)))])
            else:
                predicate.add_fact(clause_id)

    def erase(self, key: Key, clause_id: int) -> bool:
        with self._lock:
            self._changed(erased=True)
            self.edited.add(key)
            return self.predicates[key].erase(clause_id)

    @contextmanager
    def keeping_codes(self) -> Iterator[None]:
        """No code changes its meaning while this is open."""
        yield

    def codes(self, constants: Sequence[Term]) -> Ints:
        found = map(self._witnesses.symbols.codes.get, identities(constants), repeat(-1))
        return np.fromiter(found, np.int64, len(constants))

    def constants(self, codes: Ints) -> list[Term]:
        return self._witnesses.symbols.values.array[codes].tolist()  # type: ignore[no-any-return]

    def atoms(self) -> Iterator[str]:
        return (symbol for symbol in list(self._witnesses.symbols.codes) if type(symbol) is str)

    def clauses(self, keys: Iterable[Key] | None = None) -> Iterator[Term]:
        """The clauses of these predicates, or of all, in order and read from the discs."""
        return read_clauses(self._witnesses, np.abs(self._clause_ids(keys)))

    def trees(self, clause_id: int) -> list[DecodedTree]:
        """A clause's own tree, then its parts."""
        return held_trees(self._witnesses, np.array([abs(clause_id)]), with_parts=True)

    def model(self) -> Model:
        """The weights and discs as they now stand, numbered in clause order."""
        with self._lock:
            if self._model is None:
                clause_ids = self._clause_ids()
                model = snapshot(self._witnesses, self._packer.base, clause_ids, prune=self._erased)
                # Where discs are shared, others may still need every disc of a retracted clause.
                if (
                    self._erased
                    and self._packer.base.discs
                    and clause_count(model) > len(clause_ids)
                ):
                    self._repack()
                    model = snapshot(self._witnesses, self._packer.base, clause_ids, prune=True)
                self._model = model
            return self._model

    def _changed(self, *, erased: bool = False) -> None:
        self._model, self._erased, self.version = None, self._erased or erased, self.version + 1

    def _clause_ids(self, keys: Iterable[Key] | None = None) -> Ints:
        chosen = list(self.predicates if keys is None else keys)
        clause_ids = [self.predicates[key].clause_ids() for key in chosen]
        return np.sort(np.concatenate([np.zeros(0, np.int64), *clause_ids]))

    def _predicate(self, key: Key) -> FractalPredicate:
        if key not in self.predicates:
            self.predicates[key] = FractalPredicate(self._witnesses, key[1], self._lock)
        return self.predicates[key]

    def _commit(self, registered: Registered) -> LoadedClauses:
        symbols, rules = self._witnesses.symbols, dict[Key, list[StoredRule]]()
        of_rules = symbols.kinds.array[registered.heads] == RULE
        trees, heads = registered.trees[of_rules], symbols.values.array[registered.heads[of_rules]]
        for tree, head, body in zip(
            trees.tolist(), heads, self._witnesses.read_all(trees), strict=True
        ):
            rule = StoredRule(tree, *unflatten(body))
            if key_of(rule.head) != head[1:]:
                raise ModelError(f"a rule labelled {head.name}/{head.size} has another head")
            rules.setdefault(head[1:], []).append(rule)
        keys = set()
        for code, rows in groups(registered.heads):
            kind, name, arity = symbols.values.array[code]
            keys.add((name, arity))
            if kind == RULE:
                self._predicate((name, arity)).add_rules(rules[name, arity])
            else:
                self._predicate((name, arity)).add_facts(registered.trees[rows])
        first = int(registered.trees[0]) if keys else 0
        return LoadedClauses(frozenset(keys), range(first, self._witnesses.next_tree))

    def _with_room(self, action: Callable[[], T]) -> T:
        try:
            return action()
        except NoRoomError:
            self._repack()
            return action()

    def _repack(self) -> None:
        """Move every clause to new discs on the default decoder. Each keeps its clause_id."""
        packer, trees = Packer(self._witnesses, EMPTY_MODEL), np.abs(self._clause_ids())
        registered = packer.pack(Clauses(list(read_clauses(self._witnesses, trees))))
        self._changed(erased=True)
        self._witnesses.redirect(trees, registered.trees)
        self._packer = packer
        for predicate in self.predicates.values():
            predicate.keep(lambda clause_ids: np.ones(len(clause_ids), dtype=bool))


def packed(clauses: Iterable[Term]) -> Model:
    """A model of the clauses on the default decoder."""
    store = FractalStore()
    store.load(Clauses(list(clauses)))
    return store.model()
