"""Read, solve, print, in the manner of SWI-Prolog's toplevel."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from fraclog import __version__
from fraclog.kb.knowledge_base import loader_of
from fraclog.kb.loading.sources import Source
from fraclog.kb.opening import prepare
from fraclog.prolog.engine.monitors.debugger import AbortedError
from fraclog.prolog.errors import Halt
from fraclog.prolog.terms import Term, make_list
from fraclog.prolog.terms.walks import is_compound
from fraclog.shell import options, output
from fraclog.shell.formats import with_full_stop
from fraclog.shell.repl import commands
from fraclog.shell.repl.bindings import SHORT, WHOLE, bindings_text, set_depth
from fraclog.shell.repl.console import Action, Console, Pipe, is_command
from fraclog.support.errors import FraclogError

BANNER = f"fraclog {__version__}. Type a query, :help for the commands, or halt. to leave.\n"
CONSULT_USER = (make_list(["user"]), ("consult", "user"))


@click.command()
@options.files(required=False)
@options.timeout
@options.reading
def repl(files: tuple[Path, ...], timeout: float | None, reading: options.Reading) -> None:
    """Load files and start the REPL (the default command).

    \b
    Examples:
      fraclog family.pl
      fraclog family.pl < queries.txt
    """
    kb, sources = prepare(files, **reading)
    session = commands.Session(kb, timeout, reading)
    if sys.stdin.isatty() and sys.stdout.isatty():
        from fraclog.shell.repl.terminal import Terminal

        output.show(BANNER)
        Toplevel(session, Terminal(session.kb)).run(sources)
    else:
        Toplevel(session, Pipe()).run(sources)


class Toplevel:
    """The loop that reads queries and commands, and prints what comes of them.

    Args:
        session: The knowledge base and the settings to work with.
        console: Where the input comes from.
    """

    def __init__(self, session: commands.Session, console: Console) -> None:
        self._session = session
        self._console = console
        self._loader = loader_of(session.kb)

    def run(self, sources: Iterable[Source]) -> None:
        """Load `sources`, then answer each entry until the input ends."""
        for source in sources:
            with self._reporting_errors():
                self._loader.load(source, timeout=self._session.timeout)
        while True:
            with self._reporting_errors():
                if (entry := self._console.entry()) is None:
                    return
                self._execute(entry)
            print()

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        """Report what goes wrong and carry on. Only halt/0 and a closed pipe end the session."""
        try:
            try:
                yield
            finally:
                output.fresh_line(self._loader.engine)
        except Halt:
            raise
        except KeyboardInterrupt:
            if isinstance(self._console, Pipe):
                raise
            output.remark("\n% Execution aborted")
        except AbortedError:
            output.remark("% Execution aborted")
        except click.ClickException as error:
            output.report(error.format_message())
        except output.EXPECTED as error:
            if output.is_closed_pipe(error):
                raise
            output.report(error)

    def _execute(self, entry: str) -> None:
        if is_command(entry):
            return commands.execute(self._session, entry)
        goal, variables = self._loader.goal(entry).instance({})
        if is_compound(goal, "?-", 1) or is_compound(goal, ":-", 1):
            goal = goal[1]
        if is_compound(goal, ":-", 2) or is_compound(goal, "-->", 2):
            raise FraclogError("a rule is not a query; to add clauses, type [user]. first")
        if goal == "help" and not self._loader.engine.is_user_defined(("help", 0)):
            return commands.execute(self._session, ":help")
        if goal in CONSULT_USER:
            typed = Source(None, self._console.clauses())
            self._loader.load(typed, timeout=self._session.timeout)
            goal = "true"
        self._loader.engine.streams.reset()  # forgets input that the last query left unread
        with output.flushing_often():
            return self._solve(goal, variables)

    def _solve(self, goal: Term, variables: dict[str, Term]) -> None:
        engine = self._loader.engine
        with closing(engine.solve(goal, timeout=self._session.timeout)) as solutions:
            for count, _ in enumerate(solutions, 1):
                output.fresh_line(engine)
                if not solutions.more:
                    answer = bindings_text(engine, variables, solutions.residuals())
                    return output.show(with_full_stop(answer))
                if not self._wants_more(variables, solutions.residuals(), count):
                    return None
        output.fresh_line(engine)
        return output.show("false.")

    def _wants_more(self, variables: dict[str, Term], residuals: list[Term], count: int) -> bool:
        engine = self._loader.engine
        while True:
            action = self._console.choose(bindings_text(engine, variables, residuals), count)
            if action in (Action.NEXT, Action.STOP):
                return action is Action.NEXT
            set_depth(engine, WHOLE if action is Action.WHOLE else SHORT)
