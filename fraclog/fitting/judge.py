"""Turning a draft into a whole program's model, and keeping the best that is certified."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fraclog.fitting.draft import HEAD, Draft
from fraclog.fitting.numbering import number_discs, strict_numbering
from fraclog.fitting.problem import FitProblem
from fraclog.geometry.attractor import Attractor
from fraclog.geometry.survey import survey
from fraclog.iraam.certificate import Certificate, certify
from fraclog.iraam.model import Model
from fraclog.iraam.order import clause_order
from fraclog.iraam.store.store import packed
from fraclog.iraam.symbols import PART, StructureSymbol, identity
from fraclog.iraam.trees import is_rule, predicate_of
from fraclog.prolog.terms import Key, Term
from fraclog.support.errors import LimitError, ModelError


class CertifiedModel(NamedTuple):
    """A model whose certificate says that it is exact."""

    model: Model
    certificate: Certificate
    surplus: int
    """How many discs the facts take beyond one for each of the problem's symbols."""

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
        problem = self.problem
        is_placeholder = draft.facts[:, HEAD] >= len(problem.symbols)
        draft = draft.without(is_placeholder)
        # The problem's heads allow source order on one disc for each symbol, but surplus discs may
        # not. Such a predicate is packed beside the rules, at a disc or more for each fact.
        unordered = self._unordered(draft) if problem.keeps_order else set()
        is_packed = [problem.predicate_under(head) in unordered for head in draft.facts[:, HEAD]]
        surplus = draft.surplus + sum(is_packed)
        if self.best is not None and surplus > self.best.surplus:
            return
        try:
            self._consider(self._model_of(draft.without(np.array(is_packed)), unordered), surplus)
        except (ModelError, LimitError) as error:
            self.objection = f"the last candidate was turned down ({error})"

    def pack(self) -> None:
        """Hold a program that has no facts to fit, by packing its rules."""
        self._consider(replace(packed(self.problem.clauses), provenance={"method": self.method}), 0)

    def _consider(self, model: Model, surplus: int) -> None:
        certificate = certify(model, self.problem.clauses)
        if certificate.missing or certificate.spurious:
            raise ModelError(str(certificate).splitlines()[0])
        if certificate.reordered and self.problem.keeps_order:
            raise ModelError(f"it changed the order of {certificate.reordered[0]}")
        candidate = CertifiedModel(model, certificate, surplus)
        if self.best is None or candidate.rank < self.best.rank:
            self.best = candidate

    def _unordered(self, draft: Draft) -> set[Key]:
        """Predicates without which the draft's discs can be numbered in source order."""
        # Each rule will have a disc of its own, which is all that matters to the order.
        count = len(draft.discs) + len(self.problem.clauses)
        rules = defaultdict(list)
        for disc, clause in enumerate(self.problem.clauses, start=len(draft.discs)):
            if is_rule(clause):
                rules[predicate_of(clause)].append([disc])
        predicates = self._clause_discs(draft, rules, packed_keys=())
        if strict_numbering(predicates.values(), count) is not None:
            return set()
        kept: dict[Key, list[list[int]]] = {}
        for key in sorted(predicates, key=lambda key: len(predicates[key]), reverse=True):
            if strict_numbering([*kept.values(), predicates[key]], count) is not None:
                kept[key] = predicates[key]
        return predicates.keys() - kept.keys()

    def _model_of(self, draft: Draft, packed_keys: Collection[Key]) -> Model:
        """The draft, with the rules and these predicates packed beside it, in source order."""
        clauses = [c for c in self.problem.clauses if is_rule(c) or predicate_of(c) in packed_keys]
        model = _with_packed(self._bare_model(draft), clauses)
        packed_discs = _packed_trees(model, first_disc=len(draft.discs))
        predicates = self._clause_discs(draft, packed_discs, packed_keys)
        order = number_discs(list(predicates.values()), len(model.radii))
        centers, radii, labels = model.centers[order], model.radii[order], model.labels[order]
        return replace(model, centers=centers, radii=radii, labels=labels)

    def _bare_model(self, draft: Draft) -> Model:
        """The draft's discs alone. The copies of a head become discs of one symbol."""
        distinct = {identity(symbol): symbol for symbol in self.problem.symbols}
        codes = {key: code for code, key in enumerate(distinct)}
        labels = np.array([codes[identity(symbol)] for symbol in self.problem.symbols])
        return Model.on(
            Attractor(draft.decoder, draft.depth),
            draft.discs[:, :2].copy(),
            draft.discs[:, 2].copy(),
            labels[draft.labels],
            list(distinct.values()),
            {"method": self.method},
        )

    def _clause_discs(
        self, draft: Draft, packed_discs: dict[Key, list[list[int]]], packed_keys: Collection[Key]
    ) -> dict[Key, list[list[int]]]:
        """For each predicate, the discs of each clause in source order, fitted or packed."""
        pairs = zip(draft.facts, draft.trees, strict=True)
        fitted_discs = {bytes(fact): tree[tree >= 0].tolist() for fact, tree in pairs}
        facts = iter(self.problem.facts)
        next_packed = {key: iter(trees) for key, trees in packed_discs.items()}
        predicates = defaultdict(list)
        for clause in self.problem.clauses:
            key = predicate_of(clause)
            fact = None if is_rule(clause) else next(facts)
            if fact is None or key in packed_keys:
                predicates[key].append(next(next_packed[key]))
            else:
                predicates[key].append(fitted_discs[bytes(fact)])
        return predicates


def _with_packed(model: Model, clauses: list[Term]) -> Model:
    """The model's discs, followed by those that packing the clauses adds."""
    if not clauses:
        return model
    larger = packed(clauses, beside=model)
    # A store that runs out of room moves everything to the default decoder.
    if larger.decoder != model.decoder:
        raise ModelError("it left no room for the rules")
    return larger


def _packed_trees(model: Model, first_disc: int) -> dict[Key, list[list[int]]]:
    """For each predicate, the discs of the clauses whose heads are `first_disc` or later."""
    heads = model.heads[(model.heads >= first_disc) & (model.kinds[model.heads] != PART)]
    held = survey(model.attractor, model.discs, heads)
    trees = [tree for of_one_shape in held for tree in of_one_shape.leaves.T.tolist()]
    predicates = defaultdict(list)
    for index in clause_order(held):
        head = model.symbols[model.labels[trees[index][0]]]
        assert isinstance(head, StructureSymbol)
        predicates[head.name, head.size].append(trees[index])
    return predicates
