"""What the colon commands work on, how one is found and run, and :help."""

import re
from dataclasses import dataclass

import click

from fraclog.kb.knowledge_base import KnowledgeBase
from fraclog.shell import options
from fraclog.shell.output import show
from fraclog.shell.repl.arguments import ColonCommand
from fraclog.support.checks import did_you_mean
from fraclog.support.errors import FraclogError
from fraclog.support.language import LanguageGenerator

_END_OF_NAME = re.compile(r"(?![\w?-])")

OVERVIEW = """\
Type a query and end it with a full stop. After an answer, ; or space asks for
the next, and Enter stops. Tab completes. Ctrl-C stops a query.

  [file].    load a file            make.      load again what has changed
  [user].    type clauses in        listing.   show the program
  trace.     step through queries   help(P).   describe a predicate
  time(G).   time a goal            halt.      leave, as Ctrl-D does

{commands}

For more about one, with an example:  :help plot"""


@dataclass
class Session:
    """What the REPL's commands work on."""

    kb: KnowledgeBase
    timeout: float | None
    reading: options.Reading
    backend_name: str = "iraam"

    @property
    def encoding(self) -> str | None:
        """The encoding of text files, if it is not UTF-8."""
        return self.reading.get("encoding")

    def use(self, backend: LanguageGenerator, name: str) -> None:
        """Make `backend` what :generate and generate/2 draw on, and call it `name`."""
        self.kb.backend, self.backend_name = backend, name


group = click.Group()
group.command_class = ColonCommand
COMMANDS = group.commands


def execute(session: Session, line: str) -> None:
    """Run a colon command.

    Args:
        session: What it works on.
        line: The command as it was typed, with its colon.
    """
    name, text = _END_OF_NAME.split(line.strip().removeprefix(":"), maxsplit=1)
    command = _command(name if name not in ("", "?") else "help")
    try:
        arguments = command.split(text.strip())
        with command.make_context(f":{name}", arguments, obj=session, show_default=True) as context:
            command.invoke(context)
    except click.exceptions.Exit:  # --help has been answered
        pass
    except click.UsageError as error:
        problem = error.format_message().rstrip(".")
        raise FraclogError(f"{problem}; see :help {command.name}") from None


def _command(name: str) -> ColonCommand:
    if isinstance(command := COMMANDS.get(name), ColonCommand):
        return command
    if name in ("q", "quit", "exit", "halt"):
        raise FraclogError("to leave, type halt. or Ctrl-D")
    advice = did_you_mean(f":{name}", (f":{known}" for known in COMMANDS))
    raise FraclogError(f"there is no command :{name}{advice or '; :help lists them'}")


@group.command("help")
@click.argument("command", required=False)
def help_(command: str | None) -> None:
    """List the commands, or explain one.

    Example:  :help why
    """
    if command is None:
        rows = (f"  :{name:12}{each.get_short_help_str(66)}" for name, each in COMMANDS.items())
        show(OVERVIEW.format(commands="\n".join(rows)))
    else:
        found = _command(command.removeprefix(":"))
        context = click.Context(
            found, info_name=f":{found.name}", help_option_names=[], show_default=True
        )
        show(found.get_help(context))
