"""Terms read and written, against a table and against SWI-Prolog."""

import math
import random
import struct
import unicodedata

import pytest

from fraclog.prolog.builtins.io.layout import portray_clause
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.reader import (
    PrologSyntaxError,
    clause_end,
    read_clauses,
    read_source,
    read_term,
)
from fraclog.prolog.syntax.writer import letter_names, write_term
from fraclog.prolog.terms import NIL, Ref, String, make_list
from fraclog.prolog.terms.integers import integer_text, parse_integer
from fraclog.prolog.terms.walks import CyclicTermError, unroll
from fraclog.support.errors import FileError, LimitError
from tests.prolog.syntax.helpers import canonical, needs_swipl, swipl_on_each
from tests.seeds import seeds

# The text, its canonical form, and what writeq writes.
TERMS = [
    [column.strip() for column in line.split("  ::  ")]
    for line in r"""
    1 - 2 - 3            ::  -(-(1,2),3)             ::  1-2-3
    1 - (2 - 3)          ::  -(1,-(2,3))             ::  1-(2-3)
    2 ^ 3 ^ 4            ::  ^(2,^(3,4))             ::  2^3^4
    a -1                 ::  -(a,1)                  ::  a-1
    a - -1               ::  -(a,-1)                 ::  a- -1
    - 1                  ::  -(1)                    ::  - 1
    -(-(1))              ::  -(-(1))                 ::  - - 1
    -(-1)                ::  -(-1)                   ::  - -1
    -1^2                 ::  ^(-1,2)                 ::  -1^2
    -(1)^2               ::  ^(-(1),2)               ::  (- 1)^2
    - (a)^2              ::  -(^(a,2))               ::  -a^2
    -(a+b)               ::  -(+(a,b))               ::  - (a+b)
    +1                   ::  +(1)                    ::  +1
    - - -                ::  -(-(-))                 ::  - - (-)
    - = -                ::  =(-,-)                  ::  (-)=(-)
    f(a= \+, :-, [-])    ::  f(=(a,\+),:-,[-])       ::  f(a=(\+),:-,[-])
    \+ (a,b)             ::  \+(','(a,b))            ::  \+ (a,b)
    \+(a,b)              ::  \+(a,b)                 ::  \+(a,b)
    a:-(b,c;d)           ::  :-(a,;(','(b,c),d))     ::  a:-b,c;d
    a is(b,c,1)          ::  is(a,','(b,','(c,1)))   ::  a is (b,c,1)
    1*(2+3)              ::  *(1,+(2,3))             ::  1*(2+3)
    7 mod(2)             ::  mod(7,2)                ::  7 mod 2
    f(x) is [b]          ::  is(f(x),[b])            ::  f(x)is[b]
    f(a:-b, c)           ::  f(:-(a,b),c)            ::  f((a:-b),c)
    (a , b , 'C' , 1)    ::  ','(a,','(b,','('C',1)))  ::  a,b,'C',1
    (a | b)              ::  '|'(a,b)                ::  a|b
    :- dynamic a/1, b/2  ::  :-(dynamic(','(/(a,1),/(b,2))))  ::  :-dynamic a/1,b/2
    [a, b | c]           ::  [a,b|c]                 ::  [a,b|c]
    '[|]'(a, [ ])        ::  [a]                     ::  [a]
    ['[]', [], '{}']     ::  ['[]',[],{}]            ::  ['[]',[],{}]
    {a, b}               ::  {}(','(a,b))            ::  {a,b}
    {}(a, b)             ::  {}(a,b)                 ::  {}(a,b)
    f(;, !, ',', '|')    ::  f(;,!,',','|')          ::  f(;,!,',','|')
    ['.', '/*', '', a]   ::  ['.','/*','',a]         ::  ['.','/*','',a]
    'it''s'              ::  'it\'s'                 ::  'it\'s'
    "a""b\"c'"           ::  "a\"b\"c'"              ::  "a\"b\"c'"
    `ab`                 ::  [97,98]                 ::  [97,98]
    '\x41\\101\\u0041'   ::  'AAA'                   ::  'AAA'
    '\e\s\a\t\n\\'       ::  '\x1B\ \a\t\n\\'        ::  '\x1B\ \a\t\n\\'
    [0'a, 0''', 0'\n, 0' , 0'%]  ::  [97,39,10,32,37]  ::  [97,39,10,32,37]
    [0xfF, 0o17, 0b101, 36'z]    ::  [255,15,5,35]     ::  [255,15,5,35]
    [1_000, 1 000, 007]  ::  [1000,1000,7]           ::  [1000,1000,7]
    [1e3, 1.5E-7, -0.0]  ::  [1000.0,1.5e-7,-0.0]    ::  [1000.0,1.5e-7,-0.0]
    [1.0e15, 1.0e-4]     ::  [1.0e+15,0.0001]        ::  [1.0e+15,0.0001]
    [-1.0Inf, 1.5NaN]    ::  [-1.0Inf,1.5NaN]        ::  [-1.0Inf,1.5NaN]
    f(été, 'Été')        ::  f(été,'Été')            ::  f(été,'Été')
    [0b1mod 2, 2'1mod(2)]  ::  [mod(1,2),mod(1,2)]   ::  [1 mod 2,1 mod 2]
    [02'11, 0b1 1, 0xf_f]  ::  [3,3,255]             ::  [3,3,255]
    (a ',' b '|' c)      ::  '|'(','(a,b),c)         ::  a,b|c
    { }(a)               ::  {}(a)                   ::  {a}
    a /* /* b */ c */    ::  a                       ::  a
    a /* b. */ + c % d   ::  +(a,c)                  ::  a+c
    """.strip().splitlines()
]
REFUSED = ["a = b = c", r"X = \+a", "f(a,)", "[a|b,c]", "a b", "a '=' b", "1e400", r"'\z'", "(,)"]
REFUSED += ["0xor 1", "0b2", "2'1z", "a 'mod' b"]

ATOMS = ["a", "A b", "-", "\\+", "dynamic", "is", "{}", "[]", ",", "|", ";", "!", "", "é", "'"]
CONSTANTS = [*ATOMS, 0, 1, -1, 2.5, -1e22, NIL, String('s"')]
FUNCTORS = ["f", "-", "+", "*", "^", "=", ":-", ",", ";", "|", "\\+", "dynamic", "mod", "{}", "[|]"]


def random_term(rng, depth, constants=CONSTANTS, functors=FUNCTORS):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(constants)
    parts = (random_term(rng, depth - 1, constants, functors) for _ in range(rng.choice([1, 2, 2])))
    return (rng.choice(functors), *parts)


@pytest.mark.parametrize(("text", "expected", "written"), TERMS)
def test_table(text, expected, written):
    term, _ = read_term(text)
    assert (canonical(term), write_term(term)) == (expected, written)


@pytest.mark.parametrize("text", REFUSED)
def test_refused(text):
    with pytest.raises(PrologSyntaxError):
        read_term(text)


@needs_swipl
def test_swipl_agrees_with_the_table():
    texts = [row[0].partition(" % ")[0] for row in TERMS] + REFUSED
    expected = [f"{row[1]}\t{row[2]}" for row in TERMS] + ["refused"] * len(REFUSED)
    assert swipl_on_each(texts, "write_canonical(T), put_char('\\t'), writeq(T)") == expected


@needs_swipl
def test_random_terms_are_written_as_swipl_writes_them():
    terms = [random_term(random.Random(seed), 3) for seed in seeds(1000)]
    goal = "writeq(T), nl, write_term(T, [quoted(true), spacing(next_argument)])"
    ours = [f"{write_term(term)}\n{write_term(term, spacing=True)}" for term in terms]
    assert ours == swipl_on_each(map(canonical, terms), goal)


@needs_swipl
def test_floats_are_written_as_swipl_writes_them():
    rng = random.Random(0)
    floats = [
        round(rng.random(), rng.randrange(18)) * 10.0 ** rng.randint(-8, 18) for _ in seeds(500)
    ]
    texts = [write_term(number) for number in floats]
    assert swipl_on_each(texts, "writeq(T)") == texts


@pytest.mark.parametrize("seed", seeds(10))
def test_what_is_written_reads_back_under_any_operators(seed):
    rng, declarations = random.Random(seed), Declarations()
    names = ["on", "++", "-", "→", "A b"]
    for name in names * 2:
        kind = rng.choice(["fx", "fy", "xfx", "xfy", "yfx", "xf", "yf"])
        declarations.declare_op(rng.choice([0, 200, 500, 700, 1000]), kind, name)
    for _ in range(100):
        term = random_term(rng, 3, [*CONSTANTS, *names], FUNCTORS + names * 2)
        text = write_term(term, declarations.operators, spacing=rng.random() < 0.5)
        assert canonical(read_term(text, declarations)[0]) == canonical(term), text


@pytest.mark.parametrize("seed", seeds(3))
def test_any_constant_reads_back(seed):
    rng = random.Random(seed)
    for _ in range(300):
        text = "".join(
            chr(rng.randrange(rng.choice([128, 0x3000]))) for _ in range(rng.randrange(4))
        )
        number = struct.unpack("d", rng.randbytes(8))[0]
        term = ("f", text, String(text), 0.0 if math.isnan(number) else number)
        assert read_term(write_term(term))[0] == term


@needs_swipl
def test_an_atom_that_needs_quotes_is_an_operator_as_in_swipl():
    declarations = Declarations()
    declarations.declare_op(700, "xfx", "leads to")
    declarations.declare_op(100, "fx", " op")
    texts = ["york 'leads to' leeds", "'A' 'leads to'(a, b)", "' op' '1 '", "' op'[]", "' op'-1"]
    setup = "op(700, xfx, 'leads to'), op(100, fx, ' op'), term_string(U, T)"
    theirs = swipl_on_each([f'"{text}"' for text in texts], f"{setup}, writeq(U)")
    operators = declarations.operators
    assert [write_term(read_term(text, declarations)[0], operators) for text in texts] == theirs


@needs_swipl
def test_each_category_of_unicode_reads_as_in_swipl():
    def read(text):
        try:
            term, _ = read_term(text)
        except PrologSyntaxError:
            return "refused"
        return write_term(term, names=letter_names(term))

    samples = {}
    for code in range(0x80, 0x2100):
        samples.setdefault(unicodedata.category(chr(code)), []).append(chr(code))
    characters = [c for found in samples.values() for c in {found[0], found[len(found) // 2]}]
    characters += "\u00ad\u200b\u203f\u2160\u20dd\u2003"
    forms = ["f(a,{0})", "f(a{0})", "f({0}a)", "f(+{0})", "f(a,{0}{0})", "f('{0}')", "f('a{0}')"]
    texts = [form.format(character) for character in characters for form in forms]
    goal = "numbervars(T, 0, _, [singletons(true)]), writeq(T)"
    assert [read(text) for text in texts] == swipl_on_each(texts, goal)


def test_empty_brackets_are_refused_as_data_in_a_goal():
    assert read_term("greet(), X is pi()")[0][1] == "greet"
    with pytest.raises(PrologSyntaxError, match="only as a head or a goal"):
        read_term("compound(f())")


def test_empty_square_brackets_may_name_a_term():
    assert read_term("[ ](a, [])")[0] == ("[]", "a", NIL)


def test_a_nul_is_harmless_in_a_comment_alone(tmp_path):
    (tmp_path / "a.pl").write_bytes(b"a. % \0\nb.")
    assert len(read_clauses(read_source(tmp_path / "a.pl"))) == 2
    (tmp_path / "a.pl").write_text("% a\nb.", encoding="utf-16-le")
    with pytest.raises(FileError, match="UTF-16"):
        read_source(tmp_path / "a.pl")


def test_variables_come_in_order_and_underscores_are_distinct():
    term, variables = read_term("f(Éa, g(B, _, _C), _, Éa, नमस्ते)")
    assert list(variables) == ["Éa", "B", "_C"]
    assert canonical(term) == "f(A,g(_,_,_),_,A,नमस्ते)"


def test_a_backslash_continues_a_quoted_line():
    assert read_term("['a\\\nb', 'a\\c\n   b', 'a\nb']")[0] == make_list(["ab", "ab", "a\nb"])


@pytest.mark.parametrize(
    ("flag", "expected"), [("codes", "[97,98]"), ("chars", "[a,b]"), ("atom", "ab")]
)
def test_double_quotes(flag, expected):
    declarations = Declarations()
    declarations.double_quotes = flag
    assert canonical(read_term('"ab"', declarations)[0]) == expected


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("a. b.", 2),
        ("a.", 2),
        ("a.%", 2),
        ("X = 1.5", None),
        ("X =.. Y", None),
        ("X = 0'. ", None),
        ("% a.\n", None),
        ("/* a. ", None),
        ('p("a. ', None),
        ("p(a b. c", 6),
    ],
)
def test_clause_end(text, end):
    assert clause_end(text) == end


def test_clauses_know_their_lines_and_stop_at_end_of_file():
    clauses = read_clauses("#!/bin/x\na.\r\n\r\n/*\n*/ b(X, Y, Y).\rend_of_file.\n(((")
    assert [(clause.line, clause.singletons) for clause in clauses] == [(2, []), (5, ["X"])]


@pytest.mark.parametrize(
    ("before", "after"),
    [("f(", ")"), ("[", "]"), ("{", "}"), ("a-(b,", ")"), ("a^", ""), ("", "+a"), ("\\+ ", "")],
)
def test_nesting_needs_no_stack(before, after):
    text = before * 10_000 + "a" + after * 10_000
    assert write_term(read_term(text)[0]) == text.replace(" a", "a")


def test_long_lists():
    text = f"[{','.join(map(str, range(200_000)))}]"
    term, _ = read_term(text)
    assert unroll(term) == (list(range(200_000)), NIL)
    assert write_term(term) == text


def test_limits_name_their_setting(monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_NESTING", "50")
    with pytest.raises(PrologSyntaxError, match="FRACLOG_MAX_NESTING"):
        read_term("[" * 51 + "]" * 51)
    with pytest.raises(PrologSyntaxError, match="FRACLOG_MAX_INTEGER_DIGITS"):
        read_term("9" * 100_001)
    with pytest.raises(LimitError, match="FRACLOG_MAX_INTEGER_DIGITS"):
        write_term(10**100_001)


def test_integers_past_pythons_own_limit():
    assert parse_integer("-1" + "0" * 9000) == -(10**9000)
    assert integer_text(1 - 10**9000) == "-" + "9" * 9000
    assert read_term("0x" + "f" * 9000)[0] == 16**9000 - 1


@pytest.mark.parametrize(
    "around",
    [lambda x: ("f", x), lambda x: ("[|]", 1, x), lambda x: make_list([x, *range(50_000)])],
)
def test_cyclic_terms_are_refused(around):
    variable = Ref()
    variable.value = around(variable)
    with pytest.raises(CyclicTermError):
        write_term(variable)
    assert "..." in write_term(variable, max_depth=4)


def test_a_term_that_would_unfold_without_end_is_refused():
    term = "a"
    for _ in range(80):
        term = ("f", term, term)
    with pytest.raises(LimitError, match="FRACLOG_MAX_TERM_SIZE"):
        write_term(term)


def test_writing_options():
    term, variables = read_term("f('A b', \"s\", '$VAR'(27), X, [1,2])")
    names = {variables["X"]: "X"}
    assert write_term(term, quoted=False, numbervars=True, names=names) == "f(A b,s,B1,X,[1,2])"
    assert write_term(term, spacing=True, names=names) == "f('A b', \"s\", '$VAR'(27), X, [1, 2])"
    assert write_term(("=", 1, 2), priority=699) == "(1=2)"
    assert letter_names(term) == {variables["X"]: "_"}


CLAUSES = [
    "p(X, Y, _, 'A b', [1,2|X], Y)",
    "p :- true",
    "p(X) :- q(X), \\+ r(X), X = - 1, !",
    "p(X) :- ( X > 1, q -> r ; X < 0 -> s, t ; q *-> r ; u )",
    "p :- ( (a ; b) ; c ), (a -> b)",
    "p :- \\+ (a, b), \\+ (a ; b)",
    "p(L) :- findall(X, (q(X), r(X)), L), forall(q(Y), (r(Y), s))",
    f"p(X) :- q({'a' * 30}, [{'b' * 30}, {'c' * 40}, X])",
]


@needs_swipl
def test_clauses_are_laid_out_as_swipl_lays_them_out():
    ours = [portray_clause(read_term(text)[0]) for text in CLAUSES]
    assert ours == swipl_on_each(CLAUSES, "portray_clause(T)")


def test_a_long_or_deep_clause_is_laid_out_and_reads_back():
    for body in ["q(X), " * 10_000 + "r", "(a -> " * 2000 + "b" + " ; c)" * 2000, "X = +"]:
        clause, _ = read_term(f"p(X) :- {body}")
        assert canonical(read_term(portray_clause(clause))[0]) == canonical(clause)


def test_clauses_of_one_form_share_nothing_else():
    text = "p(X, 1) :- X -2 > a. q(Y, 'b c') :- Z -3.5 > \"s\". p(X, 1) :- X -2 > a."
    first, second, third = read_clauses(text)
    assert canonical(first.term) == canonical(third.term) == ":-(p(A,1),>(-(A,2),a))"
    assert canonical(second.term) == ":-(q(_,'b c'),>(-(_,3.5),\"s\"))"
    assert (first.singletons, second.singletons) == ([], ["Y", "Z"])
    assert first.variables["X"] is not third.variables["X"]
