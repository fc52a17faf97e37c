"""Hill-climbing and the closed form for aⁿbⁿ ∪ aⁿbⁿ⁺¹, and hill-climbing toward other sets.

Run as `python benchmarks/anbn.py`. Every verdict comes from decoding every pixel.
"""

from statistics import median
from time import process_time

from fraclog.experiments.anbn import largest_n, verdict
from fraclog.raam import anbn, anbn_strings, climb_strings

OTHER_SETS = [
    "ab ba",
    "aa aaa aaaa",
    "ab abab ababab",
    "01 10 010 101",
    "ab bc abc",
    "at cat",
    "ab cd abcd",
]


def climbs(name: str, strings: list[str], resolution: int | None, seeds: int) -> None:
    results, seconds = [], []
    for seed in range(seeds):
        start = process_time()
        results.append(climb_strings(strings, resolution, seed=seed, closest=True))
        seconds.append(process_time() - start)
    print(
        f"{name}, resolution {resolution or 'free'}: "
        f"{sum(result.exact for result in results)} of {seeds} exact, "
        f"median {median(result.steps for result in results):,.0f} steps, "
        f"median {median(seconds):.2f} s, slowest {max(seconds):.2f} s"
    )


def closed_form() -> None:
    inexact = [size for size in range(4, 513) if largest_n(anbn(size)) is None]
    print(f"closed form, resolutions 4 to 512 that are not exact: {inexact or 'none'}")
    for size in (2**power for power in range(3, 14)):
        start = process_time()
        n = largest_n(anbn(size))
        print(f"closed form, resolution {size}: {verdict(n)}, {process_time() - start:.2f} s")


def main() -> None:
    climb_strings(["ab"])  # compile the kernels outside the timings
    closed_form()
    for resolution in (16, 64, None):
        climbs("n ≤ 5", anbn_strings(5), resolution, seeds=20)
    for strings in OTHER_SETS:
        climbs(strings, strings.split(), None, seeds=5)


if __name__ == "__main__":
    main()
