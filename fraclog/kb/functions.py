"""Python functions as predicates: tests, functions, and generators of many answers.

They are code, not clauses, so they have no discs and are not saved with the model.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import Halt, PrologError, indicator, instantiation_error
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Key, Ref, Term
from fraclog.prolog.values import Value, Var, from_python, to_python
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogError, LimitError
from fraclog.support.text import counted, printable


class Functions:
    """The functions that one knowledge base has been given."""

    def __init__(self) -> None:
        self._defined: dict[Key, _Function] = {}

    def define(
        self,
        engine: Engine,
        name: object,
        function: Callable[..., Any],
        inputs: int | None,
        outputs: int | None,
    ) -> None:
        """Make a function a predicate, in place of any function of that name and arity.

        Args:
            engine: The knowledge base's engine.
            name: The predicate's name, or None for the function's own.
            function: Is called with the values of the first `inputs` arguments.
            inputs: None for as many as the function requires.
            outputs: How many arguments follow the inputs. None for 1, or for 0 if the function is
                annotated as returning a bool.
        """
        if name is None and getattr(function, "__name__", "").isidentifier():
            name = function.__name__
        if not isinstance(name, str) or not callable(function):
            raise FraclogError('define takes a name and a function, as in kb.define("size", len)')
        signature = _signature(function)
        inputs = _input_count(name, signature, inputs)
        if outputs is None:
            outputs = 0 if signature and signature.return_annotation in (bool, "bool") else 1
        defined = _Function(name, function, inputs, whole_number(outputs, "outputs"))
        if defined.key not in self._defined:
            _check_is_free(engine, defined.key)
        self._defined[defined.key] = defined
        defined.install(engine)

    def install(self, engine: Engine) -> None:
        """Define every function in a new engine.

        Args:
            engine: One that takes over the program, as after a fit.
        """
        for defined in self._defined.values():
            defined.install(engine)


@dataclass(frozen=True)
class _Function:
    """One function, as the predicate name(Input, ..., Output, ...)."""

    name: str
    function: Callable[..., Any]
    inputs: int
    outputs: int

    @property
    def key(self) -> Key:
        return self.name, self.inputs + self.outputs

    def install(self, engine: Engine) -> None:
        relation = partial(self.solutions)
        relation.__doc__ = inspect.getdoc(self.function)  # for help/1
        engine.define_relation(*self.key, relation, reserved=True)

    def solutions(self, *arguments: Term) -> Iterable[Sequence[Term]]:
        """Call the function, and give the goal's arguments as they are in each answer."""
        given = arguments[: self.inputs]
        if any(type(argument) is Ref for argument in given):
            raise instantiation_error().blame(self.key)
        # A variable inside an input is the same variable if it comes back in an output.
        names: dict[Ref, Var] = {}
        values = [to_python(argument, names) for argument in given]
        variables = {var: ref for ref, var in names.items()}
        with self._as_prolog_error():
            result = self.function(*values)
            if isinstance(result, Iterator | range):
                return self._each_answer(iter(result), given, variables)
            succeeds = result is not None if self.outputs else bool(result)
            return [(*given, *self._output_terms(result, variables))] if succeeds else []

    def _each_answer(
        self, results: Iterator[Value], given: Sequence[Term], variables: dict[Var, Ref]
    ) -> Iterator[Sequence[Term]]:
        with self._as_prolog_error():
            for result in results:
                if self.outputs or result:  # a test has an answer only for each true item
                    yield (*given, *self._output_terms(result, dict(variables)))

    def _output_terms(self, result: Value, variables: dict[Var, Ref]) -> list[Term]:
        if self.outputs < 2:
            return [from_python(result, variables)] if self.outputs else []
        if isinstance(result, str) or not hasattr(result, "__len__") or len(result) != self.outputs:
            raise TypeError(f"each answer must be a tuple of {self.outputs} values, not {result!r}")
        return [from_python(value, variables) for value in result]

    @contextmanager
    def _as_prolog_error(self) -> Iterator[None]:
        """Raise error(python_error(Type, Message), context(Name/Arity, _)) for any exception."""
        try:
            yield
        except (PrologError, LimitError, Halt, MemoryError):
            # These come from a query that the function made, and mean what they would in a rule.
            raise
        except Exception as error:
            kind = type(error).__name__
            formal = ("python_error", kind, str(error))
            term = ("error", formal, ("context", indicator(self.key), Ref()))
            message = printable(f"{_key_text(self.key)} raised {kind}: {error}")
            raise PrologError(term, message) from error


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):  # some that are written in C have none
        return None


def _input_count(name: str, signature: inspect.Signature | None, inputs: int | None) -> int:
    if inputs is None:
        kinds = [p.kind for p in signature.parameters.values()] if signature else []
        if signature is None or inspect.Parameter.VAR_POSITIONAL in kinds:
            raise FraclogError(f"say how many arguments {name} takes, such as inputs=1")
        required = [p for p in signature.parameters.values() if p.default is p.empty]
        inputs = sum(p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in required)
    inputs = whole_number(inputs, "inputs")
    try:
        if signature:
            signature.bind(*range(inputs))
    except TypeError as error:
        raise FraclogError(f"{name} cannot take {counted(inputs, 'input')}: {error}") from None
    return inputs


def _check_is_free(engine: Engine, key: Key) -> None:
    if engine.is_reserved(key):
        raise FraclogError(f"{_key_text(key)} is built in; give the function another name")
    if engine.is_user_defined(key):
        raise FraclogError(f"the program defines {_key_text(key)}; give the function another name")


def _key_text(key: Key) -> str:
    return write_term(indicator(key))
