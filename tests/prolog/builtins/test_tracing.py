"""What trace/0 shows while a goal looks for a clause."""

import re

from tests.prolog.engines import answers, engine_of


def test_a_head_that_does_not_unify_shows_no_redo(capsys):
    engine = engine_of("twins(X, X, same). twins([A], [A|_], alike). twins(_, _, apart).")
    assert answers(engine, "trace, twins([1], [2], X), notrace") == ["apart"]
    assert re.findall(r"(\w+): ", capsys.readouterr().err) == ["Call", "Exit"]
