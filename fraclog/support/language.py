"""The one protocol that both backends speak."""

from typing import Any, Protocol


class LanguageGenerator(Protocol):
    """A chaotic network, which says symbols, or an IRAAM, which says the sentences it holds."""

    def generate(self, n: int, seed: int = 0) -> list[Any]:
        """The first `n` symbols or sentences, or all of them if there are fewer.

        Each is a value that a query accepts. The same seed gives the same list.
        """
        ...
