"""A query is charged for its own memory, in bytes, and not for another thread's."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fraclog.support.memory import MemoryMeter

MB = 1 << 20


@pytest.mark.parametrize("platform", [sys.platform, "darwin"])
def test_a_thread_is_charged_for_its_own_memory_only(monkeypatch, platform):
    meter = MemoryMeter()  # psutil must be imported for the real platform
    monkeypatch.setattr(sys, "platform", platform)
    meter = MemoryMeter()
    with ThreadPoolExecutor() as pool:
        theirs = pool.submit(lambda: b"x" * (300 * MB)).result()
    assert meter.read() < 30 * MB
    ours = np.ones(100 * MB, np.uint8)
    assert 90 * MB < meter.read() < 140 * MB
    del theirs, ours
    assert meter.read() < 30 * MB
