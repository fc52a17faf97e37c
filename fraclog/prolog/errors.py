"""Prolog's exceptions, and the error terms of ISO/IEC 13211-1, section 7.12."""

from collections.abc import Callable
from typing import Any

from fraclog.prolog.terms import Key, Ref, Term
from fraclog.prolog.terms.walks import CyclicTermError
from fraclog.support.errors import FraclogError


class PrologError(FraclogError):
    """A thrown term. If no catch/3 takes it, the caller gets it with a message.

    Args:
        ball: What was thrown, as the resolver holds it.
        message: What it means, in plain words.

    Attributes:
        term: What was thrown, as a Python value such as a `Compound`.
        where: The rule that was running and its nearest callers, a line of text for each.
    """

    def __init__(self, ball: Term, message: str = "") -> None:
        super().__init__(ball, message)
        self.ball = ball
        self.message = message
        self.constrain: Callable[[], object] | None = None
        """If the ball is a copy already, this posts the constraints on its variables."""
        # These are filled in as the error leaves the machine, and then the query.
        self.rules: list[Any] = []
        self.term: Any = None
        self.where: list[str] = []

    def __str__(self) -> str:
        return "\n  ".join([self.message, *self.where])

    def __reduce__(self) -> tuple[Any, ...]:
        # The ball and the rules are the resolver's own, and may be too deep for pickle.
        return PrologError, (None, self.message), {"term": self.term, "where": self.where}


class TermError(FraclogError):
    """A bad declaration or grammar rule.

    Args:
        message: What is said if a file is being loaded.
        formal: What catch/3 sees, as error(Formal, _), if a program is running.
    """

    def __init__(self, message: str, formal: Term = None) -> None:
        super().__init__(message)
        self.formal = formal


class Halt(FraclogError):  # noqa: N818 - a request, not a fault
    """The program called halt/0 or halt/1."""

    def __init__(self, status: int = 0) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return f"the program halted with status {self.status}"


class IsoError(PrologError):
    """The term error(Formal, Context), as ISO has built-ins throw it.

    Args:
        formal: What is wrong, such as type_error(integer, a).
        culprit: The predicate to name in the context. By default it is the running built-in.
    """

    def __init__(self, formal: Term, culprit: Key | None = None) -> None:
        super().__init__(("error", formal, Ref()))
        if culprit is not None:
            self.blame(culprit)

    def blame(self, culprit: Key) -> "IsoError":
        """Name the predicate `culprit` in the context, unless one is named already."""
        return self._with_context((":", "system", indicator(culprit)))

    def blame_function(self, culprit: Key) -> "IsoError":
        """As `blame`, for an arithmetic function, which belongs to no module."""
        return self._with_context(indicator(culprit))

    def _with_context(self, culprit: Term) -> "IsoError":
        if type(self.ball[2]) is Ref:
            self.ball = ("error", self.ball[1], ("context", culprit, Ref()))
        return self


def indicator(key: Key) -> Term:
    """The term Name/Arity."""
    return ("/", *key)


def instantiation_error() -> IsoError:
    """The error for an unbound variable where a value is needed."""
    return IsoError("instantiation_error")


def type_error(kind: Term, culprit: Term) -> IsoError:
    """The error for a dereferenced `culprit` that is not of this `kind`, or is still unbound."""
    return (
        instantiation_error() if type(culprit) is Ref else IsoError(("type_error", kind, culprit))
    )


def domain_error(domain: str, culprit: Term) -> IsoError:
    """The error for a `culprit` of the right type whose value is outside `domain`."""
    return IsoError(("domain_error", domain, culprit))


def existence_error(kind: str, culprit: Term) -> IsoError:
    """The error for a `culprit` that names no procedure, stream or other `kind` of thing."""
    return IsoError(("existence_error", kind, culprit))


def permission_error(action: str, kind: str, culprit: Term) -> IsoError:
    """The error for an `action` that may not be done to `culprit`, a thing of this `kind`."""
    return IsoError(("permission_error", action, kind, culprit))


def evaluation_error(kind: str) -> IsoError:
    """The error for arithmetic that has no value, of a `kind` such as zero_divisor."""
    return IsoError(("evaluation_error", kind))


CATCHABLE = (PrologError, CyclicTermError, TermError)
"""What catch/3 can take. A limit, a timeout and halt/0 pass it by."""


def as_thrown(error: Exception) -> PrologError:
    """One of the `CATCHABLE` errors as catch/3 sees it."""
    if isinstance(error, PrologError):
        return error
    if isinstance(error, TermError):
        return IsoError(error.formal)
    # The cyclic term is left out, since nothing could copy or print it.
    return IsoError(("representation_error", "acyclic_term"))
