"""Counting work, since a test must never be timed."""

import sys
import tracemalloc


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


def bytes_taken(action):
    """The most memory that `action` holds at once. Unlike `lines_run`, it sees copies made in C."""
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
