"""Every predicate that we offer: it is in the manual, and it takes any term."""

import io
import random
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest

from fraclog.prolog import library
from fraclog.prolog.builtins import BUILTINS, RESERVED
from fraclog.prolog.builtins.system import FORBIDDEN
from fraclog.prolog.engine.arithmetic import FUNCTIONS
from fraclog.prolog.engine.registry import keys_in
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import make_term
from fraclog.prolog.terms.walks import copy, unroll
from fraclog.support.errors import FraclogError
from tests.prolog.engines import engine_of
from tests.seeds import seeds

MANUAL = (Path(__file__).parents[3] / "docs" / "prolog.md").read_text(encoding="utf-8")
OURS = library.offered() | set(keys_in(FORBIDDEN))
ODD_TERMS = """[_, _, _, a, '', 'A b', [], '[]', "s", "", 0, 1, 2, -1, 1.5, -0.0, 1.0Inf, 1.5NaN,
100000000000000000000, 1114112, f(_), f(a, 1), [a], [1, 2], [a|_], [a|b], [a-1], [_], [f(_)],
a/1, _/_, a:b, 1+2, (a:-b), (a,1), (a-->1), true, fail, user_output, user_input, atom(_), "~w~a",
"~", "~*c~t~2|~e", digit(_), to_lower(1), upper(_), @<, [variable_names([a, 1=_])], library(a),
[priority(9999)], [max_depth(1)], seed(1), '$VAR'(-1), {a}, xfx, double_quotes,
 error, [_]>>a, count, format(_, _)]"""


POOL = unroll(read_term(ODD_TERMS)[0])[0]


def listed_under(heading):
    section = MANUAL.split(f"\n## {heading}\n")[1].split("\n## ")[0].replace("\\|", "|")
    return {
        (name, int(arity))
        for name, arities in re.findall(r"`(\S+)/([\d,]+)`", section)
        for arity in arities.split(",")
    }


def test_the_manual_lists_exactly_what_there_is():
    assert listed_under("Predicates") | listed_under("What a program cannot do") == OURS
    assert listed_under("Arithmetic") == set(FUNCTIONS)


def test_what_is_reserved_is_built_in():
    assert set(BUILTINS) >= RESERVED


@pytest.mark.parametrize("seed", seeds(1))
def test_odd_arguments_raise_only_our_own_errors(seed, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("a. b(\n"))
    rng, engine = random.Random(seed), engine_of("")
    for name, arity in sorted(set(BUILTINS) - set(keys_in("table/1 op/3 set_prolog_flag/2"))):
        for _ in range(30 if arity else 1):
            terms = [copy(rng.choice(POOL)) for _ in range(arity)]
            with suppress(FraclogError):
                list(islice(engine.solve(make_term(name, terms), timeout=0.01), 3))
    assert list(engine.solve("true")) == [None]
