"""The directives that only declare something. They are obeyed even where no goal may run."""

from collections.abc import Callable

from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import TermError
from fraclog.prolog.loading.admission import indicator_text
from fraclog.prolog.syntax.declarations import FLAGS, Declarations
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.terms import Key, Term, key_of

_OF_PREDICATES = {
    ("dynamic", 1): Declarations.declare_dynamic,
    ("thread_local", 1): Declarations.declare_dynamic,
    ("multifile", 1): Declarations.declare_multifile,
    ("table", 1): Declarations.declare_tabled,
    ("meta_predicate", 1): Declarations.declare_meta,
}
# The encoding has had its effect by the time that the text is read.
_WITHOUT_EFFECT = {("encoding", 1), ("expects_dialect", 1), ("true", 0)}


class Declarer:
    """Obeys the declarations of one file.

    Args:
        engine: Holds the declarations in force.
        warn: Warns of the directive that is being read.

    Attributes:
        announced: The predicates that are declared discontiguous or multifile.
        check_singletons: Whether to warn of a variable that occurs once.
    """

    def __init__(self, engine: Engine, warn: Callable[[str], None]) -> None:
        self._engine, self._warn = engine, warn
        self.announced: set[Key] = set()
        self.check_singletons = True

    def obey(self, module: str, goal: Term) -> bool:
        """Make a declaration. False if the goal is none.

        Args:
            module: The module in which it was written.
            goal: A callable term.
        """
        key, declarations = key_of(goal), self._engine.declarations
        # A mistake in the syntax's declarations is an error, as what follows would be misread.
        if key == ("op", 3):
            declarations.declare_op(*goal[1:])
        elif key == ("set_prolog_flag", 2) and type(goal[1]) is str and goal[1] in FLAGS:
            setattr(declarations, goal[1], goal[2])
        elif key == ("style_check", 1):
            if goal[1] in (("+", "singleton"), ("-", "singleton")):
                self.check_singletons = goal[1][0] == "+"
        elif key in _OF_PREDICATES or key == ("discontiguous", 1):
            try:
                self._declare_predicates(key, (":", module, goal[1]))
            except TermError as error:
                self._warn(f"the {key[0]} directive was ignored: {error}")
        else:
            return key in _WITHOUT_EFFECT
        return True

    def finish(self, defined: set[Key | None]) -> None:
        """Have a predicate that is only announced fail and not be unknown, as in SWI-Prolog.

        Args:
            defined: The predicates that the file has given clauses to.
        """
        for key in sorted(self.announced):
            if key not in defined:
                self._engine.declarations.declare("dynamic", key)

    def _declare_predicates(self, directive: Key, spec: Term) -> None:
        declare = _OF_PREDICATES.get(directive, Declarations.declare_dynamic)
        trial = Declarations()  # so that a declaration with a mistake in it has no effect at all
        declare(trial, split_module("user", spec)[1])
        declared = [*trial.dynamic, *trial.multifile, *trial.tabled]
        for key in filter(self._engine.is_reserved, declared):
            raise TermError(f"{indicator_text(key)} is built in")
        declarations = self._engine.declarations
        if directive in _OF_PREDICATES:
            declare(declarations, spec)
        if directive[0] in ("discontiguous", "multifile"):
            self.announced.update(declarations.indicated_keys(spec, define=True))
