"""Reading Prolog text: one term, or a clause at a time.

scanner.py cuts the tokens of grammars/prolog.lark, parser.py matches the brackets, precedence.py
ranks the operators, and diagnosis.py explains what went wrong.
"""

from collections.abc import Iterator
from typing import NamedTuple

from fraclog.prolog.store import FactRun
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.diagnosis import Problem, PrologSyntaxError, diagnose
from fraclog.prolog.syntax.parser import parse, terminal_pattern
from fraclog.prolog.syntax.runs import ConstantTable
from fraclog.prolog.syntax.scanner import Scanner
from fraclog.prolog.syntax.tokens import FaultError, Item
from fraclog.prolog.terms import Ref, Term
from fraclog.support.text import unify_newlines

__all__ = ["Clause", "PrologSyntaxError", "Reader", "clause_end", "read_clauses", "read_term"]

MOST_PROBLEMS = 100
"""A text with this many errors is probably not Prolog at all, and reading stops."""

_STANDARD = Declarations()


class Clause(NamedTuple):
    """A term that a full stop ended. `position` is where it starts in the reader's text."""

    term: Term
    variables: dict[str, Ref]
    singletons: list[str]
    line: int
    position: int


def read_term(
    text: str, declarations: Declarations | None = None, *, name: str = "<goal>"
) -> tuple[Term, dict[str, Ref]]:
    """The one term in `text`, and its named variables in order. The full stop is optional.

    >>> read_term("1 + 2 * f(x)")
    (('+', 1, ('*', 2, ('f', 'x'))), {})
    """
    reader = Reader(text, declarations, name=name)
    clause = reader.read(stop_optional=True)
    if clause is None:
        raise PrologSyntaxError([reader.problem(0, "syntax error: there is no term here")])
    if (extra := reader.next_token()) is not None:
        message = "syntax error: more text follows the full stop; join goals with a comma"
        raise PrologSyntaxError([reader.problem(extra, message)])
    return clause.term, clause.variables


def read_clauses(
    text: str, declarations: Declarations | None = None, *, name: str = "<text>"
) -> list[Clause]:
    """Every clause of a text, directives included but not obeyed. All errors come together.

    >>> [(clause.line, clause.term) for clause in read_clauses("a.\\n\\nb :- a.")]
    [(1, 'a'), (3, (':-', 'b', 'a'))]
    """
    reader = Reader(text, declarations, name=name)
    problems: list[Problem] = []
    clauses = [clause for clause in reader.clauses(problems) if isinstance(clause, Clause)]
    if problems:
        raise PrologSyntaxError(problems)
    return clauses


def clause_end(text: str) -> int | None:
    """The position just past the first clause's full stop, or None if more text is needed.

    >>> clause_end("p('a. b'). q"), clause_end("p('a. b")
    (10, None)
    """
    for match in Scanner(text, _STANDARD).matches(0):
        if match.lastgroup == "END":
            return match.end()
        if match.lastgroup == "STRAY" and match["STRAY"] in "/'\"`":
            break
    return None


class Reader:
    """Reads clause after clause, each with `declarations` as they then stand."""

    def __init__(
        self, text: str, declarations: Declarations | None = None, *, name: str = "<text>"
    ) -> None:
        self.name = name
        self.text = unify_newlines(text).removeprefix("\ufeff")
        self._scanner = Scanner(self.text, declarations or _STANDARD)
        self._counted = (0, 1)  # a position and its line, from which to count on
        self._runs_from = 0
        if self.text.startswith("#!"):
            self._scanner.position = len(self.text.partition("\n")[0])

    @property
    def position(self) -> int:
        return self._scanner.position

    def next_token(self) -> int | None:
        """Where the next token starts, if there is one."""
        start = self._scanner.skip_layout(self.position)
        return start if start < len(self.text) else None

    def read(self, *, stop_optional: bool = False) -> Clause | None:
        """The next clause, or None at the end. After an error, reading may go on."""
        scanner, start = self._scanner, self.next_token()
        if start is None:
            return None
        scanner.position = start
        try:
            term = parse(scanner.clause(stop_optional=stop_optional))
        except FaultError as fault:
            cause, scanner.position = diagnose(scanner, start, fault)
            problem = self.problem(cause.position, f"syntax error: {cause.message}")
            raise PrologSyntaxError([problem]) from None
        singletons = [name for name in scanner.variables if name not in scanner.repeated]
        return Clause(term, scanner.variables, singletons, self.line(start), start)

    def clauses(
        self, problems: list[Problem], table: ConstantTable | None = None
    ) -> Iterator[Clause | FactRun]:
        """The remaining clauses. Errors go to `problems`. With a `table`, facts come in runs."""
        while len(problems) < MOST_PROBLEMS:
            if table and (run := self._read_run(table)):
                yield run
                continue
            try:
                clause = self.read()
            except PrologSyntaxError as error:
                problems += error.problems
                continue
            if clause is None or clause.term == "end_of_file":
                return
            yield clause
        if (rest := self.next_token()) is not None:
            problems.append(self.problem(rest, "too many errors; reading stopped here"))

    def unread_run(self) -> None:
        """Have the run just read come again as single clauses, which know their lines."""
        self._scanner.position, self._runs_from = self._run_start, self.position

    def _read_run(self, table: ConstantTable) -> FactRun | None:
        scanner, start = self._scanner, self.position
        match = start >= self._runs_from and terminal_pattern("FACTS").match(scanner.outline, start)
        if not match:
            return None
        self._run_start, scanner.position = start, match.end()
        run = self.text[start : match.end()]
        if scanner.declarations.double_quotes != "string" and '"' in run:
            self.unread_run()
            return None
        facts: FactRun = parse([Item("FACTS", table.convert(run), start)])
        return facts

    def line(self, position: int) -> int:
        counted, line = self._counted if self._counted[0] <= position else (0, 1)
        self._counted = (position, line + self.text.count("\n", counted, position))
        return self._counted[1]

    def problem(self, position: int, message: str) -> Problem:
        start, end = self.text.rfind("\n", 0, position) + 1, self.text.find("\n", position)
        line_text = self.text[start : end if end >= 0 else None]
        return Problem(self.name, self.line(position), position - start + 1, message, line_text)
