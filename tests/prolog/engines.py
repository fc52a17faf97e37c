"""Engines over the real store, and goals given as text."""

import warnings

import fraclog
from fraclog.kb.knowledge_base import loader_of
from fraclog.prolog.engine.engine import Solutions
from fraclog.prolog.engine.proofs import Prover
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.values import to_python


def engine_of(program):
    with warnings.catch_warnings(action="ignore", category=fraclog.FraclogWarning):
        return loader_of(fraclog.loads(program)).engine


def solve(engine, text, **options):
    """The solutions of a goal, and its variables by name."""
    goal, names = read_term(text, engine.declarations)
    return engine.solve(goal, **options), names


def prove(engine, goal, timeout=None):
    """At each solution of a term, the proofs of its conjuncts."""
    prover = Prover(engine)
    return Solutions(prover, goal, timeout, prover.proofs)


def answers(engine, text, **options):
    """The value of X in each solution of a goal."""
    solutions, names = solve(engine, text, **options)
    return [to_python(names.get("X", "true")) for _ in solutions]
