"""The `fraclog` command: finding the subcommand, and giving each ending its exit status."""

import os
import sys
from importlib import import_module
from typing import Any

import click
from click.exceptions import NoArgsIsHelpError

from fraclog import __version__
from fraclog.prolog.errors import Halt
from fraclog.shell import output
from fraclog.support.checks import did_you_mean
from fraclog.support.errors import FitError
from fraclog.support.text import printable

MODULES = {
    "repl": "repl.toplevel",
    "query": "asking",
    "why": "asking",
    "suggest": "suggesting",
    "similar": "suggesting",
    "evaluate": "suggesting",
    "embed": "models",
    "check": "models",
    "encode": "models",
    "decode": "models",
    "generate": "models",
    "plot": "pictures",
    "noise": "pictures",
    "reproduce": "pictures",
    "chaos": "chaos",
    "iraam": "iraam",
}
"""Where each command lives. Only the module of the one that is run gets imported."""

FAILED, ERROR = 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports death by SIGINT and by SIGPIPE


class Fraclog(click.Group):
    """A group whose commands load on demand, and whose default command is the REPL."""

    def main(self, *args: Any, **settings: Any) -> Any:
        """Run the command, with its arguments as they were typed."""
        # On Windows click would expand %, $, ~ and * in every argument, and so inside goals.
        settings["windows_expand_args"] = False
        return super().main(*args, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        """The commands' names, in the order that the help shows."""
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import and return the command `cmd_name`, if there is one."""
        if cmd_name not in MODULES:
            return None
        module = import_module(f"fraclog.shell.{MODULES[cmd_name]}")
        return getattr(module, cmd_name)  # type: ignore[no-any-return]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse `args`, as arguments of the REPL if they do not start with a command."""
        output.use_utf8()
        args = _command_first(args)
        first = args[0] if args else ""
        if first in (*MODULES, *ctx.help_option_names, "--version"):
            return super().parse_args(ctx, args)
        if advice := _misuse(args):
            ctx.fail(advice)
        return super().parse_args(ctx, ["repl", *args])

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and turn any error into a message and an exit status."""
        try:
            with output.plain_warnings(), output.flushed():
                return super().invoke(ctx)
        except Halt as halt:
            ctx.exit(halt.status)
        except NoArgsIsHelpError:
            raise
        except click.UsageError as error:  # its message may quote an argument
            raise click.UsageError(printable(error.format_message()), error.ctx) from None
        except KeyboardInterrupt:
            output.remark("\nInterrupted." if sys.stderr.isatty() else "Interrupted.")
            ctx.exit(INTERRUPTED)
        except output.EXPECTED as error:
            if output.is_closed_pipe(error):
                ctx.exit(PIPE_CLOSED)
            output.report(error)
            ctx.exit(FAILED if isinstance(error, FitError) else ERROR)


def _command_first(args: list[str]) -> list[str]:
    """Let `--files DIR` stand before the command, as well as among its options."""
    if not (args and args[0].partition("=")[0] == "--files"):
        return args
    leading = 1 if "=" in args[0] else 2
    if args[leading:] and args[leading] in MODULES:
        return [args[leading], *args[:leading], *args[leading + 1 :]]
    return args


def _misuse(args: list[str]) -> str | None:
    """What was probably meant, if these arguments are not for the REPL."""
    if args and args[0].isalpha() and _is_missing(args[0]):
        suggestion = did_you_mean(args[0], MODULES)
        return f"there is no command or file {args[0]!r}{suggestion}"
    if "-g" in args or "--goal" in args:
        return "a goal needs a command first, as in: fraclog query FILE -g GOAL"
    return None


def _is_missing(name: str) -> bool:
    return not any(map(os.path.isfile, (name, f"{name}.pl")))


@click.group(
    "fraclog",
    cls=Fraclog,
    subcommand_metavar="[FILE]... | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="fraclog", message="%(prog)s %(version)s")
def main() -> None:
    """Prolog held as discs on the fractal attractor of a twelve-weight neural decoder.

    With no command, fraclog loads each FILE and starts the REPL. A FILE is Prolog source, a
    .csv or .tsv table, or a saved .npz model. The exit status is 0 for success, 1 for no answer or
    a failed check, and 2 for an error.

    \b
    Examples:
      fraclog family.pl
      fraclog query family.pl -g "parent(P, C)"
      fraclog suggest family.pl
      fraclog plot family.pl -g "female(Who)" -o who.png
      fraclog embed family.pl -o family.npz
      fraclog query --help
    """
