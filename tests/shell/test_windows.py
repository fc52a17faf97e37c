"""What Windows does differently, simulated on any system."""

import errno
import os
import sys
from types import SimpleNamespace

import click
import pytest

from fraclog.shell import options, output
from fraclog.shell.main import main
from fraclog.shell.repl import arguments
from tests.shell.running import VICTORIA, run


@pytest.fixture
def windows(monkeypatch):
    """The shell's own modules believe that they are on Windows."""

    class Windows:
        platform = "win32"

        def __getattr__(self, name):
            return getattr(sys, name)

    for module in options, output, arguments:
        monkeypatch.setattr(module, "sys", Windows())


def test_a_backslash_separates_folders(windows):
    split = arguments.ColonCommand("save").split
    assert split(r"models\mine.npz") == [r"models\mine.npz"]
    assert split(r'"C:\My Models\#1.npz".') == [r"C:\My Models\#1.npz"]
    assert arguments.PrologCommand("plot").split(r"\+ p -o a\b.png")[1] == r"a\b.png"


def test_a_goal_is_not_expanded(monkeypatch, capsys):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setenv("VAR", "expanded")
    monkeypatch.setattr(sys, "argv", ["fraclog", "query", "-g", "X = 'a$VAR'"])
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().out == "X = 'a$VAR'\n"


def test_patterns_in_file_names_are_expanded(windows, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.pl").write_text(f"{name}(1).")
    assert run("query", tmp_path / "*.pl", "-g", "a(X), b(X)").stdout == "X = 1\n"


def test_a_closed_pipe_is_an_invalid_argument(windows, monkeypatch):
    def closed(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(output, "show", closed)
    result = run("query", VICTORIA, "-g", "fail")
    assert (result.exit_code, result.stderr) == (141, "")
    assert not output.is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?.pl"))
