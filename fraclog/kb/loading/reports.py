"""The warnings and the errors of one load."""

import warnings
from collections.abc import Iterable

from fraclog.prolog.syntax.parsing.diagnosis import NO_CLPFD, PrologSyntaxError, SyntaxProblem
from fraclog.support.errors import FraclogWarning
from fraclog.support.text import printable

MOST_WARNINGS = 100


class Reports:
    """Holds warnings until a goal is about to run or the load succeeds, and errors until it ends.

    Args:
        quiet: Whether to drop the warnings.
    """

    def __init__(self, *, quiet: bool) -> None:
        self.problems: list[SyntaxProblem] = []
        self._quiet = quiet
        self._waiting: list[str] = []
        self._count = 0
        self._overlaps: set[str] = set()
        self._about_clpfd: str | None = None

    def warn(self, message: str) -> None:
        """Add a warning."""
        if message.endswith(NO_CLPFD):  # kept to the last, since an error may say the same
            self._about_clpfd = self._about_clpfd or message
            return
        self._count += 1
        if self._count <= MOST_WARNINGS:
            self._waiting.append(message)

    def show_waiting(self) -> None:
        """Give the warnings so far, so that they come before a goal's output."""
        if self.problems:  # the load will fail, and a warning might quote a file that is private
            return
        waiting, self._waiting = self._waiting, []
        for message in () if self._quiet else waiting:
            # Attributed to the program's text, not to a line of ours, and shown at every load.
            warnings.warn_explicit(printable(message), FraclogWarning, "fraclog", 0)

    def raise_problems(self) -> None:
        """Raise the errors together, if there are any."""
        problems, self.problems[:] = list(self.problems), []
        of_clpfd = [problem for problem in problems if problem.message.endswith(NO_CLPFD)]
        if problems and (of_clpfd or self._about_clpfd):
            problems = [(of_clpfd or problems)[0]._replace(message=NO_CLPFD)]
        if problems:
            self._waiting, self._about_clpfd = [], None
            raise PrologSyntaxError(problems)

    def finish(self, overlaps: Iterable[str]) -> None:
        """Give the last warnings, with those of `overlaps` that have not been given."""
        for message in overlaps:
            if message not in self._overlaps:
                self._overlaps.add(message)
                self.warn(message)
        if self._about_clpfd:
            self._waiting.append(self._about_clpfd)
        if self._count > MOST_WARNINGS:
            self._waiting.append(f"and {self._count - MOST_WARNINGS:,} more warnings")
        self._count, self._about_clpfd = 0, None
        self.show_waiting()
