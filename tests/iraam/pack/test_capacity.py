"""A program that memory cannot hold is refused before it is packed."""

import numpy as np
import pytest

from fraclog import LimitError
from fraclog.iraam.pack import capacity
from fraclog.iraam.store.store import FractalStore
from fraclog.prolog.store import Clauses, PrefixRun


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(capacity, "_free_bytes", lambda: 150 << 20)


def test_text_is_refused_unread(little_memory):
    capacity.check_text_fits("e(a,b).\n" * 350_000)
    with pytest.raises(LimitError, match="1,500,000 symbols need about 193 MB, and 150 MB"):
        capacity.check_text_fits("e(a,b).\n" * 500_000)


def test_arrays_are_refused_and_the_store_is_as_it_was(little_memory):
    count = 700_000
    run = PrefixRun(np.tile([0, 1], count), np.tile([1, 0], count), 2 * np.arange(count))
    store = FractalStore()
    store.add(("p", "kept"))
    with pytest.raises(LimitError, match="not enough memory"):
        store.load(Clauses([run], ["p", "a"]))
    assert list(store.clauses()) == [("p", "kept")]
