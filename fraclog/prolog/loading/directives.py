"""The directives that a program may give. Any other is not run, and earns a warning."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fraclog.prolog.errors import TermError
from fraclog.prolog.loading.admission import indicator_text
from fraclog.prolog.loading.libraries import LIBRARIES as LIBRARIES
from fraclog.prolog.syntax.declarations import Declarations, indicated_keys
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, String, Term, key_of
from fraclog.prolog.terms.walks import is_compound, occurrences, unqualified, unroll
from fraclog.support.errors import FraclogError, LimitError

_LOADING = {("consult", 1), ("ensure_loaded", 1), ("use_module", 1), ("use_module", 2)}
_UNSUPPORTED = {"meta_predicate", "module_transparent", "public", "set_prolog_flag", "style_check"}
_UNSUPPORTED |= {"dynamic", "discontiguous", "begin_tests", "end_tests"}


class Load(NamedTuple):
    """A file that a directive asks for. Only include/1 reads it `again` if it has been read."""

    name: str
    again: bool


class Directives:
    """Obeys directives, and keeps what they leave for the end of the load."""

    def __init__(
        self,
        declarations: Declarations,
        is_reserved: Callable[[Key], bool],
        warn: Callable[[str], None],
    ) -> None:
        self.declarations, self.is_reserved, self.warn = declarations, is_reserved, warn
        self.initialization: list[tuple[Term, str]] = []
        self.announced: set[Key] = set()
        """The predicates that are declared discontiguous or multifile."""
        self.check_singletons = True

    def obey(self, directive: Term, place: str) -> list[Load]:
        """Carry out a directive, and return the files that it asks for."""
        loads: list[Load] = []
        unknown = []
        for goal in _conjuncts(directive):
            key = key_of(goal) if type(goal) in (str, tuple) else None
            if key in _LOADING or key in (("include", 1), (CONS, 2)):
                loads += self._files(goal if key[0] == CONS else goal[1], key[0] == "include")
            elif key in (("initialization", 1), ("initialization", 2)):
                self.initialization.append((unqualified(goal[1]), place))
            elif not self._change_syntax(key, goal) and not self._declare(key, goal):
                unknown.append(goal)
        if unknown:
            self._pass_over(unknown[0])
        return loads

    def _change_syntax(self, key: Key | None, goal: Term) -> bool:
        """A failure here is an error, as the rest of the file would be misread."""
        if key == ("op", 3):
            self.declarations.declare_op(*goal[1:])
        elif key == ("module", 2):
            for export in unroll(goal[2])[0]:
                if is_compound(export, "op", 3):
                    self.declarations.declare_op(*export[1:])
        elif key == ("set_prolog_flag", 2) and goal[1] == "double_quotes":
            self.declarations.double_quotes = goal[2]
        else:
            return key == ("encoding", 1)  # read_text has seen to it
        return True

    def _declare(self, key: Key | None, goal: Term) -> bool:
        try:
            if key == ("dynamic", 1):
                self._own(indicated_keys(goal[1]))
                self.declarations.declare_dynamic(goal[1])
            elif key in (("discontiguous", 1), ("multifile", 1)):
                self.announced.update(self._own(indicated_keys(goal[1])))
            elif key == ("table", 1):
                asked = Declarations()
                asked.declare_tabled(goal[1])
                self._own([*asked.tabled])
                self.declarations.update(asked.declared)
            elif key == ("style_check", 1):
                return self._style(_brief(goal[1]))
            else:
                return bool(goal == "true")
        except TermError as error:
            self.warn(f"the {goal[0]} directive was ignored: {error}")
        return True

    def _own(self, keys: list[Key]) -> list[Key]:
        for key in filter(self.is_reserved, keys):
            raise TermError(f"{indicator_text(key)} is built in")
        return keys

    def _style(self, option: str) -> bool:
        if option[1:] == "singleton":
            self.check_singletons = option[0] == "+"
        return option in ("+singleton", "-singleton", "- (discontiguous)")

    def _files(self, spec: Term, again: bool) -> Iterator[Load]:
        items, tail = unroll(spec)
        for item in items if tail is NIL else [spec]:
            if is_compound(item, "library", 1):
                if _path(item[1]) not in LIBRARIES:
                    self.warn(f"{_brief(item)} is not available; the clauses load without it")
            elif (name := _path(item)) is None:
                raise FraclogError(f"{_brief(item)} is not the name of a file; put it in quotes")
            else:
                yield Load(name, again)

    def _pass_over(self, goal: Term) -> None:
        if type(goal) is tuple and goal[0] in _UNSUPPORTED:
            self.warn(f"the directive {_brief(goal)} is not supported, and was ignored")
        elif is_compound(goal, "retractall", 1):  # after the load, it would take the file's facts
            self.warn(
                f"the directive {_brief(goal)} was not run; loading a file again replaces its "
                "clauses without it"
            )
        else:
            self.warn(
                f"the directive {_brief(goal)} was not run; to run a goal once the file has "
                "loaded, write :- initialization(Goal)."
            )


def _conjuncts(goal: Term) -> Iterator[Term]:
    while is_compound(goal, ",", 2):
        yield unqualified(goal[1])
        goal = goal[2]
    yield unqualified(goal)


def _path(spec: Term) -> str | None:
    """The text of `'a/b'`, `"a/b"` or `a/b`."""
    steps = []
    while is_compound(spec, "/", 2):
        steps.append(spec[2])
        spec = spec[1]
    steps.append(spec)
    if not all(type(step) in (str, String) for step in steps):
        return None
    return "/".join(map(str, reversed(steps)))


def _brief(term: Term) -> str:
    return write_term(term, max_depth=5, names=dict.fromkeys(occurrences(term), "_"))[:100]


@dataclass
class _Condition:
    position: int
    active: bool
    settled: bool
    """Whether no later branch can be taken."""


class Conditions:
    """The if/1 directives that are open in one file."""

    def __init__(self, prove: Callable[[Term], bool], warn: Callable[[str], None]) -> None:
        self._prove, self._warn = prove, warn
        self._open: list[_Condition] = []

    @property
    def skipping(self) -> bool:
        return bool(self._open) and not self._open[-1].active

    @property
    def unclosed(self) -> int | None:
        return self._open[-1].position if self._open else None

    def follow(self, directive: Term, position: int) -> bool:
        """Act on if/1, elif/1, else or endif. False for any other directive."""
        if is_compound(directive, "if", 1):
            self._open.append(_Condition(position, False, self.skipping))
        elif not (is_compound(directive, "elif", 1) or directive in ("else", "endif")):
            return False
        if not self._open:
            raise FraclogError(f"this {key_of(directive)[0]} has no if before it")
        if directive == "endif":
            self._open.pop()
        else:
            branch = self._open[-1]
            branch.active = not branch.settled and (
                directive == "else" or self._holds(directive[1])
            )
            branch.settled |= branch.active
        return True

    def _holds(self, goal: Term) -> bool:
        if is_compound(goal, "exists_source", 1) and is_compound(goal[1], "library", 1):
            return _path(goal[1][1]) in LIBRARIES
        try:
            return self._prove(goal)
        except LimitError:  # the condition might have held
            raise
        except FraclogError as error:
            self._warn(f"the condition counts as false, as it raised an error: {error}")
            return False
