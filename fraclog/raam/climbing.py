"""Hill-climbing a decoder toward a set of strings (Levy and Pollack, section 5).

The paper names the method only. The fitness, the mutation and the restarts are ours.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from statistics import fmean

import numpy as np

from fraclog.raam.genes import SHAPE, express, mutate, seeded
from fraclog.raam.pixels import PixelDecoder, check_resolution
from fraclog.raam.transients import fingerprint, fingerprints
from fraclog.support.errors import FitError, FraclogError
from fraclog.support.limits import Limit
from fraclog.support.progress import progress
from fraclog.support.text import counted

GRID = Limit("CLIMB_RESOLUTION", 1024, "the pixel resolution of a hill-climb")

PATIENCE = 1000  # steps without a gain before a restart
RESOLUTIONS = (4, 6, 8, 16, 32)  # few pixels say few wrong strings; long strings need many
SATURATION = 60  # ties are accepted, so unclipped genes would drift without end


@dataclass(frozen=True)
class Climb:
    """The best decoder of a search, and how its language differs from the target."""

    decoder: PixelDecoder
    steps: int
    missing: list[str]
    wrong: list[str]

    @property
    def exact(self) -> bool:
        return not (self.missing or self.wrong)

    def __str__(self) -> str:
        faults = [
            f"{len(strings)} {kind} ({_some(strings)})"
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

    Without a `resolution`, the restarts take turns on grids of 4 to 32 pixels a side.
    Failure is a FitError, unless `closest` asks for the best decoder found, exact or not.

    >>> climb_strings(["ab", "aab", "aaab"]).decoder.language()
    ['ab', 'aab', 'aaab']
    """
    target = _target(strings)
    if steps < 1:
        raise FraclogError(f"a search needs at least one step, not {steps}")
    if not closest:
        _check_possible(target)
    resolutions = RESOLUTIONS if resolution is None else (resolution,)
    check_resolution(max(resolutions))
    GRID.check(max(resolutions))  # every step decodes every pixel
    decoder, taken = _search(target, resolutions, seeded(seed), steps)
    language = decoder.language()  # the search compared hashes; the verdict compares strings
    missing = sorted(target.difference(language), key=_shortest_first)
    climb = Climb(decoder, taken, missing, [s for s in language if s not in target])
    if not (climb.exact or closest):
        raise FitError(
            f"no exact decoder was found: the closest has {climb}; "
            "try more steps, another seed or another resolution, or accept the closest"
        )
    return climb


def _target(strings: Iterable[str]) -> set[str]:
    if isinstance(strings, str) or not (target := set(strings)):
        raise FraclogError("give a list of one or more strings to climb toward, such as ab and abb")
    if not all(isinstance(string, str) and string for string in target):
        raise FraclogError("each string to climb toward must be text of one letter or more")
    return target


def _check_possible(target: set[str]) -> None:
    """A pixel's children are pixels too, so a language holds both halves of each of its strings."""
    parts = target.union(*target)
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
        for step, (fitness, decoder) in enumerate(_walk(target, resolutions, rng), 1):
            advance()
            if fitness > record:
                record, best = fitness, decoder
            if record == len(target) or step >= steps:
                break
    return best, step


def _alphabets(target: set[str]) -> list[str]:
    """Ways to share the letters out. Those that come early in strings take the left addresses."""
    places = defaultdict(list)
    for string in sorted(target):
        for place, letter in enumerate(string):
            places[letter].append((place + 0.5) / len(string))
    letters = "".join(sorted(places, key=lambda letter: fmean(places[letter])))
    if len(letters) == 1:  # there are two maps, so two letters even if one is never said
        letters += "a" if letters == "b" else "b"
    means = [fmean(own) for own in places.values()]
    early = {sum(mean < middle for mean in means) for middle in (0.45, 0.55)}
    cuts = {min(max(count, 1), len(letters) - 1) for count in early}
    return [_halves(letters[:cut], letters[cut:]) for cut in sorted(cuts)]


def _halves(left: str, right: str) -> str:
    """An alphabet in which the letters of `left` fill the addresses that begin with L."""
    turns = 1 << (max(len(left), len(right)) - 1).bit_length()
    return "".join(half[n * len(half) // turns] for half in (left, right) for n in range(turns))


def _walk(
    target: set[str], resolutions: Sequence[int], rng: np.random.Generator
) -> Iterator[tuple[float, PixelDecoder]]:
    """Every decoder tried by an endless series of climbs, with its fitness."""
    for resolution, alphabet in cycle(product(resolutions, _alphabets(target))):
        wanted = {fingerprint([alphabet.index(letter) for letter in string]) for string in target}
        trial = genes = rng.normal(0, 5, SHAPE)
        height, idle = -np.inf, 0
        while idle < PATIENCE:
            decoder = PixelDecoder(express(trial), resolution, alphabet)
            fitness = _fitness(decoder, wanted)
            yield fitness, decoder
            idle = 0 if fitness > height else idle + 1
            if fitness >= height:
                genes, height = trial, fitness
            trial = mutate(genes, 10 ** rng.uniform(-1.7, 0.7), rng).clip(-SATURATION, SATURATION)


def _fitness(decoder: PixelDecoder, wanted: set[int]) -> float:
    """Distinct wanted strings, less half the wrong ones: a new string may bring a stray."""
    said = fingerprints(*decoder.tables, decoder.transients, decoder.attractor, decoder.letters)
    found = len(wanted.intersection(said.tolist()))
    return found - (len(said) - found) / 2


def _shortest_first(string: str) -> tuple[int, str]:
    return len(string), string


def _some(strings: list[str]) -> str:
    shown = [string if len(string) <= 30 else f"{string[:30]}..." for string in strings[:5]]
    return " ".join(shown + ["..."] * (len(strings) > 5))
