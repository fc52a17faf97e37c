"""What a reader sees in a figure, and the programs that the figures are of."""

from functools import cache
from pathlib import Path

import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import fraclog

EXAMPLES = Path(__file__).parents[2] / "examples"

MONARCHS = [f"Queen {name} of the Southern Isles" for name in "ABCDEFGHIJKL"]
NESTED = """
knows(barney, loves(fred, wilma)). knows(betty, loves(wilma, fred)).
long([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]). rain. same(X, X).
"""


@cache
def program(name):
    if name == "nested":
        return fraclog.loads(NESTED)
    if name == "crowded":
        return fraclog.loads("".join(f"queen('{monarch}').\n" for monarch in MONARCHS))
    if name == "climbed":
        kb = fraclog.load(EXAMPLES / "victoria.pl")
        kb.fit("climb")
        return kb
    return fraclog.load(EXAMPLES / f"{name}.pl")


def spelt(model, tree):
    """A tree of disc numbers, with each disc's name in its place."""
    if isinstance(tree, tuple):
        return tuple(spelt(model, side) for side in tree)
    symbol = model.symbols[model.labels[tree]]
    return getattr(symbol, "name", symbol)


def lettering(figure):
    """Each text on the drawn figure, with its box in pixels. Tick labels are left out."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    texts = (text for text in figure.findobj(Text) if text.axes and text in text.axes.texts)
    return [
        (text, shapely.box(*text.get_window_extent(canvas.get_renderer()).extents))
        for text in texts
        if text.get_visible() and text.get_text()
    ]


def words(figure):
    return [text.get_text() for text, _ in lettering(figure)]
