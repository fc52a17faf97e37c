"""A lambda that is written in a clause, as a predicate of its own.

At each call, yall copies `Free/Parameters>>Body` but for the variables in `Free`. A clause is
copied at each call too, so all that remains to be done is to copy the values that the lambda takes
from the clause around it.
"""

from collections.abc import Callable, Container
from functools import reduce
from typing import TypeAlias

from fraclog.prolog.engine.compiler.goals import is_known_body
from fraclog.prolog.engine.linking import Procedure, compiled_name
from fraclog.prolog.engine.registry import BUILTINS
from fraclog.prolog.terms import NIL, Ref, Term, make_term
from fraclog.prolog.terms.walks import is_compound, unroll, variables

Definer: TypeAlias = Callable[[Term, Term], Procedure]
"""Makes a procedure of the one clause that has this head and body."""


def compiled_lambda(term: Term, arity: int, outer: Container[Ref], define: Definer) -> Term:
    """A closure that does what a lambda does, or the lambda itself if too little of it is known.

    Args:
        term: The lambda.
        arity: The number of arguments that it will be called with.
        outer: The variables that may have values, or get them, while it is in use.
        define: Makes the procedure.
    """
    _, parameter_list, body = term
    free: Term = NIL
    if is_compound(parameter_list, "/", 2):
        _, free, parameter_list = parameter_list
    parameters, tail = unroll(parameter_list)
    if tail is not NIL or len(parameters) != arity or not is_known_body(body):
        return term
    shared = list(variables(free))
    copied = [each for each in variables(term) if each in outer and each not in shared]
    originals = [Ref() for _ in copied]
    arguments = parameters
    if copied:
        # The copies must be made before any argument is unified with them.
        arguments = [Ref() for _ in parameters]
        equations = [("=", *pair) for pair in zip(arguments, parameters, strict=True)]
        body = _conjunction([_copying(shared, originals, copied), *equations, body])
    procedure = define((">>", _as_one([*shared, *originals]), *arguments), body)
    return (compiled_name(procedure), _as_one([*shared, *copied]))


def _as_one(terms: list[Ref]) -> Term:
    """One argument that carries them all."""
    return terms[0] if len(terms) == 1 else make_term("values", terms)


def _copying(shared: list[Ref], originals: list[Ref], copies: list[Ref]) -> Term:
    """The goal that binds `copies` to copies of `originals`, in which only `shared` is shared."""
    copy_term = compiled_name(Procedure(BUILTINS["copy_term_nat", 2]))
    general = (copy_term, _as_one([*shared, *originals]), _as_one([*shared, *copies]))
    are_constants = _conjunction([("atomic", original) for original in originals])
    are_same = _conjunction([("=", *pair) for pair in zip(copies, originals, strict=True)])
    return (";", ("->", are_constants, are_same), general)


def _conjunction(goals: list[Term]) -> Term:
    return reduce(lambda rest, goal: (",", goal, rest), reversed(goals))
