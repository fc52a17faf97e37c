"""Levy and Pollack's sections 6 and 7: the tree regions, figure 5, and the query female(Who)."""

from pathlib import Path

from fraclog.kb.opening import loads
from fraclog.plots.canvas import save_figure

FACTS = """
male(albert). male(edward). female(alice). female(victoria). parent(victoria). parent(albert).
"""


def run(folder: Path) -> str:
    """Draw the experiment's figures in `folder`, and return its report."""
    kb = loads(FACTS)
    save_figure(kb.plot(view="regions"), folder / "tree-regions.png")
    kb.fit("climb")
    save_figure(kb.plot(view="trees"), folder / "figure-5-labels.png")
    save_figure(kb.plot("female(Who)"), folder / "figure-5-query.png")
    return (
        f"The paper's six facts, by climb: {len(kb.model.radii)} discs\n{kb.explain('female(Who)')}"
    )
