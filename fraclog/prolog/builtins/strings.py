"""SWI-Prolog's strings. Where one is wanted, any other text will do."""

import re
from collections.abc import Iterator

from fraclog.prolog.builtins.arguments import atomic_text, integer, items, text
from fraclog.prolog.builtins.atoms import concatenations, parse_number, sink_maker, subtexts
from fraclog.prolog.engine.machine import Machine
from fraclog.prolog.engine.registry import builtin, relation
from fraclog.prolog.terms import Ref, String, Term, make_list
from fraclog.support.budget import joined, paced

relation("string_concat/3")(lambda m, *arguments: concatenations(String, *arguments))
relation("sub_string/5")(lambda m, *arguments: subtexts(String, *arguments))
relation("text_concat/3")(
    lambda m, *texts: concatenations(String if String in map(type, texts) else str, *texts)
)
builtin("string_upper/2")(lambda m, source, upper: m.unify(upper, String(text(source).upper())))
builtin("string_lower/2")(lambda m, source, lower: m.unify(lower, String(text(source).lower())))
builtin("text_to_string/2")(lambda m, source, string: m.unify(string, String(text(source))))


@builtin("string_code/3")
def _string_code(m: Machine, place: Term, string: Term, code: Term) -> bool:
    source = text(string)
    return 0 < integer(place) <= len(source) and m.unify(code, ord(source[place - 1]))


@builtin("number_string/2")
def _number_string(m: Machine, number: Term, string: Term) -> bool:
    if type(string) is Ref:
        return m.unify(string, String(atomic_text(number)))
    value = parse_number(text(string))
    return value is not None and m.unify(number, value)


@builtin("atomics_to_string/2")
def _atomics_to_string(m: Machine, parts: Term, string: Term) -> bool:
    return m.unify(string, String(joined("", list(map(atomic_text, items(parts))))))


@builtin("split_string/4")
def _split_string(m: Machine, string: Term, separators: Term, padding: Term, parts: Term) -> bool:
    fields = _fields(text(string), text(separators), text(padding))
    return m.unify(parts, make_list([String(field) for field in paced(fields)]))


def _fields(source: str, separators: str, padding: str) -> Iterator[str]:
    """Padding is skipped first, so a run of separators that are also padding counts as one."""
    pad = f"[{re.escape(padding)}]*" if padding else ""
    field = f"[^{re.escape(separators)}]*" if separators else ".*"
    pattern = re.compile(f"{pad}({field})", re.DOTALL)
    source = source.strip(padding)
    start = 0
    while start <= len(source) and (found := pattern.match(source, start)):
        yield found[1].rstrip(padding)
        start = found.end() + 1


@builtin("normalize_space/2")
def _normalize_space(m: Machine, sink: Term, source: Term) -> bool:
    make = sink_maker(sink)
    words = paced(re.finditer(r"\S+", text(source)))
    return m.unify(sink[1], make(" ".join(word[0] for word in words)))
