"""Reading a program: its clauses, its directives and the files that it brings in.

Nothing that is passed in is changed, so a program with an error leaves no trace.
"""

import os
from collections.abc import Callable, Collection, Iterator, Set
from dataclasses import dataclass, field
from pathlib import Path

from fraclog.prolog.loading.admission import as_clause, clause_key, indicator_text
from fraclog.prolog.loading.directives import Conditions, Directives, Load
from fraclog.prolog.store import Clauses
from fraclog.prolog.syntax.characters import SYMBOLS
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.diagnosis import PrologSyntaxError, SyntaxProblem
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.syntax.reader import Reader, SourceTerm
from fraclog.prolog.syntax.runs import ConstantTable, PrefixRun
from fraclog.prolog.terms import Key, Term
from fraclog.prolog.terms.walks import Recursion, is_compound, trampoline
from fraclog.support.collector import collector_paused
from fraclog.support.errors import FileError, FraclogError
from fraclog.support.files import PathLike
from fraclog.support.limits import Limit
from fraclog.support.progress import progress
from fraclog.support.text import printable, read_text

SOURCE_FILES = Limit("SOURCE_FILES", 10_000, "the number of files that one program brings in")

_MOST_WARNINGS = 100
_HOOKS = {("term_expansion", 2), ("goal_expansion", 2), ("portray", 1)}
_SIGNS = {name for _, _, name in Operators() if name[0] in SYMBOLS}


@dataclass
class Program:
    clauses: Clauses
    declarations: Declarations
    initialization: list[tuple[Term, str]] = field(default_factory=list)
    """Goals to run once the clauses are in place, each with its `file:line`."""
    warnings: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    announced: Set[Key] = frozenset()
    """The predicates declared so that they may have clauses elsewhere."""


def read_program(
    path: PathLike,
    declarations: Declarations,
    *,
    encoding: str | None = None,
    prove: Callable[[Term], bool],
    is_reserved: Callable[[Key], bool],
    loaded: Collection[Path] = (),
) -> Program:
    """The program in a file.

    `prove` decides the conditions of if/1. `is_reserved` tells the predicates that cannot be
    defined. `loaded` holds the resolved paths of files that a directive need not load again.
    """
    loader = _Loader(declarations, prove, is_reserved, loaded, encoding)
    return loader.run(loader.file(Path(path)))


def parse_program(
    text: str,
    declarations: Declarations,
    *,
    name: str = "<text>",
    prove: Callable[[Term], bool],
    is_reserved: Callable[[Key], bool],
    loaded: Collection[Path] = (),
) -> Program:
    """The program in a text. Files that it names are sought from the working directory.

    >>> text = ":- dynamic likes/2.  likes(X, tea)."
    >>> program = parse_program(text, Declarations(), prove=bool, is_reserved=lambda key: False)
    >>> program.declarations.dynamic
    {('likes', 2)}
    >>> program.warnings
    ['<text>:1: X occurs only once in this clause; if that is meant, write _X']
    """
    loader = _Loader(declarations, prove, is_reserved, loaded, None)
    return loader.run(loader.text(text, name, None, name))


def joining(key: Key, other: object) -> str:
    """The warning for a second file's clauses, which in SWI-Prolog would replace the first's."""
    return (
        f"{indicator_text(key)} also has clauses in {other}, and these join them; "
        "rename one predicate, or declare it multifile if that is meant"
    )


class _Loader:
    def __init__(
        self,
        declarations: Declarations,
        prove: Callable[[Term], bool],
        is_reserved: Callable[[Key], bool],
        loaded: Collection[Path],
        encoding: str | None,
    ) -> None:
        self.program = Program(Clauses(), declarations.copy())
        self.prove, self.is_reserved, self.encoding = prove, is_reserved, encoding
        self.directives = Directives(self.program.declarations, is_reserved, self.warn)
        self.table = ConstantTable(self.program.clauses.constants)
        self.problems: list[SyntaxProblem] = []
        self.home = ""
        """The file being read, or the one that includes it."""
        self.homes: dict[Key, str] = {}
        """The last file to give each predicate a clause."""
        self.loaded = set(loaded)
        self.open: set[Path] = set()
        self.place = ""

    def run(self, reading: Recursion) -> Program:
        with collector_paused():
            trampoline(reading)
        if self.problems:
            raise PrologSyntaxError(self.problems)
        program = self.program
        # As in SWI-Prolog, a predicate that is only announced fails and is not unknown.
        for key in self.directives.announced - self.homes.keys():
            program.declarations.declare("dynamic", key)
        program.files = list(dict.fromkeys(program.files))
        program.announced = self.directives.announced
        program.initialization = self.directives.initialization
        if (more := len(program.warnings) - _MOST_WARNINGS) > 1:
            program.warnings[_MOST_WARNINGS:] = [f"and {more:,} more warnings"]
        return program

    def warn(self, message: str) -> None:
        self.program.warnings.append(printable(f"{self.place}: {message}"))

    def file(self, path: Path, home: str | None = None) -> Recursion:
        text = read_text(path, self.encoding)
        real = path.resolve()
        self.program.files.append(path)
        self.loaded.add(real)
        self.open.add(real)
        return self.text(text, str(path), real, home or str(path))

    def text(self, text: str, name: str, real: Path | None, home: str) -> Recursion:
        self.home, folder = home, Path(name).parent if real else Path()
        reader = Reader(text, self.program.declarations, name=name)
        conditions = Conditions(self.prove, self.warn)
        for clause in self.terms(reader, conditions):
            self.place = f"{name}:{clause.line}"
            try:
                for load in self.take(clause, conditions):
                    if path := self.find(load, folder):
                        yield self.file(path, home if load.again else None)
                        self.home = home
            except FraclogError as error:
                self.problems.append(reader.problem(clause.position, str(error)))
        if conditions.unclosed is not None:
            self.problems.append(reader.problem(conditions.unclosed, "this if has no endif"))
        self.open -= {real}

    def terms(self, reader: Reader, conditions: Conditions) -> Iterator[SourceTerm]:
        """The single terms of a text. Runs of flat facts go straight into the program."""
        known, done = len(self.problems), 0
        with progress(f"reading {printable(reader.name)}", len(reader.text), "B") as advance:
            for item in reader.clauses(self.problems, self.table):
                if conditions.skipping:  # what is skipped may be in another Prolog's syntax
                    del self.problems[known:]
                if not isinstance(item, PrefixRun):
                    yield item
                elif not conditions.skipping:
                    self.add_run(item, reader)
                known = len(self.problems)
                advance(reader.position - done)
                done = reader.position

    def add_run(self, run: PrefixRun, reader: Reader) -> None:
        keys = self.table.keys(run)
        new = (key for key in keys if self.homes.get(key) != self.home)
        if any(map(self.is_reserved, keys)) or any(map(self.concern, new)):
            reader.unread_run()  # so that the warning has a line
        else:
            self.homes.update(dict.fromkeys(keys, self.home))
            self.program.clauses.items += self.table.clauses(run)

    def take(self, clause: SourceTerm, conditions: Conditions) -> list[Load]:
        term = clause.term
        if is_compound(term, ":-", 1) or is_compound(term, "?-", 1):
            if conditions.follow(term[1], clause.position) or conditions.skipping:
                return []
            return self.directives.obey(term[1], self.place)
        if not conditions.skipping:
            self.add_clause(as_clause(term))
            self.check_singletons([name for name in clause.singletons if name[0] != "_"])
        return []

    def add_clause(self, clause: Term) -> None:
        key = clause_key(clause)
        if self.homes.get(key) != self.home:
            if concern := self.concern(key):
                self.warn(concern)
            self.homes[key] = self.home
        if not self.is_reserved(key):
            self.program.clauses.items.append(clause)

    def concern(self, key: Key) -> str | None:
        """What to say of a file's first clause for a predicate, if anything."""
        if self.is_reserved(key):
            return (
                f"{indicator_text(key)} is built in, so these clauses for it are left out; "
                "to use them, give the predicate another name"
            )
        if key in _HOOKS:
            return f"{indicator_text(key)} is an ordinary predicate, and is not called as a hook"
        if key[0] in _SIGNS and key[1] in (1, 2):
            return (
                f"this clause defines the operator {indicator_text(key)}; "
                f"a name with {key[0]} in it needs quotes"
            )
        if key in self.homes and key not in self.directives.announced:
            return joining(key, self.homes[key])
        return None

    def check_singletons(self, names: list[str]) -> None:
        if names and self.directives.check_singletons:
            occur = f"{', '.join(names)} {'occurs' if len(names) == 1 else 'each occur'}"
            self.warn(f"{occur} only once in this clause; if that is meant, write _{names[0]}")

    def find(self, load: Load, folder: Path) -> Path | None:
        """The file that a directive names, unless there is no need to read it."""
        names = [folder / f"{load.name}.pl", folder / load.name]
        # os.path.isfile, unlike Path's, is false and no error for a name that is too long.
        path = next(filter(os.path.isfile, names), None)
        if path is None:
            raise FileError(f"there is no file {names[1]}, with or without .pl")
        if load.again and path.resolve() in self.open:
            raise FileError(f"{path} would include itself")
        if not load.again and path.resolve() in self.loaded:
            return None
        SOURCE_FILES.check(len(self.program.files) + 1)
        return path
