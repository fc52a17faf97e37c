"""Stated limits. Each is declared beside the code that it guards, and listed in the manual."""

import os
from typing import NamedTuple

from fraclog.support.errors import LimitError


class Limit(NamedTuple):
    """A ceiling on `what`, which the environment variable FRACLOG_MAX_<name> overrides."""

    name: str
    default: int
    what: str

    @property
    def variable(self) -> str:
        """The name of the environment variable that sets the limit."""
        return f"FRACLOG_MAX_{self.name}"

    @property
    def value(self) -> int:
        """The limit now in force."""
        setting = os.environ.get(self.variable)
        try:
            return self.default if setting is None else int(setting)
        except ValueError:
            raise LimitError(f"{self.variable} must be a whole number, not {setting!r}") from None

    def refusal(self) -> str:
        """The message for a job that is past the limit."""
        return f"{self.what} is past the limit of {self.value:,}; set {self.variable} to raise it"

    def check(self, amount: float) -> None:
        """Raise a LimitError if `amount` is past the limit."""
        if amount > self.value:
            raise LimitError(self.refusal())
