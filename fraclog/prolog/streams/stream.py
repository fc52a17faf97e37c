"""What every stream has: a name, and the properties that it was opened with."""

from itertools import count

from fraclog.prolog.terms import Term

_numbers = count(1)


class Stream:
    """What input and output have in common.

    Args:
        name: The atom by which a program knows it. By default one is made up.
    """

    def __init__(self, name: str | None = None) -> None:
        self.name = name or f"<stream>({next(_numbers)})"
        self.properties: dict[str, Term] = {"type": "text"}
        """How it was opened, by the names that stream_property/2 gives: mode, alias and so on."""

    def is_terminal(self) -> bool:
        """Whether a person is at its other end."""
        return False

    def close(self) -> None:
        """Give up whatever the stream holds open."""
