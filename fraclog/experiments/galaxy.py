"""Our counterparts of Levy and Pollack's figures 3 and 4, on our own galaxy."""

from pathlib import Path

from scipy.spatial.distance import pdist

from fraclog.plots.canvas import new_figure, save_figure
from fraclog.plots.pixels import plot_attractor, plot_derivation
from fraclog.plots.raam import plot_iterations
from fraclog.raam import GALAXY, Derivation, PixelDecoder, Tree, read_trees

RESOLUTION = 512
TREES = "(a b) (a (a b))"


def run(folder: Path) -> str:
    """Draw the galaxy with two of its trees, its iterations and its addresses; return the report.

    Args:
        folder: Where the figures are saved.
    """
    galaxy = PixelDecoder(GALAXY, RESOLUTION)
    lines = [
        f"Our galaxy at {RESOLUTION} × {RESOLUTION} pixels (the paper prints no weights)",
        f"attractor: {len(galaxy.attractor):,} pixels, "
        f"{galaxy.addresses().count('?'):,} of them with both addresses",
    ]
    figure = new_figure(11, 4.6)
    for ax, tree in zip(figure.subplots(1, 2), read_trees(TREES), strict=True):
        derivation = _clearest(galaxy, tree)
        plot_derivation(galaxy, derivation, ax)
        ax.set(xlim=(0.12, 0.95), ylim=(0.2, 0.8))  # the galaxy's part of the square
        root = derivation.nodes[0]
        pixels = len(galaxy.region(tree))
        lines.append(f"{derivation}: {pixels:,} pixels, drawn from ({root.x:.4f}, {root.y:.4f})")
    save_figure(figure, folder / "figure-3-galaxy.png")
    save_figure(plot_iterations(GALAXY), folder / "figure-4-iterations.png")
    save_figure(plot_attractor(galaxy, digits=3), folder / "galaxy-addresses.png")
    return "\n".join(lines)


def _clearest(galaxy: PixelDecoder, tree: Tree) -> Derivation:
    """The derivation of the tree whose nodes lie farthest apart."""
    points = zip(*galaxy.centres(galaxy.region(tree)), strict=True)
    return max((galaxy.derive(x, y) for x, y in points), key=_clearance)


def _clearance(derivation: Derivation) -> float:
    """The distance between the two closest nodes."""
    return float(pdist([(node.x, node.y) for node in derivation.nodes]).min())
