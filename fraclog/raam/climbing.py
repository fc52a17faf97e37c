"""Hill-climbing a decoder toward a set of strings (Levy and Pollack, section 5).

The paper names the method only. The fitness, the mutation and the restarts are ours. This module
puts out the fittest decoder that it met, and how its language differs from the strings.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from statistics import fmean

import numpy as np

from fraclog.raam.mutation import GENES_SHAPE, decoder_of, mutate
from fraclog.raam.pixels import PixelDecoder, check_resolution
from fraclog.raam.transients import fingerprint, fingerprints
from fraclog.support.checks import whole_number
from fraclog.support.errors import FitError, FraclogError
from fraclog.support.limits import Limit
from fraclog.support.progress import progress
from fraclog.support.text import counted

CLIMB_RESOLUTION = Limit("CLIMB_RESOLUTION", 1024, "the pixel resolution of a hill-climb")

PATIENCE = 1000  # steps without a gain before a restart
RESOLUTIONS = (4, 6, 8, 16, 32)  # few pixels say few wrong strings; long strings need many
LARGEST_GENE = 60  # ties are accepted, so unclipped genes would drift without end


@dataclass(frozen=True)
class Climb:
    """The best decoder of a search, and how its language differs from the target.

    Attributes:
        decoder: The decoder, on the grid where it was found.
        steps: How many decoders were tried.
        missing: The target's strings that it does not say.
        wrong: The strings that it says and should not.
    """

    decoder: PixelDecoder
    steps: int
    missing: list[str]
    wrong: list[str]

    @property
    def exact(self) -> bool:
        """Whether the decoder says all and only the target's strings."""
        return not (self.missing or self.wrong)

    def __str__(self) -> str:
        faults = [
            f"{len(strings)} {kind} ({_first_few(strings)})"
            for kind, strings in (("missing", self.missing), ("wrong", self.wrong))
            if strings
        ]
        steps = counted(self.steps, "step")
        return f"{', '.join(faults) or 'all and only the strings'} after {steps}"


def climb_strings(
    strings: Iterable[str],
    resolution: int | None = None,
    *,
    seed: int = 0,
    steps: int = 200_000,
    closest: bool = False,
) -> Climb:
    """Search for a decoder whose language is all and only `strings`.

    Args:
        strings: The target. Each must split into two parts that are letters or other strings.
        resolution: The number of pixels a side. By default the restarts take turns on 4 to 32.
        seed: Fixes the search.
        steps: The most decoders to try.
        closest: Return the best decoder found, exact or not, in place of raising a FitError.

    >>> climb_strings(["ab", "aab", "aaab"]).decoder.language()
    ['ab', 'aab', 'aaab']
    """
    target = _target(strings)
    steps = whole_number(steps, "the number of steps", least=1)
    rng = np.random.default_rng(whole_number(seed, "the seed"))
    if not closest:
        _check_possible(target)
    resolutions = RESOLUTIONS if resolution is None else (resolution,)
    check_resolution(max(resolutions))
    CLIMB_RESOLUTION.check(max(resolutions))  # every step decodes every pixel
    decoder, taken = _search(target, resolutions, rng, steps)
    language = decoder.language()  # the search compared hashes; the verdict compares strings
    missing = sorted(target.difference(language), key=_shortest_first)
    wrong = [string for string in language if string not in target]
    climb = Climb(decoder, taken, missing, wrong)
    if not (climb.exact or closest):
        raise FitError(
            f"no exact decoder was found: the closest has {climb}; "
            "try more steps, another seed or another resolution, or accept the closest"
        )
    return climb


def _target(strings: Iterable[str]) -> set[str]:
    target = set() if isinstance(strings, str) else set(strings)
    if not target:
        raise FraclogError("give a list of one or more strings to climb toward, such as ab and abb")
    if not all(isinstance(string, str) and string for string in target):
        raise FraclogError("each string to climb toward must be text of one letter or more")
    return target


def _check_possible(target: set[str]) -> None:
    """A pixel's children are pixels too, so a language holds both halves of each of its strings."""
    parts = target.union(*target)  # the strings and their letters
    sizes = {len(part) for part in parts}
    for string in sorted(target, key=_shortest_first):
        if len(string) == 1:
            raise FitError(
                f"no decoder says {string!r}: a tree has two leaves or more; leave it out"
            )
        if not any(string[:size] in parts and string[size:] in parts for size in sizes):
            raise FitError(
                f"no decoder says only these strings: {string!r} must split into two parts, each "
                f"a letter or another of the strings; add {string[1:]!r}, or accept the closest"
            )


def _search(
    target: set[str], resolutions: Sequence[int], rng: np.random.Generator, steps: int
) -> tuple[PixelDecoder, int]:
    """The fittest decoder met in `steps` steps or up to the first exact one, and the steps used."""
    record = -np.inf
    with progress("climbing", steps, "step") as advance:
        for step, (fitness, decoder) in enumerate(_trials(target, resolutions, rng), 1):
            advance()
            if fitness > record:
                record, best = fitness, decoder
            if record == len(target) or step >= steps:
                break
    return best, step


def _alphabets(target: set[str]) -> list[str]:
    """Ways to share the letters out. Those that come early in strings take the left addresses."""
    positions = defaultdict(list)  # where each letter stands, from 0 (the start) to 1 (the end)
    for string in sorted(target):
        for place, letter in enumerate(string):
            positions[letter].append((place + 0.5) / len(string))
    mean_position = {letter: fmean(found) for letter, found in positions.items()}
    letters = "".join(sorted(mean_position, key=mean_position.__getitem__))
    if len(letters) == 1:  # there are two maps, so two letters even if one is never said
        letters += "a" if letters == "b" else "b"
    cuts = set()
    for middle in (0.45, 0.55):  # a letter that keeps to the middle is tried on either side
        early = sum(position < middle for position in mean_position.values())
        cuts.add(min(max(early, 1), len(letters) - 1))  # each map needs a letter
    return [_split_alphabet(letters[:cut], letters[cut:]) for cut in sorted(cuts)]


def _split_alphabet(left: str, right: str) -> str:
    """An alphabet in which the letters of `left` fill the addresses that begin with L."""
    # Both halves are stretched to the same power of two, by repeating letters.
    turns = 1 << (max(len(left), len(right)) - 1).bit_length()
    return "".join(half[n * len(half) // turns] for half in (left, right) for n in range(turns))


def _trials(
    target: set[str], resolutions: Sequence[int], rng: np.random.Generator
) -> Iterator[tuple[float, PixelDecoder]]:
    """Every decoder tried by an endless series of climbs, with its fitness."""
    for resolution, alphabet in cycle(product(resolutions, _alphabets(target))):
        wanted = {fingerprint([alphabet.index(letter) for letter in string]) for string in target}
        trial = genes = rng.normal(0, 5, GENES_SHAPE)
        best_fitness, steps_without_gain = -np.inf, 0
        while steps_without_gain < PATIENCE:
            decoder = PixelDecoder(decoder_of(trial), resolution, alphabet)
            fitness = _fitness(decoder, wanted)
            yield fitness, decoder
            steps_without_gain = 0 if fitness > best_fitness else steps_without_gain + 1
            if fitness >= best_fitness:  # fitness is flat almost everywhere, so ties must move
                genes, best_fitness = trial, fitness
            scale = 10 ** rng.uniform(-1.7, 0.7)  # from 0.02 to 5: nudges and leaps alike
            trial = mutate(genes, scale, rng).clip(-LARGEST_GENE, LARGEST_GENE)


def _fitness(decoder: PixelDecoder, wanted: set[int]) -> float:
    """Distinct wanted strings, less half the wrong ones: a new string may bring a stray."""
    said = fingerprints(*decoder.children, decoder.transients, decoder.attractor, decoder.letters)
    found = len(wanted.intersection(said.tolist()))
    return found - (len(said) - found) / 2


def _shortest_first(string: str) -> tuple[int, str]:
    return len(string), string


def _first_few(strings: list[str]) -> str:
    shown = [string if len(string) <= 30 else f"{string[:30]}..." for string in strings[:5]]
    if len(strings) > len(shown):
        shown.append("...")
    return " ".join(shown)
