"""The predicates that are written in Python, a module to a topic. Importing one registers them.

A new built-in goes into the module of its topic, under one of the decorators of
engine/registry.py. Its docstring is a line with its modes and what it does, which help/1 prints:
`+` marks an argument that must be given, `-` a result, `?` either, and `:` a goal. A predicate
that is as short and as quick in Prolog belongs in prolog/library instead.
"""

from fraclog.prolog.builtins import (  # noqa: F401
    clocks,
    comparison,
    dates,
    debugging,
    dif,
    global_variables,
    inspection,
    io,
    lists,
    meta,
    numbers,
    program,
    solutions,
    system,
    text,
)
from fraclog.prolog.engine.registry import BUILTINS, RESERVED

__all__ = ["BUILTINS", "RESERVED"]
