"""help/1 and apropos/1, from the built-ins' docstrings and the headings in the library."""

from fraclog.prolog.builtins.arguments import atomic_text
from fraclog.prolog.builtins.io.streams import current_output
from fraclog.prolog.builtins.io.writing import quoted_text
from fraclog.prolog.builtins.program.reflection import name_and_arity
from fraclog.prolog.engine.arithmetic import FUNCTIONS
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import DOCSTRINGS, builtin
from fraclog.prolog.library.index import library_index
from fraclog.prolog.terms import Key, Term

_INTRODUCTION = """\
help(append/3) or help(append) says what a predicate does, and apropos(Word) looks for one.
listing(append/3) shows its clauses. In the modes, + marks an argument that must be given,
- a result, ? either, and : a goal. What stands in [brackets] may be left out.
"""


def help_lines(docstrings: dict[Key, str]) -> dict[Key, str]:
    """A line for each of our predicates.

    Args:
        docstrings: Those of any predicates that one knowledge base adds, such as consult/1.
    """
    lines = {key: offer.line for key, offer in library_index().items()}
    for key, docstring in (DOCSTRINGS | docstrings).items():
        if not key[0].startswith("$"):
            lines[key] = _line_for(key, docstring)
    return lines


def _line_for(key: Key, docstring: str) -> str:
    """The line that starts with the predicate's name, as one function may serve several."""
    name, arity = key
    lines = [line.strip() for line in docstring.splitlines()] or ["is written in Python."]
    openings = (f"{name}(", f"{name}[", f"{name}:")
    return next(
        (line for line in lines if line.startswith(openings)), f"{name}/{arity}: {lines[0]}"
    )


def _entries(m: PrologMachine) -> list[tuple[Key, str]]:
    """The lines for predicates, and then those for arithmetic functions, each in order."""
    functions = [
        (key, f"{key[0]}/{key[1]}: an arithmetic function, for is/2.") for key in FUNCTIONS
    ]
    return sorted(help_lines(m.engine.docstrings).items()) + sorted(functions)


def _show(m: PrologMachine, lines: list[str], otherwise: str) -> bool:
    current_output(m).write("\n".join(dict.fromkeys(lines or [otherwise])) + "\n")
    return True


@builtin("help/0 help/1")
def _help(m: PrologMachine, spec: Term = None) -> bool:
    """help[(+What)]: says what the predicate Name or Name/Arity does."""
    if spec is None:
        current_output(m).write(_INTRODUCTION)
        return True
    name, arity = name_and_arity(spec)
    lines = [line for key, line in _entries(m) if key[0] == name and arity in (None, key[1])]
    return _show(
        m, lines, f"No help for {quoted_text(m, spec)}. Try apropos({quoted_text(m, name)})."
    )


@builtin("apropos/1")
def _apropos(m: PrologMachine, word: Term) -> bool:
    """apropos(+Word): lists the predicates with Word in their names, and then in their help."""
    wanted, entries = atomic_text(word).lower(), _entries(m)
    by_name = [line for (name, _), line in entries if wanted in name]
    by_text = [line for _, line in entries if wanted in line.lower()]
    return _show(m, by_name + by_text, f"No predicate's help mentions {quoted_text(m, word)}.")
