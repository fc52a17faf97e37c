"""aⁿbⁿ ∪ aⁿbⁿ⁺¹ by hill-climbing and in closed form (Levy and Pollack, section 5)."""

from pathlib import Path
from statistics import median

from matplotlib.figure import Figure

from fraclog.plots.canvas import BLUE, new_figure, save_figure
from fraclog.plots.pixels import plot_derivation, plot_lengths
from fraclog.raam import PixelDecoder, anbn, anbn_strings, climb_strings
from fraclog.support.progress import progress

SEEDS = range(20)
RESOLUTIONS = [2**power for power in range(3, 12)]


def run(folder: Path) -> str:
    """Climb from twenty seeds, decode the closed form on nine grids, and return the report.

    Args:
        folder: Where the figures are saved.
    """
    climbs = []
    with progress("climbing from each seed", len(SEEDS), "seed") as advance:
        for seed in SEEDS:
            climbs.append(climb_strings(anbn_strings(5), 16, seed=seed, closest=True))
            advance()
    steps = [climb.steps for climb in climbs]
    largest = {resolution: largest_n(anbn(resolution)) for resolution in RESOLUTIONS}
    save_figure(_picture(climbs[0].decoder, largest), folder / "anbn.png")
    return "\n".join(
        [
            "aⁿbⁿ ∪ aⁿbⁿ⁺¹, by decoding every pixel",
            f"hill-climbing to n ≤ 5 at resolution 16: {sum(climb.exact for climb in climbs)} of "
            f"{len(climbs)} seeds exact, in a median of {median(steps):,.0f} steps "
            f"and at most {max(steps):,}",
            *(f"closed form at resolution {size}: {verdict(n)}" for size, n in largest.items()),
        ]
    )


def largest_n(decoder: PixelDecoder) -> int | None:
    """The n up to which the decoder says all and only the language, or None if there is none.

    Args:
        decoder: A decoder whose letters are a and b.
    """
    language = decoder.language()
    n = len(language) // 2
    return n if language == anbn_strings(n) else None


def verdict(n: int | None) -> str:
    """A result of `largest_n`, in words.

    Args:
        n: The result.
    """
    return "not exact" if n is None else f"all and only, n ≤ {n}"


def _picture(climbed: PixelDecoder, largest: dict[int, int | None]) -> Figure:
    figure = new_figure(15, 5.2)
    learned, derived, growth = figure.subplots(1, 3)
    plot_lengths(climbed, learned)
    learned.set_title("hill-climbed, resolution 16")
    derivation = anbn(16).derive(0.99, 0.4)
    plot_derivation(anbn(16), derivation, derived)
    derived.set_title(f"closed form, resolution 16: {derivation.sentence}")
    exact = {size: n for size, n in largest.items() if n}
    growth.loglog(list(exact), list(exact.values()), "o-", color=BLUE)
    for size, n in exact.items():
        growth.annotate(str(n), (size, n), (-4, 5), textcoords="offset points", ha="right")
    growth.set(title="closed form", xlabel="resolution", ylabel="largest n", box_aspect=1)
    growth.margins(0.1)
    return figure
