"""Discs, margins and times of `climb` and `learn` over many seeds: the tables of docs/fitting.md.

python benchmarks/fitting.py climb --seeds 40 examples/small/paper6.pl
python benchmarks/fitting.py learn examples/small/*.pl
"""

import argparse
import math
import warnings
from pathlib import Path
from statistics import median
from time import process_time

import fraclog
from fraclog.fitting.problem import pose_problem
from fraclog.kb.knowledge_base import loader_of


def trial(path, method, seed, steps, keep):
    """Discs, margin and CPU seconds of one run, checked against the source; None if it fails."""
    kb, start = fraclog.load(path), process_time()
    try:
        kb.fit(method, seed=seed, steps=steps, seconds=math.inf)
    except fraclog.FitError:
        return None
    spent, certificate = process_time() - start, kb.check(path)
    if keep:
        kb.save(keep / f"{path.stem}-{method}-{seed}.npz")
    return (certificate.discs, certificate.margin, spent) if certificate.exact else None


def spread(values, form):
    """The median, and the range if there is one."""
    low, middle, high = (format(f(values), form) for f in (min, median, max))
    return middle if low == high else f"{middle} ({low} to {high})"


def row(path, trials):
    kb, exact = fraclog.load(path), [result for result in trials if result]
    problem = pose_problem(list(loader_of(kb).store.clauses()))
    cells = [path.stem, len(problem.facts), len(problem.symbols), len(kb.model.radii)]
    cells.append(f"{len(exact)} of {len(trials)}")
    cells += map(spread, zip(*exact, strict=True), ("g", ".2g", ".2g"))
    return "| " + " | ".join(map(str, cells)) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("method", choices=["climb", "learn"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each model here")
    options = parser.parse_args()
    warnings.simplefilter("ignore", fraclog.FraclogWarning)
    fraclog.loads("p(a).").fit(options.method)  # compiling is no part of any run's time
    print("| file | facts | symbols | `pack` | exact | discs | margin | CPU seconds |")
    print("|---" * 8 + "|")
    for path in options.files:
        trials = [
            trial(path, options.method, seed, options.steps, options.keep)
            for seed in range(options.seeds)
        ]
        print(row(path, trials), flush=True)


if __name__ == "__main__":
    main()
