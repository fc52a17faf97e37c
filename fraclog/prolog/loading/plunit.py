"""plunit's units, between begin_tests and end_tests, as the facts that run_tests/0 goes through.

As in SWI-Prolog, a unit is a module of its own, which also sees the module around it.
"""

from fraclog.prolog.errors import TermError
from fraclog.prolog.loading.host import SourceText
from fraclog.prolog.loading.modules import resolve_body
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.terms import NIL, Term, key_of, make_list
from fraclog.prolog.terms.walks import is_compound, unroll
from fraclog.support.text import printable

_UNIT, _TEST = ("$test_unit", 2), ("$test", 5)
_OPTIONS_WITH_GOALS = ("setup", "cleanup", "condition", "forall")


class Unit:
    """One unit of tests.

    Args:
        declarations: Those of the program.
        outer: The module in which the unit stands.
        directive: The term `begin_tests(Name)` or `begin_tests(Name, Options)`.
    """

    def __init__(self, declarations: Declarations, outer: str, directive: Term) -> None:
        if type(directive[1]) is not str:
            raise TermError("a unit of tests is named by an atom")
        self._declarations = declarations
        self.outer, self.name, self.module = outer, directive[1], f"plunit_{directive[1]}"
        for (module, key), stored in list(declarations.names.items()):
            if module == outer != "user":
                declarations.declare("name", (self.module, key), stored)
        for key in _UNIT, _TEST:
            declarations.declare("multifile", key)
        options = self._options(directive[2] if len(directive) == 3 else NIL)
        self.fact = (_UNIT[0], self.name, options)
        """The fact that says that there is such a unit."""

    def test_fact(self, clause: Term, source: SourceText, line: int) -> Term | None:
        """The fact for a clause of test/1 or test/2, or None for any other clause.

        Args:
            clause: A clause of the unit.
            source: The text that it is in.
            line: Its line.
        """
        head, body = clause[1:] if is_compound(clause, ":-", 2) else (clause, "true")
        if key_of(head) not in (("test", 1), ("test", 2)):
            return None
        options = self._options(head[2] if len(head) == 3 else NIL)
        # Without its folder, so that the clause is the same by whatever path the file is loaded.
        file = printable(source.path.name) if source.path else source.name
        return (_TEST[0], self.name, head[1], options, self._goal(body), (":", file, line))

    def _options(self, written: Term) -> Term:
        options, tail = unroll(written)
        if tail is not NIL:  # a single option needs no list
            options = [written]
        for place, option in enumerate(options):
            if any(is_compound(option, name, 1) for name in _OPTIONS_WITH_GOALS):
                options[place] = (option[0], self._goal(option[1]))
        return make_list(options)

    def _goal(self, goal: Term) -> Term:
        return resolve_body(self._declarations, self.module, "test", goal)
