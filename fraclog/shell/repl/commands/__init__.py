"""The colon commands. Each is a click command, which gives it parsing, checks and help.

Importing a module of them adds its commands to `COMMANDS`.
"""

from fraclog.shell.repl.commands import geometry, languages, suggestions  # noqa: F401
from fraclog.shell.repl.commands.session import COMMANDS, Session, execute

__all__ = ["COMMANDS", "Session", "execute"]
