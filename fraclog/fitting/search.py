"""Running a fitter within its budget, and reporting what came of it."""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from fraclog.errors import FitError, FraclogWarning
from fraclog.fitting import climb
from fraclog.fitting.budget import Budget, SpentError
from fraclog.fitting.facts import pose
from fraclog.fitting.judge import Judge
from fraclog.iraam.model import Model
from fraclog.progress import progress
from fraclog.prolog.terms import Term


def fit(
    clauses: list[Term],
    method: Literal["climb", "learn"],
    *,
    seed: int = 0,
    seconds: float = 60.0,
    steps: int | None = None,
) -> Model:
    """A certified model of the clauses with few discs, or FitError."""
    judge = Judge(pose(clauses, climb.DEPTH if method == "climb" else 1), method)
    search = climb.climb
    if method == "learn":
        from fraclog.fitting.learn import learn as search
    with progress(method, steps or seconds, "step" if steps else "s") as advance:
        budget = Budget(seconds, steps, advance)
        try:
            with suppress(SpentError):
                search(judge, budget, np.random.default_rng(seed))
        except KeyboardInterrupt:
            if judge.best is None:
                raise
    if judge.best is None:
        raise FitError(f"{method} found no exact model in {budget.taken:,} steps")
    if reordered := judge.best.certificate.reordered:
        message = f"no numbering of the discs keeps the source order of {', '.join(reordered)}"
        warnings.warn(message, FraclogWarning, stacklevel=2)
    provenance = {"method": method, "seed": seed, "steps": budget.taken}
    return replace(judge.best.model, provenance=provenance)
