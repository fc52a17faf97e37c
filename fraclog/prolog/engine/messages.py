"""Plain words for an error term that nothing caught, and for a query that ran away."""

from collections.abc import Iterable
from itertools import groupby, islice

from fraclog.prolog.engine.clauses import callees
from fraclog.prolog.engine.state import EngineState
from fraclog.prolog.errors import indicator
from fraclog.prolog.store import StoredRule
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Key, Nil, String, Term, key_of
from fraclog.prolog.terms.walks import abridged, is_compound, unqualified
from fraclog.support.text import printable

_MOST_CALLERS = 5

_LONGEST = 200
"""The most characters of a term that a message quotes."""

_SENTENCES = {
    "zero_divisor": "division by zero",
    "undefined": "the result is undefined",
    "float_overflow": "the result is too large for a float",
    "acyclic_term": "the term is cyclic, as X is after X = f(X); "
    "unify_with_occurs_check/2 refuses to make such terms",
    "encoding": "the text does not fit the stream's encoding; set PYTHONIOENCODING to change it",
    "character_code": "the number is not the code of a character",
}

_KINDS = {
    "callable": "a goal",
    "atomic": "an atom, number or string",
    "compound": "a compound term",
    "text": "text",
    "pair": "a Key-Value pair",
    "not_less_than_zero": "a number that is not negative",
    "not_less_than_one": "a positive number",
    "predicate_indicator": "Name/Arity",
}

_ABSENT = {
    "guitracer": "there is no graphical tracer; use trace/0",
    "freeze when put_attr get_attr": "the only constraint that fraclog has is dif/2",
    "label labeling all_different all_distinct": "fraclog has no library(clpfd)",
    "setarg nb_setarg": "terms cannot be changed in place; use nb_setval/2 or assertz/1",
    "edit emacs": "there is no built-in editor; change the file in your own, and then call make/0",
    "ls cd pwd": "paths start from the folder in which fraclog was started, and that cannot change",
    "load_test_files": "tests are not sought beside a program; consult their file by name",
    "rb_new rb_empty list_to_rbtree": "fraclog has no library(rbtrees); use library(assoc)",
    "^": "Var^Goal has a meaning only at the start of the goal of bagof/3, setof/3 and the like",
}
"""What to tell a program that calls one of these predicates of SWI-Prolog."""


def describe_callers(engine: EngineState, rules: Iterable[StoredRule]) -> list[str]:
    """A line for each of the first few of the rules that were running, the innermost first."""
    lines: list[str] = []
    for rule, _ in islice(groupby(rules), _MOST_CALLERS):  # a recursion is named once
        key = key_of(rule.head)
        place = engine.locate(key, rule.clause_id)
        at = f" at {printable(place)}" if place else ""
        lines.append(f"{'called from' if lines else 'in'} {_name(engine, key)}{at}")
    return lines


def describe_error(engine: EngineState, ball: Term) -> str:
    """A sentence about the thrown term `ball`, written with `engine`'s operators."""
    if ball == "$aborted":
        return "the program aborted the query"
    if ball == "time_limit_exceeded":
        return "the goal ran past the time that call_with_time_limit/2 gave it"
    if not is_compound(ball, "error", 2):
        return f"unhandled exception: {_show(engine, ball)}"
    _, formal, context = ball
    sentence = _sentence(engine, formal)
    if not is_compound(context, "context", 2):
        return sentence
    _, culprit, remark = context
    if type(remark) in (str, String):
        sentence += f" ({_text(engine, remark)})"
    if is_compound(culprit, ":", 2):
        culprit = culprit[2]
    if not is_compound(culprit, "/", 2):
        return sentence
    # Comparisons, tab/1 and the like all evaluate as is/2 does, and are reported under its name.
    return f"{'arithmetic' if culprit[1] == 'is' else _show(engine, culprit)}: {sentence}"


def _sentence(engine: EngineState, formal: Term) -> str:
    match formal:
        case "instantiation_error":
            return "arguments are not sufficiently instantiated: a variable has no value yet"
        case ("type_error", "evaluable", culprit):
            return f"{_show(engine, culprit)} is not a number or an arithmetic function"
        case ("type_error", Nil.NIL, culprit):
            return f"{_show(engine, culprit)} is not a number or a single character"
        case ("type_error" | "domain_error" as error, str(kind), culprit):
            wanted = _KINDS.get(kind) or _with_article(_show(engine, kind).replace("_", " "))
            return f"{error.replace('_', ' ')}: expected {wanted}, found {_show(engine, culprit)}"
        case ("existence_error", "procedure", ("/", str(name), int(arity))):
            return _unknown_predicate(engine, (name, arity))
        case ("existence_error", "matching_rule", goal):
            name = _name(engine, key_of(unqualified(goal)))
            # The library names its goals by module, and raises this for a faulty list.
            hint = "; is an argument unbound, or not a list?" if is_compound(goal, ":", 2) else ""
            return f"no rule of {name} matches {_show(engine, goal)}{hint}"
        case ("existence_error", "source_sink", culprit):
            return f"there is no file {_show(engine, culprit)}"
        case ("existence_error", kind, culprit):
            return f"there is no {_show(engine, kind)} {_show(engine, culprit)}"
        case ("permission_error", "call", "sandboxed", _):
            return "a program cannot run commands, change its environment or reach the network"
        case ("permission_error", "modify" | "access" as action, _, ("/", _, _) as culprit):
            return f"no permission to {action} the built-in {_show(engine, culprit)}"
        case ("permission_error", "negate", "incomplete_table", goal):
            return (
                f"the tabled goal {_show(engine, goal)} depends on its own negation, through \\+, "
                "if-then-else, findall or the like, so it may have no value"
            )
        case ("permission_error", action, kind, culprit):
            return "no permission to " + " ".join(_show(engine, t) for t in (action, kind, culprit))
        case ("evaluation_error" | "representation_error", str(kind)) if kind in _SENTENCES:
            return _SENTENCES[kind]
        case ("assertion_error", _, goal):
            return f"the assertion {_show(engine, unqualified(goal))} failed"
        case ("syntax_error", reason):
            return f"syntax error: {_text(engine, reason)}"
        case ("format", reason):
            return _text(engine, reason)
        case ("format_argument_type", directive, culprit):
            return f"~{_text(engine, directive)} cannot format {_show(engine, culprit)}"
    return f"error: {_show(engine, formal)}"


def _with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def _unknown_predicate(engine: EngineState, key: Key) -> str:
    from difflib import get_close_matches  # Only a query that has gone wrong should pay for it.

    known = sorted(engine.known() - {key})
    sentence = f"unknown predicate {_name(engine, key)}"
    if modules := sorted(module for module, name in engine.declarations.names if name == key):
        qualified = f"{_show(engine, modules[0])}:{_show(engine, key[0])}"
        return f"{sentence}; it is private to a module, so export it or call it as {qualified}"
    if others := [other for other in known if other[0] == key[0]]:
        return f"{sentence}; there is {' and '.join(_name(engine, other) for other in others[:4])}"
    for absent, advice in _ABSENT.items():
        if key[0] in absent.split():
            return f"{sentence}: {advice}"
    # The system has hundreds of names, so one of those must be closer, and of the same arity.
    programs_own = list(filter(engine.is_user_defined, known))
    same_arity = [other for other in known if other[1] == key[1]]
    for pool, cutoff in (programs_own, 0.7), (same_arity, 0.75):
        names = get_close_matches(key[0][:_LONGEST], {name for name, _ in pool}, cutoff=cutoff)
        near = [other for name in names for other in pool if other[0] == name]
        near = [other for other in near if other[1] == key[1]] or near
        if near:
            return f"{sentence}; did you mean {' or '.join(_name(engine, k) for k in near[:3])}?"
    return f"{sentence}; if it may have no clauses, declare `:- dynamic {_name(engine, key)}.`"


def describe_runaway(engine: EngineState, suspects: list[Key], refusal: str) -> str:
    """What to say of a query that ran out of depth or memory.

    Args:
        engine: The program.
        suspects: The predicates that were busiest at the end, the busiest first.
        refusal: The message of the limit that was passed.
    """
    recursive = (key for key in suspects if key in callees(key, engine.store.predicates))
    key = next(recursive, next(filter(engine.is_user_defined, suspects), None))
    if key is None:
        return refusal
    name = _name(engine, key)
    if key in engine.declarations.tabled:
        advice = "despite `:- table`, it may have endlessly many calls or answers"
    else:
        advice = f"if it is left-recursive or follows a cycle, declare `:- table {name}.`"
    return f"{name} does not seem to end: {advice}\n{refusal}"


def _name(engine: EngineState, key: Key) -> str:
    return _show(engine, indicator(key))


def _text(engine: EngineState, term: Term) -> str:
    plain = type(term) in (str, String) and all(map(str.isprintable, str(term).split("\n")))
    return str(term)[: 2 * _LONGEST] if plain else _show(engine, term)


def _show(engine: EngineState, term: Term) -> str:
    text = write_term(abridged(term), engine.declarations.operators, quoted=True)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."
