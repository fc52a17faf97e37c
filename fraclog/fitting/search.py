"""Running a fitter within its budget, and reporting what came of it."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from numbers import Integral, Real
from typing import Literal, TypeAlias

import numpy as np
from numpy.random import Generator

from fraclog.fitting import climb
from fraclog.fitting.budget import Budget, SpentError
from fraclog.fitting.facts import pose
from fraclog.fitting.judge import Entry, Judge
from fraclog.iraam.model import Model
from fraclog.prolog.terms import Term
from fraclog.support.errors import FitError, FraclogError, FraclogWarning
from fraclog.support.progress import progress
from fraclog.support.text import counted

Fitter: TypeAlias = Callable[[Judge, Budget, Generator], None]
"""Offers layouts to the judge until it is content or the budget ends."""

NAMED = 5


def fit(
    clauses: list[Term],
    method: Literal["climb", "learn"],
    *,
    seed: int = 0,
    seconds: float = 60.0,
    steps: int | None = None,
) -> Model:
    """A certified model of the clauses with few discs, or else FitError.

    The search ends by itself, after `seconds`, after `steps` or at Ctrl-C, whichever is first.
    The model's provenance has the number of steps, which with the seed will make it again.

    >>> fit([("male", "albert"), ("male", "edward")], "climb")
    <Model: 3 discs on an attractor of depth 2>
    """
    _check_settings(seed, seconds, steps)
    judge = Judge(pose(clauses, climb.DEPTH if method == "climb" else 1), method)
    fitter = _fitter(judge)
    with progress(method, steps or seconds, "step" if steps else "s") as advance:
        budget = Budget(seconds, steps, advance)
        try:
            with budget.heeding_interrupts():
                fitter(judge, budget, np.random.default_rng(seed))
        except SpentError:
            pass
        except KeyboardInterrupt:  # from a caller's own handler
            budget.interrupted = True
    if judge.best is None:
        raise KeyboardInterrupt if budget.interrupted else FitError(_failure(judge, budget))
    for caveat in _caveats(judge, judge.best, budget, steps):
        warnings.warn(caveat, FraclogWarning, stacklevel=2)
    provenance = {"method": method, "seed": int(seed), "steps": budget.taken}
    return replace(judge.best.model, provenance=provenance)


def _check_settings(seed: object, seconds: object, steps: object) -> None:
    if not isinstance(seed, Integral) or seed < 0:
        raise FraclogError(f"seed must be a whole number, 0 or more, not {seed!r}")
    if not isinstance(seconds, Real) or not float(seconds) > 0:
        raise FraclogError(f"seconds must be a number above 0, not {seconds!r}")
    if steps is not None and (not isinstance(steps, Integral) or steps < 1):
        raise FraclogError(f"steps must be a whole number, 1 or more, not {steps!r}")


def _fitter(judge: Judge) -> Fitter:
    """Whatever must be imported or compiled is done here, before the clock starts."""
    if not len(judge.problem.facts):
        return lambda judge, *_: judge.pack()
    if judge.method == "climb":
        return climb.climb
    from fraclog.fitting import learn, solver

    solver.compile_kernels()
    return learn.learn


def _failure(judge: Judge, budget: Budget) -> str:
    count, more = len(judge.problem.facts), "seconds" if budget.is_late else "steps"
    return (
        f"{judge.method} found no exact model of {counted(count, 'fact')} in "
        f"{budget.taken:,} steps and {budget.elapsed:.1f} s: {judge.objection}; allow more {more}, "
        f"or use {'learn' if judge.method == 'climb' else 'pack'}"
    )


def _caveats(judge: Judge, best: Entry, budget: Budget, steps: int | None) -> list[str]:
    caveats = []
    if repeats := judge.problem.repeats:
        caveats.append(f"{judge.method} holds each fact once; repeats left out: {repeats:,}")
    if names := best.certificate.reordered:
        rest = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
        caveats.append(
            "no numbering of the shared discs keeps every predicate in source order; "
            f"the clauses of {', '.join(names[:NAMED])}{rest} come in another"
        )
    if budget.interrupted:
        caveats.append("interrupted; keeping the best exact model so far")
    elif steps and budget.is_late and budget.taken < steps:
        caveats.append(f"time ran out after {budget.taken:,} of the {steps:,} steps")
    return caveats
