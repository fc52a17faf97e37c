"""How the tracer and the like are told what a machine does."""

from fraclog.prolog.engine.linking import Frame, Procedure
from fraclog.prolog.terms import Term


class Monitor:
    """Something that sees every call. While a machine has one, it interprets every clause."""

    def call(self, goal: Term, procedure: Procedure, k: Frame) -> Frame | None:
        """The continuation that a goal should have in place of `k`, or None if it must fail."""
        return k

    def failing(self) -> None:
        """Backtracking is about to undo the trail."""

    def retrying(self, frame: Frame) -> Frame:
        """What to run in place of the choice point `frame`, to which backtracking has come."""
        return frame

    def throwing(self) -> None:
        """An error is about to undo the trail."""
