"""The whole square with every disc on it, beside which the views of a model magnify."""

import numpy as np
import shapely

from fraclog.iraam.model import Model
from fraclog.iraam.symbols import CONSTANT, FACT, RULE
from fraclog.plots.canvas import MUTED
from fraclog.plots.iraam.panel import KINDS, Panel
from fraclog.plots.iraam.sheet import Cell, Sheet

OVERVIEW = Cell(0.2, 1.05, 5.05, 5.05)
BESIDE = OVERVIEW._replace(left=5.45)


def draw_overview(sheet: Sheet, model: Model) -> Panel:
    sheet.caption(OVERVIEW, "The unit square, with the attractor in grey")
    overview = Panel.overview(sheet, OVERVIEW, model)
    overview.fractal()
    overview.labels()
    plain = np.isin(model.kinds, (CONSTANT, FACT, RULE)).all()
    for n, (kind, color) in enumerate(list(KINDS.items())[: 2 if plain else 3]):
        sheet.ax.plot(0.3 + 1.2 * n, 6.4, "o", mec=color, mfc=color + "66", ms=9 * sheet.scale)
        sheet.write(0.45 + 1.2 * n, 6.45, kind, color=MUTED)
    return overview


def is_wide(subject: shapely.Geometry) -> bool:
    """What spans half the square gains nothing from being magnified."""
    return bool(np.ptp(shapely.bounds(subject).reshape(2, 2), axis=0).max() > 0.5)


def magnification(panel: Panel) -> str:
    """A panel's magnification over the overview's, to two figures."""
    return f"×{float(f'{1 / OVERVIEW.width / panel.inch:.2g}'):,.10g}"
