"""An association list holds what a dict would, in the very tree that SWI-Prolog would build."""

import random
import shutil

import pytest

from tests.prolog.engines import answers, engine_of
from tests.prolog.table import fraclog_outcome, swipl_outcomes
from tests.seeds import seeds

PROGRAM = """
change(put(K, V), Old, New) :- put_assoc(K, Old, V, New).
change(del(K), Old, New) :- ( del_assoc(K, Old, _, Less) -> New = Less ; New = Old ).
"""


def random_changes(seed):
    """A goal that leaves an association list in X, and the dict that it should equal."""
    rng = random.Random(seed)
    model = dict.fromkeys(rng.sample(range(60), rng.randrange(30)), 0)
    start = ", ".join(f"{key}-0" for key in model)
    changes = []
    for step in range(300):
        key = rng.randrange(60)
        if rng.random() < 0.5:
            changes.append(f"put({key}, {step})")
            model[key] = step
        else:
            changes.append(f"del({key})")
            model.pop(key, None)
    return f"list_to_assoc([{start}], _A), foldl(change, [{', '.join(changes)}], _A, Tree)", model


@pytest.mark.parametrize("seed", seeds(5))
def test_it_holds_what_a_dict_holds(seed):
    goal, model = random_changes(seed)
    found = answers(engine_of(PROGRAM), f"{goal}, findall([K, V], gen_assoc(K, Tree, V), X)")
    assert found == [[list(pair) for pair in sorted(model.items())]]


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_its_tree_is_the_one_that_swipl_builds():
    goals, engine = [random_changes(seed)[0] for seed in seeds(5)], engine_of(PROGRAM)
    expected = swipl_outcomes((PROGRAM, goal) for goal in goals)
    assert [fraclog_outcome(engine, goal) for goal in goals] == expected


def test_a_tree_of_another_shape_is_not_changed():
    goal = "catch(put_assoc(b, t(a, 1, 1, t, t), 2, _), error(type_error(X, _), _), true)"
    assert answers(engine_of(""), goal) == ["assoc"]
