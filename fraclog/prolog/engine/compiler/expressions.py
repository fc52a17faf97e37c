"""Code for arithmetic and for tests. Integers, the commonest case, need no call."""

from typing import NamedTuple

from fraclog.prolog.engine.arithmetic import FUNCTIONS, ORDINARY
from fraclog.prolog.engine.compiler.matching import TermSource, is_simple_constant
from fraclog.prolog.engine.registry import TESTS
from fraclog.prolog.terms import Key, Ref, Term, key_of
from fraclog.prolog.terms.walks import is_small, variables

COMPARISON_OPERATORS = {"<": "<", ">": ">", "=<": "<=", ">=": ">=", "=:=": "==", "=\\=": "!="}

_TERM_COMPARISONS = {
    "==": "==",
    "\\==": "!=",
    "\\=": "!=",
    "@<": "<",
    "@>": ">",
    "@=<": "<=",
    "@>=": ">=",
}
"""Python's operator for each, which is right for two integers and for two atoms."""

_TYPE_TESTS = {
    "var": "is Ref",
    "nonvar": "is not Ref",
    "atom": "is str",
    "integer": "is int",
    "float": "is float",
    "compound": "is tuple",
    "number": "in (int, float)",
    "callable": "in (tuple, str)",
    "atomic": "not in (tuple, Ref)",
}

SAME_IN_PYTHON: frozenset[Key] = frozenset({("+", 2), ("-", 2), ("*", 2), ("-", 1)})
"""Functions that Python computes as Prolog does, on any numbers, short of overflow."""


class _IntegerOperator(NamedTuple):
    """A Python operator, and the ranges of integers within which it is Prolog's function."""

    symbol: str
    least_left: int | None = None
    least_right: int | None = None
    most_right: int | None = None


_INTEGER_OPERATORS = {
    ("mod", 2): _IntegerOperator("%", least_right=1),
    ("div", 2): _IntegerOperator("//", least_right=1),
    ("//", 2): _IntegerOperator("//", least_left=0, least_right=1),
    ("rem", 2): _IntegerOperator("%", least_left=0, least_right=1),
    (">>", 2): _IntegerOperator(">>", least_right=0),
    ("<<", 2): _IntegerOperator("<<", least_right=0, most_right=64),
    ("/\\", 2): _IntegerOperator("&"),
    ("\\/", 2): _IntegerOperator("|"),
    ("xor", 2): _IntegerOperator("^"),
}


class ExpressionSource(TermSource):
    """Adds the code for arithmetic and tests."""

    def is_integer(self, expression: Term) -> bool:
        """Whether an arithmetic expression is sure to have an integer value, if it has any."""
        if type(expression) is Ref:
            return self.scope.kinds.get(self.scope.locals.get(expression, "")) == "int"
        if type(expression) is not tuple or not is_small(expression):
            return type(expression) is int
        if key_of(expression) in SAME_IN_PYTHON:
            return all(map(self.is_integer, expression[1:]))
        return key_of(expression) in _INTEGER_OPERATORS

    def number(self, expression: Term) -> str:
        """A Python expression for the value of an arithmetic expression."""
        if not is_small(expression):
            return f"evaluate({self.build(expression)})"
        value = self._unchecked(expression)
        if not self._may_overflow(expression):
            return value
        result = self.local()
        is_ordinary = f"{-ORDINARY} < {result} < {ORDINARY}"
        if _has_product(expression):
            is_ordinary = is_ordinary.replace(result, f"({result} := {value})")
        else:  # a sum of integers is only a bit longer than they are
            is_ordinary = f"type({result} := {value}) is int or {is_ordinary}"
        return (
            f"({result} if {is_ordinary} else checked_result({result}, {self.build(expression)}))"
        )

    def _may_overflow(self, expression: Term) -> bool:
        if type(expression) is not tuple or key_of(expression) not in SAME_IN_PYTHON:
            return False
        if _has_product(expression):
            return True
        # Adding a small integer takes no float to infinity.
        others = [part for part in expression[1:] if type(part) is not int or abs(part) > 1 << 62]
        if self.is_integer(expression):
            return False
        return len(others) > 1 or any(map(self._may_overflow, others))

    def _unchecked(self, expression: Term) -> str:
        if type(expression) in (int, float):
            return self.constant(expression)
        if type(expression) is Ref:
            name = self.build(expression)
            if self.scope.kinds.get(name) in ("int", "number"):
                return name
            return f"({name} if type({name}) is int else evaluate({name}))"
        key = key_of(expression)
        if type(expression) is not tuple or key not in FUNCTIONS:
            return f"evaluate({self.build(expression)})"
        if key == ("-", 1):
            return f"(-{self._unchecked(expression[1])})"
        if key in SAME_IN_PYTHON:
            symbol, left, right = expression
            return f"({self._unchecked(left)} {symbol} {self._unchecked(right)})"
        if key in _INTEGER_OPERATORS:
            return self._on_integers(*expression)
        return f"{self.constant(FUNCTIONS[key])}({', '.join(map(self.number, expression[1:]))})"

    def _on_integers(self, function: str, left: Term, right: Term) -> str:
        """Python's operator where it is right, and otherwise a call, which may raise the error."""
        operator = _INTEGER_OPERATORS[function, 2]
        names, types, ranges = [], [], []
        for operand, least, most in (
            (left, operator.least_left, None),
            (right, operator.least_right, operator.most_right),
        ):
            name = self.number(operand)
            if type(operand) is tuple or not self.is_integer(operand):
                value, name = name, self.local()
                types.append(f"type({name} := {value})")
            names.append(name)
            if least is not None and not (type(operand) is int and operand >= least):
                ranges.append(f"{name} >= {least}")
            if most is not None and not (type(operand) is int and operand <= most):
                ranges.append(f"{name} <= {most}")
        # The chain `type(x := ...) is type(y := ...) is int` always evaluates both operands.
        conditions = [" is ".join([*types, "int"]), *ranges] if types else ranges
        inline = f" {operator.symbol} ".join(names)
        if not conditions:
            return f"({inline})"
        call = f"{self.constant(FUNCTIONS[function, 2])}({', '.join(names)})"
        return f"({inline} if {' and '.join(conditions)} else {call})"

    def test(self, goal: Term) -> str:
        """A Python condition for a `Test`."""
        name, *arguments = goal
        if name == "\\+":
            return f"not ({self.test(arguments[0])})"
        if name in (",", ";"):
            left, right = map(self.test, arguments)
            return f"({left} and {right})" if name == "," else f"({left} or {right})"
        if name in COMPARISON_OPERATORS:
            left, right = map(self.number, arguments)
            return f"{left} {COMPARISON_OPERATORS[name]} {right}"
        if name in _TYPE_TESTS:
            return f"type({self.dereference(self.hold(arguments[0]))}) {_TYPE_TESTS[name]}"
        if name in _TERM_COMPARISONS:
            return self._compare_terms(name, *arguments)
        return f"{self.constant(TESTS[key_of(goal)])}(m, {', '.join(map(self.build, arguments))})"

    def _compare_terms(self, name: str, left: Term, right: Term) -> str:
        is_identity = name in ("==", "\\==")
        negation = "not " if name == "\\==" else ""
        if is_identity and is_simple_constant(right):
            held = self.dereference(self.hold(left))
            return f"{negation}({self.is_constant(held, right)})"
        first, second = (self.dereference(self.hold(term)) for term in (left, right))
        if is_identity:
            general = f"{negation}identical({first}, {second})"
        else:
            general = f"{self.constant(TESTS[name, 2])}(m, {first}, {second})"
        inline = f"{first} {_TERM_COMPARISONS[name]} {second}"
        return f"({inline} if type({first}) is type({second}) in (int, str) else {general})"

    def refutation(self, test: Term) -> str | None:
        """A condition that is true only if a test must fail, whatever is bound before it runs.

        It raises no error. None if the test is not of a kind for which there is such a condition.
        """
        own = list(variables(test))
        if any(map(self.is_new, own)) or not is_small(test):
            return None
        name, *arguments = test
        is_flat = not any(type(argument) is tuple for argument in arguments)
        if name in COMPARISON_OPERATORS and all(map(_is_total, arguments)):
            precondition = "in (int, float)" if is_flat else "is int"
        elif name in _TYPE_TESTS:
            precondition = "is not Ref"
        elif name in _TERM_COMPARISONS and is_flat:
            precondition = "not in (tuple, Ref)"
        else:
            return None
        held = [self.dereference(self.scope.locals[variable]) for variable in own]
        kinds = self.scope.kinds
        conditions = [
            f"type({local}) {precondition}" for local in held if kinds.get(local) != "int"
        ]
        self.scope.kinds = kinds | dict.fromkeys(
            held, "int" if precondition == "is int" else "number"
        )
        if name not in COMPARISON_OPERATORS:
            self.scope.kinds = kinds
        condition = self.test(test)
        self.scope.kinds = kinds
        return " and ".join([*conditions, f"not ({condition})"])


def _has_product(expression: Term) -> bool:
    if type(expression) is not tuple or key_of(expression) not in SAME_IN_PYTHON:
        return False
    return expression[0] == "*" or any(map(_has_product, expression[1:]))


def _is_total(expression: Term) -> bool:
    """Whether an expression has a value whenever its variables are integers."""
    if type(expression) is not tuple:
        return type(expression) in (Ref, int, float)
    if key_of(expression) in (("mod", 2), ("//", 2)):
        return _is_total(expression[1]) and type(expression[2]) is int and expression[2] > 0
    return key_of(expression) in SAME_IN_PYTHON and all(map(_is_total, expression[1:]))
