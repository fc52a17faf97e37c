"""The libraries that a program may import. Their predicates are there whether it does or not."""

from fraclog.prolog.syntax.parsing.diagnosis import NO_CLPFD

_NAMES = """
aggregate ansi_term apply apply_macros arithmetic assoc backcomp between charsio codesio csv
ctypes date dcg/basics dcg/high_order debug dif edinburgh error gensym heaps help listing lists
main occurs option ordsets pairs pio plunit pprint prolog_stack pure_input quintus random readln
readutil solution_sequences sort statistics strings system tabling terms time ugraphs varnumbers
writef yall
"""

LIBRARIES = frozenset(_NAMES.split())


def missing_library(alias: str, name: str) -> str | None:
    """What to tell a program that imports `alias(name)`, or None if fraclog has it.

    Args:
        alias: Where SWI-Prolog would seek it, which is nearly always `library`.
        name: The library.
    """
    if alias == "library" and name in LIBRARIES:
        return None
    if name in ("clpfd", "clp/clpfd", "clpz"):
        return NO_CLPFD
    return f"{alias}({name}) is not available; the clauses load without it"
