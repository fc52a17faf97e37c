"""Procedures: the cells through which every call finds out what its predicate means now.

Compiled code may call a predicate in a *mode*. Where an argument is a variable that occurs for the
first time, the caller passes an empty `Box`, and the callee puts the result in it. Nothing else can
see the box, so there is nothing to unify, to trail or to undo: a later solution just overwrites it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, Protocol, TypeAlias

from fraclog.prolog.terms import Key, Ref, Term

Frame: TypeAlias = tuple[Any, ...]
"""`(step, continuation, *data)`: something that remains to be done. See machine.py."""

Step: TypeAlias = Callable[[Any, Frame], Frame | None]
"""Runs a frame on a machine. It returns the next frame, or None to fail."""

Mode: TypeAlias = tuple[int, ...] | None
"""The positions of the arguments that are boxes. None means that no callee gets a box either,
as when a table is being filled: a suspended call must find all its bindings on the trail."""

Code: TypeAlias = Callable[..., Frame | None]
"""A compiled predicate. `code(m, k, *arguments)` returns what a step returns."""


BOXING: dict[tuple[Step, Mode], Code] = {}
"""For the step of a built-in and a mode, any code of its own that takes boxes."""

UNBOUND: Final = Ref()
"""Stands for a result in a question to a built-in. Nothing ever binds it."""


class BodyCode(NamedTuple):
    """Some compiled goals, and the variables that they work on."""

    step: Step
    variables: Sequence[Ref]

    def run(self, m: Any, k: Frame, cut: int) -> Frame | None:
        """Run them as a step would, with a cut among them leaving `cut` choice points."""
        return self.step(m, (self.step, k, cut, *self.variables))


class Box:
    """A place for one result."""

    __slots__ = ("value",)

    value: Term


def unboxed(arguments: Sequence[Any], mode: Mode) -> list[Term]:
    """The arguments of a call in `mode` as terms: each box gets a variable, which stands for it."""
    terms = list(arguments)
    for place in mode or ():
        terms[place] = arguments[place].value = Ref()
    return terms


class Compilable(Protocol):
    """A predicate that is made of clauses. `procedures.Definition` is the only kind."""

    def call_from(self, entry: "Entry", m: Any, k: Frame, *arguments: Any) -> Frame | None:
        """Run a call that compiled code makes, and give `entry` the code if there is any yet."""


class Procedure:
    """What a name and arity mean now.

    Args:
        enter: The step that runs a call.
        definition: The clauses behind that step, if it may be replaced by their compiled code.
        is_system: Whether it is a built-in or in the library, and not the program's own.
    """

    __slots__ = ("_entries", "definition", "enter", "is_system")

    def __init__(
        self, enter: Step, definition: Compilable | None = None, *, is_system: bool = True
    ) -> None:
        self.enter = enter
        self.definition = definition
        self.is_system = is_system
        self._entries: dict[Mode, Entry] = {}

    def become(self, other: "Procedure") -> None:
        """Mean what `other` means, also for the compiled code that holds this procedure."""
        self.enter, self.definition, self.is_system = other.enter, other.definition, other.is_system
        for entry in list(self._entries.values()):
            entry.reset()

    def entry(self, mode: Mode) -> "Entry":
        """What compiled code holds in order to make calls in `mode`."""
        return self._entries.get(mode) or self._entries.setdefault(mode, Entry(self, mode))


class Entry:
    """The way into a procedure in one mode. `run` is its `Code`, once there is any."""

    __slots__ = ("_procedure", "mode", "run")

    def __init__(self, procedure: Procedure, mode: Mode) -> None:
        self._procedure = procedure
        self.mode = mode
        self.run: Code = self._look_up

    def reset(self) -> None:
        """Forget the code."""
        self.run = self._look_up

    def _look_up(self, m: Any, k: Frame, *arguments: Any) -> Frame | None:
        procedure = self._procedure
        if procedure.definition is not None:
            return procedure.definition.call_from(self, m, k, *arguments)
        self.run = BOXING.get((procedure.enter, self.mode), self._as_frame)
        return self.run(m, k, *arguments)

    def _as_frame(self, m: Any, k: Frame, *arguments: Any) -> Frame:
        return (self._procedure.enter, k, *unboxed(arguments, self.mode))


Linker: TypeAlias = Callable[[Term], tuple[Any, Term]]
"""Gives the procedure that a goal calls, and the goal as that procedure takes it."""


@dataclass(eq=False, slots=True)
class CallSite:
    """A place from which all the solutions of a goal are asked for, again and again."""

    declined_at: int = -1
    """The engine's `generation` in which finding them in bulk was seen not to pay."""


class CompiledGoal(str):
    """The name of a goal or a closure that the compiler has made a procedure of."""

    procedure: Procedure
    source: tuple[Sequence[Ref], Term]
    """For a goal, the variables that its arguments stand for, and the body that it runs."""
    site: CallSite


def compiled_name(procedure: Procedure) -> CompiledGoal:
    """A name under which any goal calls `procedure`."""
    name = CompiledGoal("$compiled goal")
    name.procedure = procedure
    return name


class Procedures(dict[Key, Procedure]):
    """Each predicate's procedure, which `meaning` gives when it is first looked up."""

    def __init__(self, meaning: Callable[[Key], Procedure]) -> None:
        self._meaning = meaning
        self.entries = _Entries(self)

    def __missing__(self, key: Key) -> Procedure:
        name, _ = key
        if type(name) is CompiledGoal:
            return name.procedure
        meaning = self._meaning(key)
        own = Procedure(meaning.enter, meaning.definition, is_system=meaning.is_system)
        return self.setdefault(key, own)


class _Entries(dict[tuple[str, int, Mode], Entry]):
    """The entry for each name, arity and mode, which compiled code needs to call a closure."""

    def __init__(self, procedures: Procedures) -> None:
        self._procedures = procedures

    def __missing__(self, key: tuple[str, int, Mode]) -> Entry:
        name, arity, mode = key
        if type(name) is CompiledGoal:
            return name.procedure.entry(mode)
        return self.setdefault(key, self._procedures[name, arity].entry(mode))
