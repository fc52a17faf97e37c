"""SWI-Prolog's strings. Where one is wanted, any other text will do."""

import re
from collections.abc import Iterator

from fraclog.prolog.builtins.arguments import check_partial_list, natural, text
from fraclog.prolog.builtins.text.atoms import concatenations, join_list, subtexts, unify_recased
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import Rows, control, pure, pure_relation
from fraclog.prolog.terms import Ref, String, Term, make_list
from fraclog.support.budget import paced


@pure_relation("string_concat/3")
def _string_concat(m: PrologMachine, front: Term, back: Term, whole: Term) -> Rows:
    """string_concat(?Front, ?Back, ?Whole): the string Whole is Front followed by Back."""
    return concatenations(String, front, back, whole)


@pure_relation("text_concat/3")
def _text_concat(m: PrologMachine, *texts: Term) -> Rows:
    """text_concat(?Front, ?Back, ?Whole): joins texts, into a string if one of them is."""
    return concatenations(String if String in map(type, texts) else str, *texts)


@pure_relation("sub_string/5")
def _sub_string(m: PrologMachine, *arguments: Term) -> Rows:
    """sub_string(+String, ?Before, ?Length, ?After, ?Part): as sub_atom/5, but Part is a string."""
    return subtexts(String, *arguments)


@pure("string_upper/2")
def _string_upper(m: PrologMachine, source: Term, upper: Term) -> bool:
    """string_upper(+Text, -Upper): Upper is the string of Text in capitals."""
    return unify_recased(m, source, upper, str.upper, String)


@pure("string_lower/2")
def _string_lower(m: PrologMachine, source: Term, lower: Term) -> bool:
    """string_lower(+Text, -Lower): Lower is the string of Text in small letters."""
    return unify_recased(m, source, lower, str.lower, String)


@control("string_code/3")
def _string_code(m: PrologMachine, k: Frame, index: Term, string: Term, code: Term) -> Frame | None:
    """string_code(?Index, +String, ?Code): Code is that of character Index, counting from 1."""
    source = text(string)
    if type(index) is Ref:
        return m.answers((None, k, index, code), enumerate(map(ord, source), 1))
    is_within = 0 < natural(index) <= len(source)
    return k if is_within and m.unify(code, ord(source[index - 1])) else None


@pure("atomics_to_string/2")
def _atomics_to_string(m: PrologMachine, parts: Term, string: Term) -> bool:
    """atomics_to_string(+Parts, -String): String is the texts of Parts, end to end."""
    return m.unify(string, String(join_list("", parts)))


@pure("split_string/4")
def _split_string(
    m: PrologMachine, string: Term, separators: Term, padding: Term, parts: Term
) -> bool:
    """split_string(+String, +Separators, +Padding, -Parts): splits, and strips each part."""
    fields = _fields(text(string), text(separators), text(padding))
    check_partial_list(parts)
    return m.unify(parts, make_list([String(field) for field in paced(fields)]))


def _fields(source: str, separators: str, padding: str) -> Iterator[str]:
    """The texts between the separators, without the padding at their ends."""
    # Padding is skipped first, so a run of separators that are also padding counts as one.
    skipped = f"[{re.escape(padding)}]*" if padding else ""
    field = f"[^{re.escape(separators)}]*" if separators else ".*"
    pattern = re.compile(f"{skipped}({field})", re.DOTALL)
    source = source.strip(padding)
    start = 0
    while start <= len(source) and (found := pattern.match(source, start)):
        yield found[1].rstrip(padding)
        start = found.end() + 1
