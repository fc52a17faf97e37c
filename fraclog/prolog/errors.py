"""Prolog's exceptions, and the error terms of ISO/IEC 13211-1, section 7.12."""

from fraclog.prolog.terms import Key, Ref, Term
from fraclog.prolog.terms.walks import CyclicTermError
from fraclog.support.errors import FraclogError


class PrologError(FraclogError):
    """A thrown term. If no catch/3 takes it, the caller gets it with a message."""

    def __init__(self, term: Term, message: str = "") -> None:
        super().__init__(term, message)
        self.term = term
        self.message = message

    def __str__(self) -> str:
        return self.message


class TermError(FraclogError):
    """A bad declaration or grammar rule, which loading words and catch/3 sees as `formal`."""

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


class Fault(PrologError):  # noqa: N818
    """The term error(Formal, Context). If it names no culprit, the machine names the built-in."""

    def __init__(self, formal: Term, culprit: Key | None = None) -> None:
        super().__init__(("error", formal, Ref()))
        if culprit is not None:
            self.blame(culprit)

    def blame(self, culprit: Key) -> "Fault":
        if type(self.term[2]) is Ref:
            self.term = (*self.term[:2], ("context", (":", "system", indicator(culprit)), Ref()))
        return self


def indicator(key: Key) -> Term:
    return ("/", *key)


def instantiation_error() -> Fault:
    return Fault("instantiation_error")


def type_error(kind: str, culprit: Term) -> Fault:
    """The error for a dereferenced term that is not of this kind, or not yet anything."""
    return instantiation_error() if type(culprit) is Ref else Fault(("type_error", kind, culprit))


def domain_error(domain: str, culprit: Term) -> Fault:
    return Fault(("domain_error", domain, culprit))


def existence_error(kind: str, culprit: Term) -> Fault:
    return Fault(("existence_error", kind, culprit))


def permission_error(action: str, kind: str, culprit: Term) -> Fault:
    return Fault(("permission_error", action, kind, culprit))


def evaluation_error(kind: str) -> Fault:
    return Fault(("evaluation_error", kind))


CATCHABLE = (PrologError, CyclicTermError, TermError)


def as_thrown(error: FraclogError) -> PrologError:
    """One of the `CATCHABLE` errors as catch/3 sees it."""
    if isinstance(error, PrologError):
        return error
    if isinstance(error, TermError):
        return Fault(error.formal)
    # The cyclic term is left out, since nothing could copy or print it.
    return Fault(("representation_error", "acyclic_term"))
