"""Counting work, since a test must never be timed."""

import sys


def lines_run(action):
    """How many lines of Python `action` runs, with its calls and returns."""
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(previous)
    return count
