"""An error on its way from where it was raised to the catch/3 that takes it, or to the user."""

from collections.abc import Sequence
from itertools import islice

from fraclog.prolog.engine.linking import Frame
from fraclog.prolog.engine.runtime.callers import Origin, chain, compiled_origin, waiting_rules
from fraclog.prolog.errors import IsoError, PrologError, as_thrown, evaluation_error
from fraclog.prolog.terms import Key
from fraclog.prolog.terms.walks import CyclicTermError, copy

_MOST_FRAMES = 1000
"""How far out to look for the rules that an uncaught error names."""


def in_flight(raised: Exception, frame: Frame) -> PrologError:
    """An error as catch/3 sees it, with a ball that backtracking cannot change.

    Args:
        raised: One of the `CATCHABLE` errors, or an OverflowError.
        frame: The frame whose step raised it.
    """
    if isinstance(raised, OverflowError):
        if compiled_origin(raised) is None:
            raise raised
        # Inline arithmetic has met a float, and an integer too large to become one.
        raised = evaluation_error("float_overflow").blame(("is", 2))
    error = as_thrown(raised)
    if isinstance(error, IsoError) and (culprit := _culprit(raised, frame)):
        error.blame(culprit)
    if error.constrain is None:
        try:
            error.ball = copy(error.ball)
        except CyclicTermError as cyclic:
            return as_thrown(cyclic)
    return error


def _culprit(raised: Exception, frame: Frame) -> Key | None:
    """The built-in that raised an error, be it the frame's step or called by compiled code."""
    origin = compiled_origin(raised)
    return (origin and origin.builtin) or getattr(frame[0], "owner", None)


def uncaught(error: PrologError, raised: Exception, starts: Sequence[Frame]) -> PrologError:
    """An error that nothing caught, with the rules that were running.

    Args:
        error: The error, from `in_flight`.
        raised: The exception that it began as.
        starts: The first frame of each stretch of the continuation, the innermost first.
    """
    rules, innermost, _ = compiled_origin(raised) or Origin([], starts[0])
    frames = (frame for start in [innermost, *starts[1:]] for frame in chain(start))
    result = PrologError(error.ball, error.message)
    result.where = error.where
    result.rules = [*rules, *waiting_rules(islice(frames, _MOST_FRAMES))]
    return result
