"""Running a fitter within its budget, and reporting what came of it."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from fraclog.fitting import climb
from fraclog.fitting.budget import BudgetSpentError, StepBudget
from fraclog.fitting.interrupts import deferring_interrupts
from fraclog.fitting.judge import CertifiedModel, Judge
from fraclog.fitting.problem import pose_problem
from fraclog.iraam.model import Model
from fraclog.prolog.terms import Term
from fraclog.support.checks import positive_seconds, whole_number
from fraclog.support.errors import FitError, FraclogWarning
from fraclog.support.progress import progress
from fraclog.support.text import counted

Search: TypeAlias = Callable[[Judge, StepBudget, Generator], None]
"""Offers drafts to the judge until it can do no better or the budget ends."""

PREDICATES_NAMED = 5


class Fitter(NamedTuple):
    """A way to search for a model with few discs."""

    prepare: Callable[[], Search]
    """Imports and compiles whatever the search needs, before the clock starts."""
    least_depth: int
    """The least depth of the attractor on which it works."""
    fallback: str
    """The method that a failure recommends."""


def _prepare_learn() -> Search:
    from fraclog.fitting.learn.search import learn  # numba and scipy are slow to import
    from fraclog.fitting.learn.solver.descent import compile_kernels

    compile_kernels()
    return learn


FITTERS = {
    "climb": Fitter(lambda: climb.climb, climb.DEPTH, fallback="learn"),
    "learn": Fitter(_prepare_learn, least_depth=1, fallback="pack"),
}


def fit(
    clauses: list[Term],
    method: str,
    *,
    seed: int = 0,
    seconds: float = 60.0,
    steps: int | None = None,
) -> Model:
    """A certified model of the clauses with few discs, or else FitError.

    The search ends by itself, after `seconds`, after `steps` or at Ctrl-C, whichever is first. The
    model's provenance has the number of steps, which with the seed will make it again.

    Args:
        clauses: The program, in source order.
        method: A name in FITTERS.
        seed: Decides every random choice.
        seconds: The most wall time to search for.
        steps: The most steps to take, or None for no limit.

    >>> fit([("male", "albert"), ("male", "edward")], "climb")
    <Model: 3 discs on an attractor of depth 2>
    """
    seed = whole_number(seed, "seed")
    seconds = positive_seconds(seconds, "seconds")
    steps = None if steps is None else whole_number(steps, "steps", least=1)
    fitter = FITTERS[method]
    judge = Judge(pose_problem(clauses, fitter.least_depth), method)
    search = fitter.prepare() if len(judge.problem.facts) else _pack_rules
    interrupted = False
    bar = progress(method, steps or seconds, "step" if steps else "s")
    try:
        with bar as advance, deferring_interrupts() as deliver_interrupt:
            budget = StepBudget(seconds, steps, advance, deliver_interrupt)
            search(judge, budget, np.random.default_rng(seed))
    except BudgetSpentError:
        pass
    except KeyboardInterrupt:
        if judge.best is None:
            raise
        interrupted = True
    if judge.best is None:
        raise FitError(_failure(judge, budget))
    for caveat in _caveats(judge.best, budget, steps, interrupted):
        warnings.warn(caveat, FraclogWarning, stacklevel=2)
    provenance = {"method": method, "seed": seed, "steps": budget.taken}
    return replace(judge.best.model, provenance=provenance)


def _pack_rules(judge: Judge, budget: StepBudget, rng: Generator) -> None:
    judge.pack()


def _failure(judge: Judge, budget: StepBudget) -> str:
    count = len(judge.problem.facts)
    more = "seconds" if budget.is_late else "steps"
    return (
        f"{judge.method} found no exact model of {counted(count, 'fact')} in "
        f"{budget.taken:,} steps and {budget.elapsed:.1f} s: {judge.objection}; allow more {more}, "
        f"or use {FITTERS[judge.method].fallback}"
    )


def _caveats(
    best: CertifiedModel, budget: StepBudget, steps: int | None, interrupted: bool
) -> list[str]:
    caveats = []
    if names := best.certificate.reordered:
        unnamed = len(names) - PREDICATES_NAMED
        rest = f" and {unnamed:,} more" if unnamed > 0 else ""
        caveats.append(
            "no numbering of the shared discs keeps every predicate in source order; "
            f"the clauses of {', '.join(names[:PREDICATES_NAMED])}{rest} come in another"
        )
    if interrupted:
        caveats.append("interrupted; keeping the best exact model so far")
    elif steps and budget.is_late and budget.taken < steps:
        caveats.append(f"time ran out after {budget.taken:,} of the {steps:,} steps")
    return caveats
