"""A cached kernel follows edits to what it takes from other files."""

import os
import subprocess
import sys

KERNEL = """
from fraclog.support.jit import kernel
from parts import part
from constants import OFFSET

@kernel
def whole(x):
    return part(x) + OFFSET
"""
PART = """
from fraclog.support.jit import inlined

@inlined
def part(x):
    return x * {}
"""
REPORT = "from whole import whole; print(whole(1), sum(whole.stats.cache_hits.values()))"


def test_an_edit_to_an_inlined_function_or_a_constant_is_seen(tmp_path):
    def result_and_hits(factor, offset):
        (tmp_path / "parts.py").write_text(PART.format(factor))
        (tmp_path / "constants.py").write_text(f"OFFSET = {offset}")
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", REPORT]
        return subprocess.check_output(command, cwd=tmp_path, env=settings, text=True).split()

    (tmp_path / "whole.py").write_text(KERNEL)
    assert result_and_hits(2, 0) == ["2", "0"]
    assert result_and_hits(2, 0) == ["2", "1"]
    assert result_and_hits(3, 0) == ["3", "0"]
    assert result_and_hits(3, 1) == ["4", "0"]
