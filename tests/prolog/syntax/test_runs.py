"""The bulk route reads exactly as the grammar's rules do."""

import random

import pytest

import fraclog
from fraclog.iraam.trees import clause_terms
from fraclog.prolog.store import Clauses, PrefixRun
from fraclog.prolog.syntax.reader import PrologSyntaxError, Reader, read_clauses
from fraclog.prolog.syntax.runs import ConstantTable
from tests.prolog.syntax.helpers import canonical, listed, program
from tests.seeds import seeds

PLAIN = ["a", "b_1", "mod", "été", "é\u0301", "٤٢", "0", "007", "-12", "1.0", "-2.5e-3", "9" * 40]
PLAIN += ["_", "?", "-", "-->", "=<"]
QUOTED = [
    "'a'",
    "''",
    "'A, b). c('",
    "'it''s'",
    r"'\'\\\n'",
    r"'\'('",
    "'%'",
    "'/*'",
    "'\"'",
    "'1'",
    "'a\nb'",
]
STRINGS = ['"s"', '""', '"it\'s)."', r'"\"\\"']
OTHER = [
    "X",
    "Été",
    "_A",
    "_1",
    "[]",
    "f(a)",
    "0'a",
    "1e5",
    "1 000",
    "9" * 41,
    '"a""b"',
    r"'\x41\'",
    "- 1",
]
NAMES = ["p", "q", "'p'", "'Has part'", "été", "table"]
SPACES = ["", "", " ", "\t", "\r\n ", "\u00a0"]
BETWEEN = [" ", "\n", "\r\n", "% it's p(a).\n", " /* q(b). ' */ ", "\n\n%\n"]


EXPRESSIONS = [
    "a-1",
    "a - -1",
    "- a",
    "-(1)",
    "1 -2.5",
    "(s:d*np)/'N P'",
    "x is (1)",
    "(a:-b)",
    "_-_",
    "[]",
]
SOUP = [
    "/* /* */ */",
    "\u0301",
    *"aB1_[](),,,?-+/*:|. %é→",
    "1.5",
    "'q'",
    '"s"',
    "f(",
    "g(",
    "[]",
    "mod",
    "0'",
    "/*",
    "*/",
]


@pytest.fixture(autouse=True)
def _short_runs_too(monkeypatch):
    monkeypatch.setattr("fraclog.prolog.syntax.reader.SHORTEST_RUN", 0)


def by_the_rules(text):
    return [canonical(clause.term) for clause in read_clauses(text)]


def items_of(text):
    """A text's runs and single terms, and the table that numbers the runs' constants."""
    table, problems = ConstantTable(), []
    items = list(Reader(text).clauses(problems, table))
    if problems:
        raise PrologSyntaxError(problems)
    return items, table


def in_bulk(text):
    """The clauses of a text, and how many of them came in runs."""
    items, table = items_of(text)
    clauses = Clauses([getattr(item, "term", item) for item in items], table.constants)
    in_runs = sum(len(item.starts) for item in items if type(item) is PrefixRun)
    return [canonical(clause) for clause in clause_terms(clauses)], in_runs


@pytest.mark.parametrize("comment", ["%", "% it's", "%% 'a' % \"b", "% /*", "/* 5% */", "/* ' */"])
@pytest.mark.parametrize("constant", ["a", "'5%'", "'%'", "'a\n% b'", "'a''%'", '"%"', "'\\'%'"])
def test_a_percent_sign_starts_a_comment_only_outside_quotes(comment, constant):
    text = f"p({constant}). {comment}\nq('B', {constant}). {comment}\n{comment}\np(c)."
    assert in_bulk(text) == (by_the_rules(text), 3)


def argument(rng, spellings, depth):
    if depth == 0 or rng.random() < 0.5:
        text = rng.choice(spellings)
    else:
        opening, closing = rng.choice([("f(", ")"), ("mod(", ")"), ("'A b'(", ")"), ("[", "]")])
        inside = [argument(rng, spellings, depth - 1) for _ in range(rng.randint(1, 3))]
        text = opening + ",".join(inside) + closing
    return rng.choice(SPACES) + text + rng.choice(SPACES)


@pytest.mark.parametrize("seed", seeds(48))
def test_both_routes_read_alike(seed):
    rng = random.Random(seed)
    ground = PLAIN + QUOTED + STRINGS
    spellings = [[*PLAIN, "[]"], ground, ground + EXPRESSIONS, ground * 3 + OTHER][seed % 4]
    between, names = (BETWEEN[:3], NAMES[:2]) if seed % 8 == 0 else (BETWEEN, NAMES)
    text = ""
    for _ in range(40):
        arguments = [argument(rng, spellings, seed % 3 * 2) for _ in range(rng.randint(1, 4))]
        text += f"{rng.choice(names)}({','.join(arguments)}).{rng.choice(between)}"
    clauses, in_runs = in_bulk(text)
    assert clauses == by_the_rules(text)
    assert in_runs == 40 if seed % 4 < 2 else in_runs > 0


@pytest.mark.parametrize("seed", seeds(3))
def test_both_routes_refuse_alike(seed):
    def outcome(read, text):
        try:
            return read(text)
        except PrologSyntaxError as error:
            return str(error)

    rng = random.Random(seed)
    for _ in range(1500):
        text = f"p({''.join(rng.choices(SOUP, k=rng.randint(1, 6)))}). q(b)."
        assert outcome(lambda text: in_bulk(text)[0], text) == outcome(by_the_rules, text), text


@pytest.mark.parametrize("atom", [*QUOTED, "'http://a/b%20c'", "'(', ')'", r"'a\\'", *EXPRESSIONS])
def test_a_run_with_one_kind_of_argument(atom):
    text = f"p({atom}, 1.5). 'q r'(a,{atom} , 'B')."
    assert in_bulk(text) == (by_the_rules(text), 2)


def test_many_facts_come_in_a_few_runs_and_each_spelling_once():
    text = "".join(f"e(n{i % 50}, {i % 7}).\n" for i in range(10_000))
    items, table = items_of(text)
    assert len(items) == 3
    assert len(table.constants) == 8 + 50 + 7  # with the name, and seven marks
    assert in_bulk(text) == ([f"e(n{i % 50},{i % 7})" for i in range(10_000)], 10_000)


def test_pieces_are_told_apart_when_their_numbers_are_guessed(monkeypatch):
    monkeypatch.setattr("fraclog.prolog.syntax.runs._MOST_IN_CACHE", 0)
    monkeypatch.setattr("fraclog.prolog.syntax.runs._SLOTS", 64)  # so that many guesses are wrong
    facts = [f"e(n{i * i % 211},{i % 97})" for i in range(9000)]
    assert in_bulk(".\n".join(facts) + ".") == (facts, 9000)


def test_each_underscore_is_stored_as_a_variable_of_its_own():
    text = "p(_, a, f(_, [_, b]), _). q(c). p(d, _, _, e). " * 3
    assert in_bulk(text)[1] == 9
    kb = fraclog.loads(text)
    assert kb.check().exact
    assert kb.columns("p(1, A, f(2, [3, B]), 4)") == {"A": ["a"] * 3, "B": ["b"] * 3}
    assert kb.columns("p(D, 1, 2, E)") == {"D": ["d"] * 3, "E": ["e"] * 3}


@pytest.mark.parametrize("arity", [1000, 100_001])
def test_facts_of_any_width(arity):
    fact = f"p({','.join(map(str, range(arity)))})"
    assert in_bulk(f"{fact}.")[0] == [fact]


def test_a_run_obeys_the_operators_of_its_place():
    text = "p(1-2-3). :- op(500, xfy, -). p(1-2-3)."
    assert listed(program(text)) == ["p(-(-(1,2),3))", "p(-(1,-(2,3)))"]


def test_a_run_obeys_double_quotes():
    text = 'p("a"). :- set_prolog_flag(double_quotes, codes). p(b). p("a"). q :- r. p(c).'
    assert listed(program(text)) == ['p("a")', "p(b)", "p([97])", ":-(q,r)", "p(c)"]
