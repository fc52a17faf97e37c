"""Turning a layout into a whole program's model, and keeping the best that is certified."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from fraclog.fitting.facts import Problem
from fraclog.fitting.layout import Layout
from fraclog.fitting.numbering import Predicate, number_discs
from fraclog.geometry.survey import survey
from fraclog.iraam.certificate import Certificate, certify
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore, packed
from fraclog.iraam.symbols import RULE, StructureSymbol
from fraclog.iraam.trees import is_rule, predicate_of
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Key
from fraclog.support.errors import LimitError, ModelError


class Entry(NamedTuple):
    model: Model
    certificate: Certificate
    surplus: int
    """How many of the facts' discs there are beyond one for each symbol."""

    @property
    def rank(self) -> tuple[int, float]:
        """Fewest discs first, then widest margin."""
        return self.surplus, -(self.certificate.margin or 0.0)


class Judge:
    def __init__(self, problem: Problem, method: str) -> None:
        self.problem, self.method = problem, method
        self.best: Entry | None = None
        self.objection = "every layout that it tried missed a fact or held a false one"
        """Why there is no model yet."""

    def offer(self, layout: Layout) -> None:
        """Certify a layout that holds every fact, and keep it if it is the best so far."""
        layout = layout.without(layout.facts[:, 2] >= len(self.problem.symbols))  # the stand-ins
        try:
            self._consider(self._in_source_order(self._with_rules(layout), layout), layout.surplus)
        except (ModelError, LimitError) as error:
            self.objection = f"the last candidate was turned down ({error})"

    def pack(self) -> None:
        """With no facts to fit, all the room is the rules'."""
        self._consider(replace(packed(self.problem.rules), provenance={"method": self.method}), 0)

    def _consider(self, model: Model, surplus: int) -> None:
        entry = Entry(model, certify(model, self.problem.clauses), surplus)
        if not entry.certificate.exact:
            raise ModelError(str(entry.certificate).splitlines()[0])
        if self.best is None or entry.rank < self.best.rank:
            self.best = entry

    def _with_rules(self, layout: Layout) -> Model:
        """The layout's discs, followed by the rules'."""
        centers, radii = layout.discs[:, :2].copy(), layout.discs[:, 2].copy()
        symbols, provenance = self.problem.symbols, {"method": self.method}
        model = Model(
            layout.decoder, layout.depth, centers, radii, layout.labels, symbols, provenance
        )
        if not (rules := self.problem.rules):
            return model
        store = FractalStore(model)
        store.load(Clauses(rules))
        # A store that runs out of room moves everything to the default decoder.
        if store.model().decoder is not model.decoder:
            raise ModelError("it left no room for the rules")
        return store.model()

    def _in_source_order(self, model: Model, layout: Layout) -> Model:
        order = number_discs(self._predicates(model, layout), len(model.radii))
        centers, radii, labels = model.centers[order], model.radii[order], model.labels[order]
        return replace(model, centers=centers, radii=radii, labels=labels)

    def _predicates(self, model: Model, layout: Layout) -> list[Predicate]:
        spellings = zip(map(bytes, layout.facts), layout.trees, strict=True)
        discs_of = {fact: tree[tree >= 0].tolist() for fact, tree in spellings}
        facts, rules = map(bytes, self.problem.facts), _rule_trees(model)
        predicates = defaultdict(list)
        for clause in self.problem.clauses:
            key = predicate_of(clause)
            predicates[key].append(rules[key].pop() if is_rule(clause) else discs_of[next(facts)])
        return list(predicates.values())


def _rule_trees(model: Model) -> dict[Key, list[list[int]]]:
    """The discs of each predicate's rules, last rule first."""
    heads = model.heads[model.kinds[model.heads] == RULE]
    groves = survey(model.attractor, model.discs, heads)
    trees = [tree for grove in groves for tree in grove.leaves.T.tolist()]
    rules = defaultdict(list)
    for tree in sorted(trees, key=lambda tree: sorted(tree, reverse=True), reverse=True):
        head = model.symbols[model.labels[tree[0]]]
        assert isinstance(head, StructureSymbol)
        rules[head.name, head.size].append(tree)
    return rules
