"""How close a network is to a machine. The paper judges that by eye; these measures are ours."""

from typing import NamedTuple

from fraclog.chaos.analysis.dynamics import lyapunov_exponent, repeats
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.networks.network import Network
from fraclog.chaos.symbols import word_distance, word_frequencies
from fraclog.support.checks import whole_number


class Evaluation(NamedTuple):
    """How a free-running network compares with a machine.

    `errors` of its `symbols` were ungrammatical. Its Lyapunov `exponent` and the machine's
    `entropy_rate` are in nats. `distance` is the word distance, and `repeats` says whether a
    state came twice.
    """

    symbols: int
    errors: int
    exponent: float
    entropy_rate: float
    distance: float
    repeats: bool

    @property
    def grammatical(self) -> bool:
        """Whether under 1 symbol in 1,000 is an error."""
        return self.errors < self.symbols / 1000

    @property
    def good(self) -> bool:
        """Grammatical, as unpredictable as the machine, close to it in words, and aperiodic."""
        unpredictable = abs(self.exponent - self.entropy_rate) <= 0.15 * self.entropy_rate
        return self.grammatical and unpredictable and self.distance < 0.05 and not self.repeats

    def __str__(self) -> str:
        return (
            f"{self.errors:,} of {self.symbols:,} symbols ungrammatical, "
            f"Lyapunov exponent {self.exponent:.3f} for an entropy rate of "
            f"{self.entropy_rate:.3f}, word distance {self.distance:.3f}"
            f"{', and the state repeats' if self.repeats else ''}"
        )


def evaluate(network: Network, machine: Machine, n: int = 100_000, seed: int = 0) -> Evaluation:
    """Run a network for `n` symbols and hold it against a machine, on words of six symbols.

    Args:
        network: The network to run.
        machine: What it should say.
        n: How many symbols to generate.
        seed: Picks the starting state.

    >>> from fraclog.chaos import compile, load_machine
    >>> network = compile(load_machine("even"))
    >>> [evaluate(network, load_machine(name)).good for name in ("even", "golden_mean")]
    [True, False]
    """
    whole_number(n, "the number of symbols", least=6)
    symbols = network.generate(n, seed)
    return Evaluation(
        n,
        machine.errors(symbols),
        lyapunov_exponent(network, n, seed),
        machine.entropy_rate(),
        word_distance(word_frequencies(symbols), machine.word_distribution()),
        repeats(network, n, seed),
    )
