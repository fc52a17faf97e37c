"""The one protocol that both backends speak."""

from typing import Any, Protocol


class LanguageGenerator(Protocol):
    """A chaotic network, which says symbols, or an IRAAM, which says the sentences it holds."""

    def generate(self, n: int, seed: int = 0) -> list[Any]:
        """The first symbols or sentences, each a value that a query accepts.

        Args:
            n: How many. If the language has fewer, all are given.
            seed: The same seed gives the same list.
        """
        ...
