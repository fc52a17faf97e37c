"""The paper's six facts under noise, as each of the three fitters holds them."""

from pathlib import Path

import numpy as np

from fraclog.experiments.labels import FACTS
from fraclog.iraam.noise import survival
from fraclog.kb.opening import loads
from fraclog.plots.canvas import save_figure
from fraclog.plots.noise import plot_noise

NOISES = np.logspace(-5, 0, 41)
TRIALS = 1000


def run(folder: Path) -> str:
    """Draw the experiment's figures in `folder`, and return its report."""
    curves, lines = {}, ["method  discs  most noise that 90% of the facts survive"]
    for method in ("pack", "climb", "learn"):
        kb = loads(FACTS)
        kb.fit(method)
        shares, discs = survival(kb.model, NOISES, trials=TRIALS), len(kb.model.radii)
        curves[f"{method}, {discs} discs"] = shares
        lines.append(f"{method:6}  {discs:5}  {NOISES[shares >= 0.9].max(initial=0):.2g}")
    save_figure(plot_noise(NOISES, curves), folder / "noise.png")
    return "\n".join(lines)
