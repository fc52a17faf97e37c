"""What the tracer and the messages tell someone whose goal finds no clause."""

import re

import pytest

from fraclog import PrologError
from tests.prolog.engines import answers, engine_of


def test_a_head_that_does_not_unify_shows_no_redo(capsys):
    engine = engine_of("twins(X, X, same). twins([A], [A|_], alike). twins(_, _, apart).")
    assert answers(engine, "trace, twins([1], [2], X), notrace") == ["apart"]
    assert re.findall(r"(\w+): ", capsys.readouterr().err) == ["Call", "Exit"]


@pytest.mark.parametrize(
    ("goal", "ending"),
    [
        ("sign_of(-1, _)", r"no rule of sign_of/2 matches sign_of\(-1,_\d+\)"),
        ("sum_list(_, 3)", r"is an argument unbound, or not a list\?"),
        ("edit(sign_of)", "call make/0"),
    ],
)
def test_a_message_gives_only_advice_that_fits(goal, ending):
    with pytest.raises(PrologError) as raised:
        answers(engine_of("sign_of(0, S) => S = zero."), goal)
    assert re.search(f"{ending}$", raised.value.message)
