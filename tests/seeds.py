"""How many cases the property tests try."""

import os


def seeds(quick):
    """`quick` seeds, or twenty times as many when FRACLOG_LONG_TESTS is set."""
    return range(quick * 20 if os.environ.get("FRACLOG_LONG_TESTS") else quick)
