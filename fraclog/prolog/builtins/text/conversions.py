"""Conversions between atoms, strings, numbers, and lists of characters or codes."""

import re
from collections.abc import Callable
from typing import TypeAlias

from fraclog.prolog.builtins.arguments import (
    atomic_text,
    character_of_code,
    check_partial_list,
    codes,
    integer,
    text,
    text_or_number,
)
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import pure
from fraclog.prolog.errors import IsoError, type_error
from fraclog.prolog.syntax.characters import ascii_classes
from fraclog.prolog.syntax.literals import LiteralError, number_value
from fraclog.prolog.syntax.parsing.parser import terminal_pattern
from fraclog.prolog.terms import Ref, String, Term, make_list
from fraclog.prolog.terms.walks import is_compound, is_ground
from fraclog.support.budget import paced
from fraclog.support.errors import LimitError

FromText: TypeAlias = Callable[[str], Term]
"""Makes one kind of term from text: `str` an atom, `make_list` a list of characters, and so on."""

_SINKS: dict[str, FromText] = {"atom": str, "string": String, "codes": codes, "chars": make_list}

# A sign, and what may be one number's token. The grammar decides whether it is.
_SIGNED_TOKEN = r"(?s)([-+]?)(0'.+|[0-9](?:[\w'.+-]*\w)?)"

# A number, or else a word or one mark.
_TEXT_TOKEN = r"(-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)|([^\W_]+|\S)"


def sink_converter(sink: Term) -> FromText:
    """How to make the argument of a sink: `atom(A)`, `string(S)`, `codes(Cs)` or `chars(Cs)`."""
    for name, make in _SINKS.items():
        if is_compound(sink, name, 1):
            return make
    raise type_error("output", sink)


def parse_number(source: str) -> Term | None:
    """The number that the whole of `source` spells in Prolog's syntax, or None."""
    if len(source) < 19 and source.isascii() and source.isdigit():
        return int(source)  # the commonest case is spared the patterns
    found = re.fullmatch(_SIGNED_TOKEN, source)
    if found is None:
        return None
    sign, token = found.groups()
    if not terminal_pattern("NUMBER").fullmatch(ascii_classes(token)):
        return None
    try:
        number = number_value(token)
    except (LiteralError, LimitError):
        return None
    return -number if sign == "-" else number


def _number_or_atom(source: str) -> Term:
    number = parse_number(source)
    return source if number is None else number


def _spelling(term: Term) -> str:
    """The text of a string, or of a list of characters or codes. An atom will not do."""
    if type(term) is str:
        raise type_error("list", term)
    return text(term, "list")


def _spelled(m: PrologMachine, known: str, spelling: Term, make: FromText) -> bool:
    """Unify a text with its spelling. One that is given whole may be of characters or of codes."""
    if type(spelling) is not Ref:
        if is_ground(spelling):
            return known == _spelling(spelling)
        check_partial_list(spelling)
    return m.unify(spelling, make(known))


def _atom_spelled(m: PrologMachine, atom: Term, spelling: Term, make: FromText) -> bool:
    if type(atom) is Ref:
        return m.unify(atom, _spelling(spelling))
    return _spelled(m, atomic_text(atom, "atom"), spelling, make)


def _string_spelled(m: PrologMachine, string: Term, spelling: Term, make: FromText) -> bool:
    if type(string) is Ref:
        return m.unify(string, String(_spelling(spelling)))
    known = text_or_number(string)
    if type(spelling) is not Ref and is_ground(spelling):
        return _atom_string(m, string, spelling)
    return m.unify(spelling, make(known))


@pure("atom_chars/2")
def _atom_chars(m: PrologMachine, atom: Term, chars: Term) -> bool:
    """atom_chars(?Atom, ?Chars): Chars is the list of Atom's characters."""
    return _atom_spelled(m, atom, chars, make_list)


@pure("atom_codes/2")
def _atom_codes(m: PrologMachine, atom: Term, code_list: Term) -> bool:
    """atom_codes(?Atom, ?Codes): Codes is the list of Atom's character codes."""
    return _atom_spelled(m, atom, code_list, codes)


@pure("atom_string/2")
def _atom_string(m: PrologMachine, atom: Term, string: Term) -> bool:
    """atom_string(?Atom, ?String): Atom and String have the same text."""
    if type(atom) is Ref:
        return m.unify(atom, _whole_text(string, "string"))
    if type(string) is Ref:
        return m.unify(string, String(_whole_text(atom, "atom")))
    try:
        return text_or_number(atom) == text_or_number(string)
    except IsoError:
        return False


def _whole_text(term: Term, expected: str) -> str:
    """The text of any constant or list. The error names the whole term, not a faulty item."""
    try:
        return text_or_number(term)
    except IsoError:
        raise type_error(expected, term) from None


@pure("name/2")
def _name(m: PrologMachine, constant: Term, code_list: Term) -> bool:
    """name(?Constant, ?Codes): Codes spell Constant, which is a number if it can be."""
    if type(constant) is Ref:
        return m.unify(constant, _number_or_atom(_spelling(code_list)))
    return _spelled(m, atomic_text(constant), code_list, codes)


@pure("string_chars/2")
def _string_chars(m: PrologMachine, string: Term, chars: Term) -> bool:
    """string_chars(?String, ?Chars): Chars is the list of String's characters."""
    return _string_spelled(m, string, chars, make_list)


@pure("string_codes/2 string_to_list/2")
def _string_codes(m: PrologMachine, string: Term, code_list: Term) -> bool:
    """string_codes(?String, ?Codes): Codes is the list of String's character codes.
    string_to_list(?String, ?Codes): an older name for string_codes/2."""
    return _string_spelled(m, string, code_list, codes)


@pure("string_to_atom/2")
def _string_to_atom(m: PrologMachine, string: Term, atom: Term) -> bool:
    """string_to_atom(?String, ?Atom): String and Atom have the same text."""
    return _atom_string(m, atom, string)


@pure("text_to_string/2")
def _text_to_string(m: PrologMachine, source: Term, string: Term) -> bool:
    """text_to_string(+Text, -String): String has the text of an atom, string or list."""
    known = text(source)
    return m.unify(string, String(known)) if type(string) is Ref else _atom_string(m, known, string)


def _number_spelled(m: PrologMachine, number: Term, spelling: Term, make: FromText) -> bool:
    """Relate a number to a list that spells it. A whole list is parsed, since 01 is 1 too."""
    _check_number(number)
    if type(number) is Ref or (type(spelling) is not Ref and is_ground(spelling)):
        parsed = parse_number(_spelling(spelling).lstrip())
        if parsed is None:
            raise IsoError(("syntax_error", "illegal_number"))
        return m.unify(number, parsed)
    return _spelled(m, atomic_text(number), spelling, make)


def _check_number(term: Term) -> None:
    if type(term) not in (int, float, Ref):
        raise type_error("number", term)


@pure("number_chars/2")
def _number_chars(m: PrologMachine, number: Term, chars: Term) -> bool:
    """number_chars(?Number, ?Chars): the characters Chars spell Number."""
    return _number_spelled(m, number, chars, make_list)


@pure("number_codes/2")
def _number_codes(m: PrologMachine, number: Term, code_list: Term) -> bool:
    """number_codes(?Number, ?Codes): the character codes Codes spell Number."""
    return _number_spelled(m, number, code_list, codes)


@pure("atom_number/2")
def _atom_number(m: PrologMachine, source: Term, number: Term) -> bool:
    """atom_number(?Atom, ?Number): Atom spells Number. It fails if Atom spells none."""
    if type(source) not in (str, String) and type(number) is not Ref:
        _check_number(number)
        return m.unify(source, atomic_text(number))
    if type(source) not in (str, String):
        raise type_error("atom", source)
    parsed = parse_number(str(source))
    return parsed is not None and m.unify(number, parsed)


@pure("number_string/2")
def _number_string(m: PrologMachine, number: Term, string: Term) -> bool:
    """number_string(?Number, ?String): String spells Number. It fails if String spells none."""
    _check_number(number)
    if type(string) is Ref:
        return m.unify(string, String(atomic_text(number)))
    parsed = parse_number(_spelling(string))
    return parsed is not None and m.unify(number, parsed)


@pure("char_code/2")
def _char_code(m: PrologMachine, char: Term, code: Term) -> bool:
    """char_code(?Char, ?Code): Code is the Unicode number of the character Char."""
    if type(char) is not Ref and (type(char) is not str or len(char) != 1):
        raise type_error("character", char)
    if type(code) is Ref and type(char) is str:
        return m.unify(code, ord(char))
    return m.unify(char, character_of_code(integer(code)))


def recased(source: str, change: Callable[[str], str]) -> str:
    """`source` after `change`, str.upper or str.lower, letter for letter: ß does not become SS."""
    if source.isascii():
        return change(source)
    # The one capital that Python lowers to two characters is the dotted İ.
    letters = (("i" if change is str.lower and c == "İ" else c) for c in paced(source))
    return "".join(change(c) if len(change(c)) == 1 else c for c in letters)


@pure("$tokenize_atom/2")
def _tokenize_atom(m: PrologMachine, source: Term, tokens: Term) -> bool:
    """The work of the library's tokenize_atom/2."""
    matches = paced(re.finditer(_TEXT_TOKEN, text_or_number(source)))
    found = [each[2] or _number_or_atom(each[1]) for each in matches]
    return m.unify(tokens, make_list(found))
