"""Constants and their spellings (ISO 13211-1, section 6.4, with SWI-Prolog's extensions)."""

import math
import re
import string
import sys

from fraclog.prolog.syntax.characters import ascii_classes
from fraclog.prolog.terms import NIL, String, Term
from fraclog.prolog.terms.integers import integer_text, parse_integer
from fraclog.support.budget import paced
from fraclog.support.errors import FraclogError

# Escapes: the letter that each character is written with, and the character that each letter means.
_WRITTEN = dict(zip("\a\b\t\n\v\f\r\\", "abtnvfr\\", strict=True))
_READ = {letter: character for character, letter in _WRITTEN.items()}
_READ |= {"e": "\x1b", "s": " ", "'": "'", '"': '"', "`": "`"}
# Groups 1 to 3 hold a hexadecimal code, 4 an octal one, and 5 a letter. `\c` and an escaped line
# end have no group, and stand for nothing.
_ESCAPE = r"\\(?:x([\da-fA-F]+)\\?|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([0-7]+)\\?|c\s*|\n[ \t]*|(.))"
_RADIX = {"0x": 16, "0o": 8, "0b": 2}
_NEEDS_NO_QUOTES = re.compile(r"[a-z]\w*|(?!/\*|\.\Z)[-#$&*+./:<=>?@\\^~]+|[!;]|\{\}", re.ASCII)


class LiteralError(FraclogError):
    """A spelling that stands for no constant."""


def number_value(spelling: str) -> int | float:
    """The value of a number token.

    Args:
        spelling: What the grammar's NUMBER matched.

    >>> [number_value(s) for s in ["-12", "0'a", "0xff", "2'101", "1_000", "1.5e3"]]
    [-12, 97, 255, 5, 1000, 1500.0]
    """
    if spelling.isdigit():
        return parse_integer(spelling)
    if spelling[0] == "-":
        return -number_value(spelling[1:])
    if spelling.startswith("0'"):
        return _character_code(spelling[2:])
    spelling = "".join(spelling.replace("_", "").split())
    if spelling[:2] in _RADIX:
        return _in_radix(spelling[2:], _RADIX[spelling[:2]])
    radix, quote, digits = spelling.partition("'")
    if quote:
        return _in_radix(digits, int(radix))
    if "r" in spelling:
        raise LiteralError("rational numbers are not supported; write a float, or a term as in 1/3")
    return parse_integer(spelling) if spelling.isdigit() else _float(spelling)


def _character_code(spelling: str) -> int:
    character = unquote(f"'{spelling}'")
    if len(character) != 1:
        raise LiteralError("0' must be followed by one character")
    return ord(character)


def _in_radix(digits: str, radix: int) -> int:
    allowed = (string.digits + string.ascii_lowercase)[:radix]
    if not digits or digits.lower().strip(allowed):
        raise LiteralError(f"this number has a digit that base {radix} lacks")
    return parse_integer(digits, radix)


def _float(spelling: str) -> float:
    if spelling.endswith(("Inf", "NaN")):
        return math.inf if spelling.endswith("Inf") else math.nan
    if math.isinf(value := float(spelling)):
        raise LiteralError("this number is too large for a float; infinity is written 1.0Inf")
    return value


def unquote(spelling: str) -> str:
    """The text between a pair of quotes, with its escapes and doubled quotes resolved.

    Args:
        spelling: A quoted token, with its quotes.
    """
    quote, inside = spelling[0], spelling[1:-1]
    if "\\" not in inside:
        return inside.replace(quote * 2, quote)
    return re.sub(f"{_ESCAPE}|{quote}({quote})", _unescape, inside, flags=re.ASCII)


def _unescape(escape: re.Match[str]) -> str:
    if escape.lastindex is None:
        return ""
    body = escape[escape.lastindex]
    if escape.lastindex <= 4:
        code = int(body, 8 if escape.lastindex == 4 else 16)
        if code > sys.maxunicode or 0xD800 <= code <= 0xDFFF:
            raise LiteralError("an escape here is not the code of a Unicode character")
        return chr(code)
    if body not in _READ:
        raise LiteralError(f"\\{body} is not an escape; a backslash itself is written \\\\")
    return _READ[body]


def constant_text(constant: Term, quoted: bool = True) -> str:
    """A constant as writeq/1 spells it, or as write/1 does.

    Args:
        constant: An atom, a number, a string or the empty list.
        quoted: Whether to quote what would otherwise not read back.
    """
    kind = type(constant)
    if kind is str:
        return atom_text(constant) if quoted else constant
    if kind is int:
        return integer_text(constant)
    if kind is float:
        return float_text(constant)
    if kind is String:
        return quote(constant.text, '"') if quoted else constant.text
    if constant is NIL:
        return "[]"
    raise FraclogError(f"a {kind.__name__} is not a Prolog term")


def atom_text(name: str) -> str:
    """An atom, in quotes if it needs them."""
    if name.isascii():
        bare = _NEEDS_NO_QUOTES.fullmatch(name) is not None
    else:
        classes = ascii_classes(name)
        # SWI-Prolog quotes the characters that stand alone, but for those of Latin-1.
        bare = name <= "\xff" if classes == "!" else bool(_NEEDS_NO_QUOTES.fullmatch(classes))
    return name if bare else quote(name, "'")


def quote(text: str, mark: str) -> str:
    """Text in quotes, with escapes where it needs them.

    Args:
        text: Any text.
        mark: The quote to use.
    """
    if text.isprintable() and "\\" not in text and mark not in text:
        return mark + text + mark
    return mark + "".join(_escape(character, mark) for character in paced(text)) + mark


def _escape(character: str, mark: str) -> str:
    if character == mark or character in _WRITTEN:
        return "\\" + _WRITTEN.get(character, mark)
    return character if character.isprintable() else f"\\x{ord(character):X}\\"


def float_text(number: float) -> str:
    """The shortest digits that read back as `number`, laid out as SWI-Prolog does.

    >>> [float_text(x) for x in (0.1, 1e14, 1e15, 1e-5, -math.inf)]
    ['0.1', '100000000000000.0', '1.0e+15', '1.0e-5', '-1.0Inf']
    """
    if not math.isfinite(number):
        return "1.5NaN" if math.isnan(number) else "1.0Inf" if number > 0 else "-1.0Inf"
    digits, _, exponent = repr(number).partition("e")
    if not exponent:
        if abs(number) < 1e15 or not number.is_integer():
            return digits
        # SWI-Prolog takes to exponents at 1e15, and Python only at 1e16.
        digits, _, exponent = f"{number:.15e}".partition("e")
        digits = digits.rstrip("0").rstrip(".")
    if "." not in digits:
        digits += ".0"
    return f"{digits}e{int(exponent):+d}"
