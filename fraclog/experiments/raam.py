"""The threshold test, and the attractor test that replaces it (Levy and Pollack, sections 3, 4)."""

from collections import Counter
from pathlib import Path

import numpy as np

from fraclog.plots.canvas import save_figure
from fraclog.plots.raam import plot_terminal_tests
from fraclog.raam import Outcome, PixelDecoder, Raam, Tree, read_trees, train_raam, write_tree
from fraclog.raam.trees import trees_with

TRAINING = "(a b) (a (a b)) (b (a b)) ((a b) a)"  # the trees that section 3 names
LEAVES = 5
RESOLUTION = 64
SEEDS = range(10)


def run(folder: Path) -> str:
    """Train at three widths, try unseen trees, compare the terminal tests; return the report.

    Args:
        folder: Where the figures are saved.
    """
    trained = read_trees(TRAINING)
    small = [tree for leaves in range(2, LEAVES + 1) for tree in trees_with(leaves, "ab")]
    others = [tree for tree in small if tree not in trained]
    raams = [train_raam(trained, width, closest=True) for width in (2, 4, 16)]
    lines = [f"Classic RAAM trained on {TRAINING}, and tried on trees of up to {LEAVES} leaves"]
    for raam in raams:
        lines.append(f"width {raam.width}, trained: {_tally(raam, trained)}")
        lines.append(f"width {raam.width}, unseen:  {_tally(raam, others)}")
    return "\n".join([*lines, *_examples(raams, others), *_terminal_tests(trained, folder)])


def _tally(raam: Raam, trees: list[Tree]) -> str:
    counts = Counter(raam.outcome(tree) for tree in trees)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome])


def _examples(raams: list[Raam], trees: list[Tree]) -> list[str]:
    """The smallest tree that shows each of the paper's two failures."""
    examples: dict[Outcome, str] = {}
    for tree in trees:
        for raam in raams:
            outcome = raam.outcome(tree)
            if outcome in (Outcome.EARLY, Outcome.ENDLESS):
                decoded = raam.decode(raam.encode(tree))
                result = "never stops" if decoded is None else f"gives {write_tree(decoded)}"
                text = f"{outcome}: at width {raam.width}, decoding {write_tree(tree)} {result}"
                examples.setdefault(outcome, text)
    return list(examples.values())


def _terminal_tests(trees: list[Tree], folder: Path) -> list[str]:
    """Decode the whole square under both tests, and draw the seed whose threshold test is worst."""
    raams = [train_raam(trees, 2, seed=seed, closest=True) for seed in SEEDS]
    endless = [int(np.isinf(raam.tree_sizes(RESOLUTION)).sum()) for raam in raams]
    longest = [PixelDecoder(raam.ifs(), RESOLUTION).lengths.max() for raam in raams]
    worst = int(np.argmax(endless))
    save_figure(plot_terminal_tests(raams[worst], RESOLUTION), folder / "terminal-tests.png")
    return [
        f"All {RESOLUTION**2:,} pixels at width 2, on {len(SEEDS)} seeds (seed {worst} is drawn)",
        f"threshold test, pixels that never end: {' '.join(map(str, endless))}",
        f"attractor test, leaves of the largest tree: {' '.join(map(str, longest))}",
    ]
