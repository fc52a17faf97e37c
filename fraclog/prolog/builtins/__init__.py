"""The predicates that are written in Python, a module to a topic. Importing one registers them."""

from fraclog.prolog.builtins import (  # noqa: F401
    atoms,
    characters,
    clocks,
    comparison,
    database,
    dif,
    formatting,
    inspection,
    io,
    lists,
    meta,
    numbers,
    solutions,
    strings,
    system,
)
from fraclog.prolog.engine.registry import BUILTINS, RESERVED

__all__ = ["BUILTINS", "RESERVED"]
