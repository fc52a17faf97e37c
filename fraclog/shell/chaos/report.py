"""Named figures, printed as a table or as one JSON object."""

import json
import math
from collections.abc import Mapping

from fraclog.shell.output import show


def show_figures(figures: Mapping[str, object], as_json: bool) -> None:
    """Print `figures` a row each, or as JSON if `as_json`."""
    if as_json:
        # A saturated network's exponent is minus infinity, for which JSON has no number.
        finite = {name: None if value == -math.inf else value for name, value in figures.items()}
        show(json.dumps(finite))
        return
    width = max(12, *map(len, figures)) + 2
    for name, value in figures.items():
        show(f"{name.replace('_', ' '):{width}}{_text(value)}")


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
