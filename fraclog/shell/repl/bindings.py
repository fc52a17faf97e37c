"""A solution as SWI-Prolog's toplevel writes it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count, pairwise

from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Ref, Term, deref, make_list
from fraclog.prolog.terms.cycles import factorize
from fraclog.prolog.terms.unify import identical
from fraclog.prolog.terms.walks import is_acyclic, is_compound, occurrences, unroll
from fraclog.shell.formats import RIGHT_OF_EQUALS

SHORT, WHOLE = 10, 0
_FLAG = ("flag", "answer_write_options")
_CONJUNCT = 999


def bindings_text(engine: Engine, variables: Mapping[str, Term], residuals: Sequence[Term]) -> str:
    """A line for each value, with the names that share it, then the goals that are still open.

    Args:
        engine: Gives the operators, and the depth at which terms are cut short.
        variables: The query's variables, by name.
        residuals: The constraints that are still open.
    """
    variables, residuals, cycles = _cut_cycles(variables, residuals)
    names = _variable_names(variables, [*cycles.values(), *residuals])

    def write(term: Term, priority: int) -> str:
        return write_term(
            term,
            engine.declarations.operators,
            numbervars=True,
            priority=priority,
            max_depth=_depth(engine),
            names=names,
            spacing=True,
        )

    lines = []
    for value, sides in _by_value(variables):
        if type(value) is Ref:
            value = cycles.get(value, value)
        if type(value) is not Ref:
            sides.append(write(value, RIGHT_OF_EQUALS))
        lines.append(", ".join(f"{left} = {right}" for left, right in pairwise(sides)))
    lines += [write(goal, _CONJUNCT) for goal in residuals]
    return ",\n".join(filter(None, lines)) or "true"


def _cut_cycles(
    variables: Mapping[str, Term], residuals: Sequence[Term]
) -> tuple[Mapping[str, Term], Sequence[Term], dict[Ref, Term]]:
    """The same with a variable for each term that contains itself, and what those stand for."""
    whole = ("shown", ("values", *variables.values()), *residuals)
    if is_acyclic(whole):
        return variables, residuals, {}
    (_, (_, *values), *goals), cycles = factorize(whole)
    unnamed = (variable for variable in cycles if variable not in values)
    added = {f"_S{number}": variable for number, variable in enumerate(unnamed, 1)}
    return dict(zip(variables, values, strict=True)) | added, goals, cycles


def _by_value(variables: Mapping[str, Term]) -> list[tuple[Term, list[str]]]:
    groups: list[tuple[Term, list[str]]] = []
    for name, variable in variables.items():
        aliases = next((names for value, names in groups if identical(value, variable)), None)
        if aliases is None:
            groups.append((deref(variable), [name]))
        else:
            aliases.append(name)
    return groups


def _variable_names(variables: Mapping[str, Term], others: Sequence[Term]) -> dict[Ref, str]:
    """The query's names; for other variables _A, _B and so on, or _ if they occur once."""
    counts = Counter(occurrences(("shown", *variables.values(), *others)))
    values = {name: deref(variable) for name, variable in variables.items()}
    own = {value: name for name, value in values.items() if type(value) is Ref}
    shared = (variable for variable, uses in counts.items() if uses > 1 and variable not in own)
    letters = ("_" + write_term(("$VAR", number), numbervars=True) for number in count())
    return dict.fromkeys(counts, "_") | dict(zip(shared, letters, strict=False)) | own


def _depth(engine: Engine) -> int:
    if _FLAG not in engine.settings:
        return SHORT
    options, _ = unroll(engine.settings[_FLAG])
    depths = (option[1] for option in options if is_compound(option, "max_depth", 1))
    return next((depth for depth in depths if type(depth) is int and depth > 0), WHOLE)


def set_depth(engine: Engine, depth: int) -> None:
    """Have answers from `engine` cut short at `depth`, or written whole if that is 0."""
    engine.settings[_FLAG] = make_list([("max_depth", depth)])
