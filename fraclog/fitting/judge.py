"""Turning a draft into a whole program's model, and keeping the best that is certified."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from fraclog.fitting.draft import HEAD, Draft
from fraclog.fitting.numbering import ClauseDiscs, number_discs
from fraclog.fitting.problem import FitProblem
from fraclog.geometry.survey import survey
from fraclog.iraam.certificate import Certificate, certify
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore, packed
from fraclog.iraam.symbols import RULE, StructureSymbol
from fraclog.iraam.trees import is_rule, predicate_of
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Key
from fraclog.support.errors import LimitError, ModelError


class CertifiedModel(NamedTuple):
    """A model whose certificate says that it is exact."""

    model: Model
    certificate: Certificate
    surplus: int
    """How many of the facts' discs there are beyond one for each symbol."""

    @property
    def rank(self) -> tuple[int, float]:
        """Fewest discs first, then widest margin."""
        return self.surplus, -(self.certificate.margin or 0.0)


class Judge:
    """Takes drafts from a fitter, and believes only what their certificates say.

    Args:
        problem: What the model must hold.
        method: The fitter's name, for the model's provenance.
    """

    def __init__(self, problem: FitProblem, method: str) -> None:
        self.problem, self.method = problem, method
        self.best: CertifiedModel | None = None
        self.objection = "every draft that it tried missed a fact or held a false one"
        """Why there is no model yet."""

    def offer(self, draft: Draft) -> None:
        """Certify a draft that holds every fact, and keep it if it is the best so far.

        Args:
            draft: Its trees of discs say which discs each fact uses; its roots are not read.
        """
        is_placeholder = draft.facts[:, HEAD] >= len(self.problem.symbols)
        draft = draft.without(is_placeholder)
        try:
            model = self._in_source_order(self._with_rules(draft), draft)
            self._consider(model, draft.surplus)
        except (ModelError, LimitError) as error:
            self.objection = f"the last candidate was turned down ({error})"

    def pack(self) -> None:
        """Hold a program that has no facts to fit, by packing its rules."""
        self._consider(replace(packed(self.problem.rules), provenance={"method": self.method}), 0)

    def _consider(self, model: Model, surplus: int) -> None:
        entry = CertifiedModel(model, certify(model, self.problem.clauses), surplus)
        if not entry.certificate.exact:
            raise ModelError(str(entry.certificate).splitlines()[0])
        if self.best is None or entry.rank < self.best.rank:
            self.best = entry

    def _with_rules(self, draft: Draft) -> Model:
        """The draft's discs, followed by the rules'."""
        centers, radii = draft.discs[:, :2].copy(), draft.discs[:, 2].copy()
        symbols, provenance = self.problem.symbols, {"method": self.method}
        model = Model(draft.decoder, draft.depth, centers, radii, draft.labels, symbols, provenance)
        if not (rules := self.problem.rules):
            return model
        store = FractalStore(model)
        store.load(Clauses(rules))
        # A store that runs out of room moves everything to the default decoder.
        if store.model().decoder is not model.decoder:
            raise ModelError("it left no room for the rules")
        return store.model()

    def _in_source_order(self, model: Model, draft: Draft) -> Model:
        order = number_discs(self._predicates(model, draft), len(model.radii))
        centers, radii, labels = model.centers[order], model.radii[order], model.labels[order]
        return replace(model, centers=centers, radii=radii, labels=labels)

    def _predicates(self, model: Model, draft: Draft) -> list[ClauseDiscs]:
        pairs = zip(map(bytes, draft.facts), draft.trees, strict=True)
        discs_of = {fact: tree[tree >= 0].tolist() for fact, tree in pairs}
        facts, rules = map(bytes, self.problem.facts), _rule_trees(model)
        predicates = defaultdict(list)
        for clause in self.problem.clauses:
            key = predicate_of(clause)
            predicates[key].append(rules[key].pop() if is_rule(clause) else discs_of[next(facts)])
        return list(predicates.values())


def _rule_trees(model: Model) -> dict[Key, list[list[int]]]:
    """The discs of each predicate's rules, last rule first."""
    heads = model.heads[model.kinds[model.heads] == RULE]
    surveyed = survey(model.attractor, model.discs, heads)
    trees = [tree for of_one_shape in surveyed for tree in of_one_shape.leaves.T.tolist()]
    rules = defaultdict(list)
    for tree in sorted(trees, key=lambda tree: sorted(tree, reverse=True), reverse=True):
        head = model.symbols[model.labels[tree[0]]]
        assert isinstance(head, StructureSymbol)
        rules[head.name, head.size].append(tree)
    return rules
