"""Consulting one file: its terms in order, each a clause to store or a directive to obey."""

from collections.abc import Iterator
from contextlib import ExitStack

from fraclog.prolog.errors import PrologError, TermError
from fraclog.prolog.loading.admission import (
    ClauseError,
    as_clause,
    brief,
    is_directive,
    listed_terms,
    qualified,
)
from fraclog.prolog.loading.conditions import Conditions
from fraclog.prolog.loading.definitions import Definitions
from fraclog.prolog.loading.directives import Declarer
from fraclog.prolog.loading.expansion import GOAL_HOOK, TERM_HOOK, Expansion
from fraclog.prolog.loading.host import LOAD_DEPTH, Host, Import, SourceText, Summary
from fraclog.prolog.loading.imports import (
    LOADING_GOALS,
    declare_module,
    file_name,
    requested_files,
)
from fraclog.prolog.loading.libraries import missing_library
from fraclog.prolog.loading.plunit import Unit
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.syntax.reader import Reader, SourceTerm
from fraclog.prolog.terms import CONS, Term, key_of
from fraclog.prolog.terms.walks import is_compound
from fraclog.support.collector import collector_paused
from fraclog.support.errors import FileError
from fraclog.support.progress import progress
from fraclog.support.text import printable


class Consultation:
    """The reading of one file, with the files that it includes.

    Errors are added to the host's `problems`, and reading goes on, so that they come together.

    Args:
        host: The program that is being loaded.
        request: Who loads the file.
        summary: Is filled in as the file is read.
    """

    def __init__(self, host: Host, request: Import, summary: Summary) -> None:
        self._host, self._request, self._summary = host, request, summary
        self._module = request.module
        self._unit: Unit | None = None
        self._texts: list[SourceText] = []
        """The file's text, then those that are being included."""
        self._line = 1
        self._collector = ExitStack()
        """Keeps the cycle collector paused while clauses pile up, but not while a goal runs."""
        self._definitions = Definitions(host, summary, self._warn)
        self._declarer = Declarer(host.engine, self._warn)
        self._expansion = Expansion(host, self._definitions.flush)

    def read(self, source: SourceText) -> None:
        """Consult the file whose text is `source`."""
        self._expansion.look_for_hooks(self._module)
        declarations = self._host.engine.declarations
        outer_module = declarations.source_module
        try:
            declarations.read_in(self._module)
            self._collector.enter_context(collector_paused())
            self._read_text(source)
            self._definitions.finish()
        finally:
            self._collector.close()
            declarations.read_in(outer_module)
        self._declarer.finish(set(self._definitions.stored_keys.values()))

    @property
    def _place(self) -> str:
        return f"{self._texts[-1].name}:{self._line}"

    def _warn(self, message: str) -> None:
        self._host.warn(f"{self._place}: {message}")

    def _read_text(self, source: SourceText) -> None:
        self._texts.append(source)
        reader = Reader(source.text, self._host.engine.declarations, name=source.name)
        conditions, problems = Conditions(self._holds), self._host.problems
        for read in self._single_terms(reader, conditions):
            self._line = read.line
            try:
                self._take(read, conditions)
            except (ClauseError, TermError, FileError) as error:
                problems.append(reader.problem(read.position, str(error)))
        if conditions.unclosed is not None:
            problems.append(reader.problem(conditions.unclosed, "this if has no endif"))
        if source.private:
            problems[:] = [p.unquoted() if p.source == source.name else p for p in problems]
        self._texts.pop()

    def _single_terms(self, reader: Reader, conditions: Conditions) -> Iterator[SourceTerm]:
        """The terms of a text, but for runs of facts, which go straight on to be stored."""
        problems, definitions = self._host.problems, self._definitions
        known, done = len(problems), 0
        with progress(f"reading {printable(reader.name)}", len(reader.text), "B") as advance:
            for item in reader.clauses(problems, definitions.table):
                if conditions.skipping:  # what is skipped may be in another Prolog's syntax
                    del problems[known:]
                if isinstance(item, SourceTerm):
                    yield item
                elif not conditions.skipping:
                    keys = definitions.table.keys(item)
                    is_plain = not self._unit and not any(map(self._expansion.may_expand, keys))
                    if not (is_plain and definitions.add_run(self._module, item, keys)):
                        reader.unread_run()
                known = len(problems)
                advance(reader.position - done)
                done = reader.position
        if len(self._texts) == 1:  # a hook may have clauses to add at the end
            yield SourceTerm("end_of_file", {}, [], reader.line(reader.position), reader.position)

    def _take(self, read: SourceTerm, conditions: Conditions) -> None:
        term = read.term
        is_command = is_directive(term)
        if is_command and conditions.follow(term[1], read.position):
            return
        if conditions.skipping:
            return
        self._check_style(read, is_command)
        try:
            expanded = self._expansion.expand_term(term)
        except PrologError as error:
            self._warn(f"{TERM_HOOK} raised an error, so this term is left out: {error}")
            return
        for term in listed_terms(expanded):
            if is_directive(term):
                self._obey(term[1])
            elif term != "end_of_file":
                self._add_clause(term, read)

    def _check_style(self, read: SourceTerm, is_command: bool) -> None:
        for name in read.empty_data:
            self._warn(f"{name}() is read as the atom {name}, which SWI-Prolog would tell apart")
        if is_compound(read.term, CONS, 2) and type(read.term[1]) is str:
            self._warn(f"this list holds clauses; to load a file, write :- {brief(read.term)}.")
        if read.singletons and self._declarer.check_singletons and not is_command:
            names = [name for name in read.singletons if name[0] != "_"]
            if names:
                occur = f"{', '.join(names)} {'occurs' if len(names) == 1 else 'each occur'}"
                self._warn(f"{occur} only once in this clause; if that is meant, write _{names[0]}")

    def _add_clause(self, term: Term, read: SourceTerm) -> None:
        module, clause = as_clause(self._module, term)
        try:
            clause = self._expansion.expand_goals(clause)
        except PrologError as error:
            self._warn(f"{GOAL_HOOK} raised an error, so this clause is not expanded: {error}")
        if self._unit and (test := self._unit.test_fact(clause, self._texts[-1], read.line)):
            module, clause = "user", test
        key = self._definitions.add(module, clause, read.variables, self._place)
        if key and is_compound(term, "=>", 2):
            self._definitions.note_single_sided(key)
        if key and key[0].endswith((TERM_HOOK, GOAL_HOOK)):
            self._definitions.flush()
            self._expansion.look_for_hooks(self._module)

    def _obey(self, directive: Term) -> None:
        """Obey a directive's declarations from left to right, and run what follows as one goal."""
        module, rest = split_module(self._module, directive)
        while rest is not None:
            first, after = rest[1:] if is_compound(rest, ",", 2) else (rest, None)
            if not self._declare(*split_module(module, first)) and self._host.runs_goals:
                self._definitions.flush()
                what = f"{self._place}: the directive {brief(rest)}"
                self._collector.close()
                self._host.run(qualified(module, rest), what)
                self._collector.enter_context(collector_paused())
                break
            rest = after
        self._expansion.look_for_hooks(self._module)

    def _declare(self, module: str, goal: Term) -> bool:
        """Obey a goal that is the loader's own business. False for any other."""
        key = key_of(goal) if type(goal) in (str, tuple) else None
        if key in (("module", 2), ("module", 3)):
            self._module = declare_module(self._host, self._summary, self._request, goal)
        elif key in LOADING_GOALS:
            self._load_files(module, goal)
        elif key == ("include", 1):
            self._include(file_name(goal[1]))
        elif key == ("initialization", 1) or (key == ("initialization", 2) and goal[2] != "now"):
            self._summary.initialization.append((qualified(module, goal[1]), self._place))
        elif key in (("begin_tests", 1), ("begin_tests", 2), ("end_tests", 1)):
            self._change_unit(goal)
        else:
            return key is not None and self._declarer.obey(module, goal)
        return True

    def _holds(self, condition: Term) -> bool:
        self._definitions.flush()
        try:
            return self._host.ask(qualified(self._module, condition)) is not None
        except PrologError as error:
            self._warn(f"the condition counts as false, as it raised an error: {error}")
            return False

    def _load_files(self, module: str, goal: Term) -> None:
        for spec, request in requested_files(module, goal):
            if type(spec) is tuple and len(spec) == 2:  # library(Name), or another such alias
                if message := missing_library(spec[0], file_name(spec[1])):
                    self._warn(message)
                continue
            self._definitions.flush()
            self._collector.close()
            imported = self._host.load(file_name(spec), self._texts[-1].path, request)
            self._collector.enter_context(collector_paused())
            if goal[0] == "reexport" and self._summary.module:
                self._summary.exports.update(imported.predicates)
                self._summary.operators += imported.operators

    def _include(self, name: str) -> None:
        included = self._host.include(name, self._texts[-1].path)
        assert included.path
        if any(text.path and text.path.samefile(included.path) for text in self._texts):
            raise FileError(f"{included.name} would include itself")
        LOAD_DEPTH.check(len(self._texts) + 1)
        self._read_text(included)

    def _change_unit(self, directive: Term) -> None:
        if self._unit:
            self._module = self._unit.outer
        elif directive[0] == "end_tests":
            self._warn("this end_tests has no begin_tests before it")
        self._unit = None
        if directive[0] == "begin_tests":
            self._unit = Unit(self._host.engine.declarations, self._module, directive)
            self._definitions.add("user", self._unit.fact, {}, self._place)
            self._module = self._unit.module
