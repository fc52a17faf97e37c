"""A folder of programs to edit."""

import os
from itertools import count

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in the working directory, with a later time than any before it."""
    monkeypatch.chdir(tmp_path)
    clock = count(10**9, 5)

    def write(name, text):
        path, time = tmp_path / name, next(clock)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (time, time))

    return write
