"""Three ways to run fraclog: in this process, as a process, and at a pseudo-terminal."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from click.testing import CliRunner

from fraclog.shell.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
VICTORIA = str(EXAMPLES / "victoria.pl")
COMMAND = [sys.executable, "-m", "fraclog"]
PATIENCE = 120

# prompt_toolkit turns bracketed paste on as each prompt starts, and off as it ends.
PROMPT_STARTS, PROMPT_ENDS = "\x1b[?2004h", "\x1b[?2004l"
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


def run(*arguments, stdin=None, color=False):
    arguments = [str(argument) for argument in arguments]
    return CliRunner().invoke(main, arguments, input=stdin, color=color, catch_exceptions=False)


def environment(**settings):
    """Without what would hide a fault in buffering or colour."""
    hiding = ("PYTHONUNBUFFERED", "NO_COLOR", "XDG_STATE_HOME", "PROMPT_TOOLKIT_NO_CPR")
    return {k: v for k, v in os.environ.items() if k not in hiding} | settings


def start(*arguments, **settings):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *arguments], env=environment(**settings), **pipes)


def plain(text):
    return ESCAPES.sub("", text).replace("\r", "")


class Repl:
    """The real REPL behind a pseudo-terminal."""

    def __init__(self, home, *arguments, **settings):
        if sys.platform == "win32":
            pytest.skip("Windows has no pseudo-terminal for pexpect")
        self.child = pexpect.spawn(
            COMMAND[0],
            [*COMMAND[1:], *map(str, arguments)],
            env=environment(**{"HOME": str(home), "TERM": "xterm"} | settings),
            cwd=home,
            encoding="utf-8",
            timeout=PATIENCE,
            dimensions=(40, 120),
        )
        self.child.delaybeforesend = None
        self.greeting = self.until_prompt()

    def until(self, text):
        """What is shown, up to and with `text`."""
        self.child.expect_exact(text)
        return plain(self.child.before + text)

    def until_prompt(self):
        return self.until(PROMPT_STARTS).strip()

    def press(self, keys):
        self.child.send(keys)

    def enter(self, line):
        """Type a line. Returns it as the prompt drew it, escapes and all."""
        self.press(line + "\r")
        self.child.expect_exact(PROMPT_ENDS)
        return self.child.before

    def ask(self, line):
        self.enter(line)
        return self.until_prompt()

    def exit_status(self):
        self.child.expect(pexpect.EOF)
        return self.child.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)
