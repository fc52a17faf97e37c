"""Reading Prolog text: one term, or a clause at a time.

There are two routes from text to terms. Any clause can go through the grammar, in parsing/. A run
of facts with no named variables goes through runs.py instead, in bulk.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fraclog.prolog.store import PrefixRun
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.parsing.diagnosis import PrologSyntaxError, SyntaxProblem, diagnose
from fraclog.prolog.syntax.parsing.empty_brackets import without_empty_brackets
from fraclog.prolog.syntax.parsing.parser import terminal_pattern, token_pattern
from fraclog.prolog.syntax.parsing.scanner import Scanner
from fraclog.prolog.syntax.parsing.tokens import ParseError
from fraclog.prolog.syntax.pieces import OperatorCutter, cut
from fraclog.prolog.syntax.runs import ConstantTable
from fraclog.prolog.terms import Ref, Term
from fraclog.support.files import PathLike
from fraclog.support.text import read_text, unify_newlines

__all__ = [
    "PrologSyntaxError",
    "Reader",
    "SourceTerm",
    "clause_end",
    "read_clauses",
    "read_source",
    "read_term",
    "token_pattern",
]

MOST_PROBLEMS = 100
"""A text with this many errors is probably not Prolog at all, and reading stops."""

SHORTEST_RUN = 250
"""Fewer characters of facts than this are quicker read one by one than handed to numpy."""

_CHARACTERS_PER_FACT = 20
"""Read one by one, each fact costs as much as if it had this many more characters."""

_STANDARD = Declarations()
_BAD_BYTE = re.compile("[\0\udc80-\udcff]")


class SourceTerm(NamedTuple):
    """A term that a full stop ended.

    Attributes:
        term: The term.
        variables: Its named variables, in order.
        singletons: The names that occur only once.
        line: The line on which it starts, counted from 1.
        position: Where it starts in the reader's text.
        empty_data: Each name that stood as `name()` but was no head or goal, and is now an atom.
    """

    term: Term
    variables: dict[str, Ref]
    singletons: list[str]
    line: int
    position: int
    empty_data: Sequence[str] = ()


def read_term(
    text: str, declarations: Declarations | None = None, *, name: str = "<goal>"
) -> tuple[Term, dict[str, Ref]]:
    """The one term in `text`, and its named variables in order. The full stop is optional.

    Args:
        text: Prolog text.
        declarations: The operators and flags in force; by default the standard ones.
        name: What an error calls the text.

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
    for atom in clause.empty_data:
        message = f"syntax error: {atom}() is supported only as a head or a goal; drop the ()"
        raise PrologSyntaxError([reader.problem(max(reader.text.find(f"{atom}()"), 0), message)])
    return clause.term, clause.variables


def read_clauses(
    text: str, declarations: Declarations | None = None, *, name: str = "<text>"
) -> list[SourceTerm]:
    """Every clause of a text, directives included but not obeyed. All errors come together.

    Args:
        text: Prolog text.
        declarations: The operators and flags in force; by default the standard ones.
        name: What an error calls the text.

    >>> [(clause.line, clause.term) for clause in read_clauses("a.\\n\\nb :- a.")]
    [(1, 'a'), (3, (':-', 'b', 'a'))]
    """
    reader = Reader(text, declarations, name=name)
    problems: list[SyntaxProblem] = []
    clauses = [clause for clause in reader.clauses(problems) if isinstance(clause, SourceTerm)]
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
            break  # a comment or a quote is still open
    return None


def read_source(path: PathLike, encoding: str | None = None) -> str:
    """A Prolog file's text. A byte that does not fit its encoding is harmless in a comment.

    Args:
        path: The file.
        encoding: Its encoding, if it does not declare one and is not UTF-8.
    """
    return read_text(path, encoding, tolerate=_bad_byte_in_a_token)


def _bad_byte_in_a_token(text: str) -> int | None:
    bad_byte = None if text.isascii() and "\0" not in text else _BAD_BYTE.search(text)
    if bad_byte is None:
        return None
    for match in Scanner(text, _STANDARD).matches(0):
        start, end = match.span(match.lastgroup or 0)
        if bad_byte.start() < start:  # it was in a comment, so on to the next
            bad_byte = _BAD_BYTE.search(text, start)
            if bad_byte is None:
                break
        if bad_byte.start() < end:
            return bad_byte.start()
    return None


def _is_short(run: str) -> bool:
    facts = run.count(").", 0, SHORTEST_RUN)
    return len(run) + _CHARACTERS_PER_FACT * facts < SHORTEST_RUN


class Reader:
    """Reads clause after clause, each with `declarations` as they then stand.

    Args:
        text: Prolog text.
        declarations: The operators and flags in force; by default the standard ones.
        name: What an error calls the text.
    """

    def __init__(
        self, text: str, declarations: Declarations | None = None, *, name: str = "<text>"
    ) -> None:
        self.name = name
        self.text = unify_newlines(text).removeprefix("\ufeff")
        self._scanner = Scanner(self.text, declarations or _STANDARD)
        self._counted = (0, 1)  # a position and its line, from which to count on
        self._cutter = OperatorCutter(lambda argument: read_term(argument, declarations)[0])
        self._cutter_version = -1
        self._run_start = 0
        self._runs_from = 0  # the text before this is read by the grammar's rules alone
        if self.text.startswith("#!"):
            self._scanner.position = len(self.text.partition("\n")[0])

    @property
    def position(self) -> int:
        """How far the text has been read."""
        return self._scanner.position

    def next_token(self) -> int | None:
        """Where the next token starts, if there is one."""
        start = self._scanner.skip_layout(self.position)
        return start if start < len(self.text) else None

    def read(self, *, stop_optional: bool = False) -> SourceTerm | None:
        """The next clause, or None at the end. After an error, reading may go on.

        Args:
            stop_optional: Whether the end of the text may stand for the full stop.
        """
        scanner, start = self._scanner, self.next_token()
        if start is None:
            return None
        try:
            term = scanner.term(start, stop_optional=stop_optional)
        except ParseError as fault:
            cause, scanner.position = diagnose(scanner, start, fault)
            problem = self.problem(cause.position, f"syntax error: {cause.message}")
            raise PrologSyntaxError([problem]) from None
        empty_data: Sequence[str] = ()
        if scanner.has_empty_brackets:
            term, empty_data = without_empty_brackets(term)
        line = self.line(start)
        return SourceTerm(term, scanner.variables, scanner.singletons, line, start, empty_data)

    def clauses(
        self, problems: list[SyntaxProblem], table: ConstantTable | None = None
    ) -> Iterator[SourceTerm | PrefixRun]:
        """The remaining clauses.

        Args:
            problems: The list to which errors are added.
            table: If given, plain facts come in runs, whose constants it numbers.
        """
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

    def _read_run(self, table: ConstantTable) -> PrefixRun | None:
        scanner, start = self._scanner, self.position
        if start < self._runs_from:
            return None
        match = terminal_pattern("FACTS").match(scanner.ascii_text, start)
        if not match:
            return None
        self._run_start, scanner.position = start, match.end()
        run = self._convert_run(match, table)
        if run is None:
            self.unread_run()
        return run

    def _convert_run(self, match: re.Match[str], table: ConstantTable) -> PrefixRun | None:
        start = self._scanner.skip_layout(match.start())  # a comment makes cutting slower
        text, declarations = self.text[start : match.end()], self._scanner.declarations
        if _is_short(text) or (declarations.double_quotes != "string" and '"' in text):
            return None
        if match["expression"] is None:
            return table.convert(*cut(text))
        if self._cutter_version != declarations.version:
            self._cutter.clear()
            self._cutter_version = declarations.version
        try:
            pieces = self._cutter.cut(text)
        except PrologSyntaxError:
            return None
        return table.convert(pieces, quoted=[])

    def line(self, position: int) -> int:
        """The line of a position in the text, counted from 1."""
        counted, line = self._counted if self._counted[0] <= position else (0, 1)
        self._counted = (position, line + self.text.count("\n", counted, position))
        return self._counted[1]

    def problem(self, position: int, message: str) -> SyntaxProblem:
        """An error at a position in the text."""
        start = self.text.rfind("\n", 0, position) + 1
        end = self.text.find("\n", position)
        line_text = self.text[start : end if end >= 0 else None]
        return SyntaxProblem(
            self.name, self.line(position), position - start + 1, message, line_text
        )
