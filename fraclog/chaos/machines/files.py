"""Machines written as Prolog facts, and those that come with fraclog."""

from importlib import resources
from pathlib import Path

from fraclog.chaos.machines.machine import Machine, Transition
from fraclog.prolog.syntax.reader import read_clauses
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term, key_of
from fraclog.support.errors import FileError, FraclogError
from fraclog.support.files import PathLike, is_archive
from fraclog.support.text import read_text

_GRAMMARS = resources.files("fraclog") / "grammars"


def machine_names() -> list[str]:
    """The machines that come with fraclog."""
    return sorted(
        file.name.removesuffix(".pl") for file in _GRAMMARS.iterdir() if file.name.endswith(".pl")
    )


def load_machine(source: PathLike, encoding: str | None = None) -> Machine:
    """The machine in a Prolog file, or failing that the one of this name in `machine_names()`.

    Args:
        source: A path, or the name of a machine that comes with fraclog.
        encoding: The file's encoding, if it is not UTF-8.

    >>> load_machine("paper")
    <Machine: 3 states, 4 transitions>
    """
    name, path = str(source), Path(source)
    if is_archive(path):
        raise FileError(
            f"{name} is an archive, not a machine's Prolog text; "
            "`fraclog chaos extract` prints the machine of a network"
        )
    shipped = name.removesuffix(".pl")
    if shipped in machine_names() and not path.is_file():
        return parse_machine((_GRAMMARS / f"{shipped}.pl").read_text("utf-8"), name)
    if name.isidentifier() and not path.exists():
        raise FileError(f"{name} is neither a file nor one of {', '.join(machine_names())}")
    return parse_machine(read_text(path, encoding), name)


def parse_machine(text: str, name: str = "<text>") -> Machine:
    """The machine whose transition/4, transition/6 and start/1 facts are in `text`.

    Args:
        text: Prolog source. Directives are passed over.
        name: What to call the text in a message.
    """
    transitions, starts = [], []
    for clause in read_clauses(text, name=name):
        try:
            key = key_of(clause.term)
            if key in (("transition", 4), ("transition", 6)):
                transitions.append(_transition(clause.term))
            elif key == ("start", 1):
                starts.append(clause.term[1])
            elif key != (":-", 1):
                raise FraclogError(
                    "a machine has only the facts transition(From, Symbol, To, Probability), "
                    "transition/6 and start(State)"
                )
            if len(starts) > 1:
                raise FraclogError("a machine has one start state")
        except FraclogError as error:
            shown = write_term(clause.term, max_depth=8, spacing=True)
            raise FileError(f"{name}:{clause.line}: {error}: {shown}") from None
    try:
        return Machine(transitions, *starts)
    except FraclogError as error:
        raise FileError(f"{name}: {error}") from None


def _transition(fact: Term) -> Transition:
    """The edge that a fact states. Its probability may be a fraction, such as 1/3."""
    edge = Transition(*fact[1:])
    match fact[4]:
        case ("/", int(above), int(below)) if 0 <= above <= below > 0:
            edge = edge._replace(probability=above / below)
    edge.check()
    return edge
