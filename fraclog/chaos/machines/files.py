"""Machines written as Prolog facts, and those that come with fraclog."""

from importlib import resources

from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.machines.transition import Transition
from fraclog.prolog.syntax.reader import read_clauses
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term, key_of
from fraclog.support.errors import FileError, FraclogError
from fraclog.support.files import PathLike, as_path, is_archive, replacing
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
    name, path = str(source), as_path(source)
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


def save_machine(machine: Machine, path: PathLike, hide_below: float = 0) -> None:
    """Write a machine's facts to a .pl file, or its diagram to a .dot file for Graphviz.

    Args:
        machine: What to write.
        path: The file. An old one is replaced whole or not at all, and a .pl file only if it holds
            a machine.
        hide_below: In a diagram, leave out transitions that take under this share of all steps.
    """
    target = as_path(path, "write")
    suffix = target.suffix.lower()
    if suffix not in (".pl", ".dot"):
        raise FileError(f"cannot write {path}: a machine's name must end in .pl or .dot")
    if suffix == ".pl" and target.is_file() and target.stat().st_size:
        try:
            load_machine(target)
        except FraclogError:
            raise FileError(f"cannot write {path}: it exists, and is not a machine") from None
    with replacing(target) as file:
        file.write((machine.to_dot(hide_below) if suffix == ".dot" else f"{machine}\n").encode())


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
