"""Conversions between atoms, strings, numbers, and lists of characters or codes."""

import re
from collections.abc import Callable
from typing import TypeAlias

from fraclog.prolog.builtins.arguments import atomic_text, character, codes, text
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import IsoError, domain_error, instantiation_error, type_error
from fraclog.prolog.syntax.reader import PrologSyntaxError, read_term
from fraclog.prolog.terms import NIL, Ref, String, Term, make_list
from fraclog.prolog.terms.walks import is_compound, is_ground

FromText: TypeAlias = Callable[[str], Term]
"""Makes one kind of term from text: `str` an atom, `make_list` a list of characters, and so on."""

_SINKS: dict[str, FromText] = {"atom": str, "string": String, "codes": codes, "chars": make_list}

# A sign, and what may be one number's token. The reader decides whether it is.
_SIGNED_TOKEN = r"(?s)([-+]?)(0'.+|[0-9](?:[\w'.+-]*\w)?)"


def sink_converter(sink: Term) -> FromText:
    """How to make the argument of a sink: `atom(A)`, `string(S)`, `codes(Cs)` or `chars(Cs)`."""
    if type(sink) is Ref:
        raise instantiation_error()
    for name, make in _SINKS.items():
        if is_compound(sink, name, 1):
            return make
    raise domain_error("output_sink", sink)


def parse_number(source: str) -> Term | None:
    """The number that the whole of `source` spells in Prolog's syntax, or None."""
    found = re.fullmatch(_SIGNED_TOKEN, source)
    if found is None:
        return None
    sign, token = found.groups()
    try:
        number, _ = read_term(f"{token} .")
    except PrologSyntaxError:
        return None
    if type(number) not in (int, float):
        return None
    return -number if sign == "-" else number


def _number_or_atom(source: str) -> Term:
    number = parse_number(source)
    return source if number is None else number


def _same_text(
    m: PrologMachine,
    left: Term,
    right: Term,
    make_left: FromText,
    make_right: FromText,
    read_left: Callable[[Term], str] = atomic_text,
) -> bool:
    """Relate two forms of one text, either of which may be given."""
    if type(left) is Ref:
        return m.unify(left, make_left(text(right)))
    if right is not NIL and type(right) not in (Ref, tuple):
        # Two constants agree if they are spelled alike, whatever their kinds.
        return read_left(left) == text(right)
    return m.unify(right, make_right(read_left(left)))


@builtin("atom_chars/2")
def _atom_chars(m: PrologMachine, atom: Term, chars: Term) -> bool:
    """atom_chars(?Atom, ?Chars): Chars is the list of Atom's characters."""
    return _same_text(m, atom, chars, str, make_list)


@builtin("atom_codes/2")
def _atom_codes(m: PrologMachine, atom: Term, code_list: Term) -> bool:
    """atom_codes(?Atom, ?Codes): Codes is the list of Atom's character codes."""
    return _same_text(m, atom, code_list, str, codes)


@builtin("atom_string/2")
def _atom_string(m: PrologMachine, atom: Term, string: Term) -> bool:
    """atom_string(?Atom, ?String): Atom and String have the same text."""
    return _same_text(m, atom, string, str, String, text)


@builtin("name/2")
def _name(m: PrologMachine, constant: Term, code_list: Term) -> bool:
    """name(?Constant, ?Codes): Codes spell Constant, which is a number if it can be."""
    return _same_text(m, constant, code_list, _number_or_atom, codes)


@builtin("string_chars/2")
def _string_chars(m: PrologMachine, string: Term, chars: Term) -> bool:
    """string_chars(?String, ?Chars): Chars is the list of String's characters."""
    return _same_text(m, string, chars, String, make_list, text)


@builtin("string_codes/2 string_to_list/2")
def _string_codes(m: PrologMachine, string: Term, code_list: Term) -> bool:
    """string_codes(?String, ?Codes): Codes is the list of String's character codes.
    string_to_list(?String, ?Codes): an older name for string_codes/2."""
    return _same_text(m, string, code_list, String, codes, text)


@builtin("string_to_atom/2")
def _string_to_atom(m: PrologMachine, string: Term, atom: Term) -> bool:
    """string_to_atom(?String, ?Atom): String and Atom have the same text."""
    return _same_text(m, string, atom, String, str, text)


@builtin("text_to_string/2")
def _text_to_string(m: PrologMachine, source: Term, string: Term) -> bool:
    """text_to_string(+Text, -String): String has the text of an atom, string or list."""
    return m.unify(string, String(text(source)))


def _number_spelled(m: PrologMachine, number: Term, spelling: Term, make: FromText) -> bool:
    """Relate a number to a list that spells it. A whole list is parsed, since 01 is 1 too."""
    if type(number) is Ref or is_ground(spelling):
        parsed = parse_number(text(spelling).lstrip())
        if parsed is None:
            raise IsoError(("syntax_error", "illegal_number"))
        return m.unify(number, parsed)
    if type(number) not in (int, float):
        raise type_error("number", number)
    return m.unify(spelling, make(atomic_text(number)))


@builtin("number_chars/2")
def _number_chars(m: PrologMachine, number: Term, chars: Term) -> bool:
    """number_chars(?Number, ?Chars): the characters Chars spell Number."""
    return _number_spelled(m, number, chars, make_list)


@builtin("number_codes/2")
def _number_codes(m: PrologMachine, number: Term, code_list: Term) -> bool:
    """number_codes(?Number, ?Codes): the character codes Codes spell Number."""
    return _number_spelled(m, number, code_list, codes)


@builtin("atom_number/2")
def _atom_number(m: PrologMachine, source: Term, number: Term) -> bool:
    """atom_number(?Atom, ?Number): Atom spells Number. It fails if Atom spells none."""
    if type(source) is Ref:
        if type(number) not in (int, float):
            raise type_error("number", number)
        return m.unify(source, atomic_text(number))
    if type(source) not in (str, String):
        raise type_error("atom", source)
    parsed = parse_number(str(source))
    return parsed is not None and m.unify(number, parsed)


@builtin("number_string/2")
def _number_string(m: PrologMachine, number: Term, string: Term) -> bool:
    """number_string(?Number, ?String): String spells Number. It fails if String spells none."""
    if type(string) is Ref:
        return m.unify(string, String(atomic_text(number)))
    parsed = parse_number(text(string))
    return parsed is not None and m.unify(number, parsed)


@builtin("char_code/2")
def _char_code(m: PrologMachine, char: Term, code: Term) -> bool:
    """char_code(?Char, ?Code): Code is the Unicode number of the character Char."""
    if type(char) is not Ref:
        return m.unify(code, ord(character(atomic_text(char))))
    if type(code) is not int:
        raise type_error("integer", code)
    return m.unify(char, character(code))
