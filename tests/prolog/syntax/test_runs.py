"""The grammar's short cuts read exactly as the token-by-token route does."""

import random

import pytest

from fraclog.prolog.store import FactRun
from fraclog.prolog.syntax.reader import read_clauses
from tests.prolog.syntax.helpers import canonical, listed, program
from tests.seeds import seeds

PLAIN = ["a", "b_1", "mod", "été", "0", "007", "-12", "1.0", "-2.5e-3", "9" * 40]
QUOTED = [
    "'a'",
    "''",
    "'A, b). c('",
    "'it''s'",
    r"'\'\\\n'",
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
    "_",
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


@pytest.mark.parametrize("seed", seeds(40))
def test_every_route_reads_alike(seed):
    rng = random.Random(seed)
    spellings = [PLAIN, PLAIN + QUOTED + STRINGS, PLAIN * 3 + QUOTED + STRINGS + OTHER][seed % 3]
    between, names = (BETWEEN[:3], NAMES[:2]) if seed % 6 == 0 else (BETWEEN, NAMES)
    text = bracketed = ""
    for _ in range(40):
        name, after = rng.choice(names), rng.choice(between)
        arguments = [
            rng.choice(SPACES) + rng.choice(spellings) + rng.choice(SPACES)
            for _ in range(rng.randint(1, 4))
        ]
        text += f"{name}({','.join(arguments)}).{after}"
        # No short cut matches an argument in brackets.
        bracketed += f"{name}(({'),('.join(arguments)})).{after}"
    expected = [canonical(clause.term) for clause in read_clauses(bracketed)]
    loaded = program(text)
    assert any(isinstance(item, FactRun) for item in loaded.clauses.items)
    assert listed(loaded) == expected
    assert [canonical(clause.term) for clause in read_clauses(text)] == expected


@pytest.mark.parametrize("atom", [*QUOTED, "'http://a/b%20c'", "'(', ')'", r"'a\\'"])
def test_a_run_with_one_kind_of_quoted_atom(atom):
    text = f"p({atom}, 1.5). 'q r'(a,{atom} , 'B')."
    assert listed(program(text)) == [canonical(clause.term) for clause in read_clauses(text)]


def nested(rng, depth):
    """A term's text, and the same with every argument in brackets."""
    if depth == 0 or rng.random() < 0.4:
        text = rng.choice([*PLAIN, *QUOTED, "X", "Y", "_", "[]", "'|]'", rng.choice(OTHER)])
        return text, text
    plain, bracketed = zip(*(nested(rng, depth - 1) for _ in range(rng.randint(1, 3))), strict=True)
    opening, closing = rng.choice([("f(", ")"), ("mod(", ")"), ("[", "]"), ("[", " | X ]")])
    comma = rng.choice(SPACES) + "," + rng.choice(SPACES)
    return opening + comma.join(plain) + closing, f"{opening}({'),('.join(bracketed)}){closing}"


@pytest.mark.parametrize("seed", seeds(5))
def test_nested_terms_read_alike(seed):
    rng = random.Random(seed)
    for _ in range(100):
        texts = (f"p({text})." for text in nested(rng, 4))
        short, long = (canonical(read_clauses(text)[0].term) for text in texts)
        assert short == long


def test_many_facts_come_in_a_few_runs_and_each_spelling_once():
    loaded = program("".join(f"e(n{i % 50}, {i % 7}).\n" for i in range(10_000)))
    assert len(loaded.clauses.items) == 3
    assert len(loaded.clauses.constants) == 1 + 50 + 7
    assert listed(loaded) == [f"e(n{i % 50},{i % 7})" for i in range(10_000)]


@pytest.mark.parametrize("arity", [100, 101, 1000, 1001, 2500])
def test_facts_wider_than_a_short_cut(arity):
    fact = f"p({','.join(map(str, range(arity)))})"
    assert listed(program(f"{fact}.")) == [fact]


def test_a_run_obeys_double_quotes():
    text = 'p("a"). :- set_prolog_flag(double_quotes, codes). p(b). p("a"). q :- r. p(c).'
    assert listed(program(text)) == ['p("a")', "p(b)", "p([97])", ":-(q,r)", "p(c)"]
