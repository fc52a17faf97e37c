"""Conditional compilation: the directives if/1, elif/1, else and endif."""

from collections.abc import Callable
from dataclasses import dataclass

from fraclog.prolog.errors import TermError
from fraclog.prolog.terms import Term, key_of
from fraclog.prolog.terms.walks import is_compound


@dataclass
class _Condition:
    position: int
    active: bool
    settled: bool
    """Whether no later branch can be taken."""


class Conditions:
    """The if/1 directives that are open in one file.

    Args:
        holds: Decides a condition.
    """

    def __init__(self, holds: Callable[[Term], bool]) -> None:
        self._holds = holds
        self._open: list[_Condition] = []
        self.skipping = False
        """Whether the text at this point is in a branch that was not taken."""

    @property
    def unclosed(self) -> int | None:
        """The position of an if/1 that has had no endif, if there is one."""
        return self._open[-1].position if self._open else None

    def follow(self, directive: Term, position: int) -> bool:
        """Act on if/1, elif/1, else or endif. False for any other directive.

        Args:
            directive: What follows the `:-`.
            position: Where it stands in the text.
        """
        if is_compound(directive, "if", 1):
            self._open.append(_Condition(position, active=False, settled=self.skipping))
        elif not (is_compound(directive, "elif", 1) or directive in ("else", "endif")):
            return False
        if not self._open:
            raise TermError(f"this {key_of(directive)[0]} has no if before it")
        branch = self._open[-1]
        if directive == "endif":
            self._open.pop()
        elif branch.settled:
            branch.active = False
        else:
            branch.active = branch.settled = directive == "else" or self._holds(directive[1])
        self.skipping = bool(self._open) and not self._open[-1].active
        return True
