"""Terms as Python values."""

import copy
import pickle
import random

import numpy as np
import pytest

import fraclog
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import Ref
from fraclog.prolog.values import Compound, String, Var, from_python, to_python
from fraclog.support.errors import FraclogError
from tests.prolog.syntax.helpers import canonical
from tests.prolog.syntax.test_terms import random_term
from tests.seeds import seeds


def test_each_kind_of_term():
    term, variables = read_term("f(a, 1, 1.0, \"s\", [], '[]', [x, [y]], [h|T], T)")
    tail = Var("T")
    value = to_python(term, {variables["T"]: tail})
    partial = Compound("[|]", ("h", tail))
    assert value.args == ("a", 1, 1.0, String("s"), [], "[]", ["x", ["y"]], partial, tail)
    assert str(value) == "f(a,1,1.0,\"s\",[],'[]',[x,[y]],[h|T],T)"
    assert eval(repr(value)) == value == pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("seed", seeds(5))
def test_whatever_comes_out_can_go_back_in(seed):
    rng = random.Random(seed)
    for _ in range(100):
        shared = Ref()
        term = ("f", shared, random_term(rng, 4), Ref(), shared)
        assert canonical(from_python(to_python(term))) == canonical(term)


def test_numpy_values_tuples_and_bools():
    value = (np.int8(1), np.float32(0.5), np.str_("a"), True, np.False_, np.eye(2, dtype=int))
    assert canonical(from_python(value)) == "[1,0.5,a,true,false,[[1,0],[0,1]]]"


def test_an_array_of_no_dimensions_is_its_one_value():
    assert canonical(from_python([np.array(1), np.array("a"), np.array(0.5)])) == "[1,a,0.5]"
    assert {Compound("f", [np.array(1)])} == {Compound("f", [1])}
    with pytest.raises(FraclogError, match="list of arguments"):
        Compound("f", np.array(1))


def test_only_the_underscore_is_always_a_new_variable():
    assert canonical(from_python([Var("_"), Var("_"), Var("X"), Var("X")])) == "[_,_,A,A]"


@pytest.mark.parametrize("value", [None, {}, [b"a"], 1j, Compound("f", []), String(3), Var(3)])
def test_what_has_no_term_is_refused(value):
    with pytest.raises(FraclogError):
        from_python(value)


def test_cycles_are_named():
    ring, variable = [], Ref()
    ring.append(Compound("f", [ring]))
    variable.value = ("f", variable)
    with pytest.raises(FraclogError, match="contains itself"):
        from_python(ring)
    with pytest.raises(FraclogError, match="cyclic"):
        to_python(variable)


def test_equality_is_prologs():
    assert Compound("f", [[1]]) == Compound("f", ((1,),))
    assert len({Compound("f", [value]) for value in (1, 1, 1.0, True, "1", [1], String("1"))}) == 6


def test_depth_needs_no_stack():
    def nested(leaf):
        return to_python(read_term("s([" * 5000 + leaf + "])" * 5000)[0])

    value = nested("a")
    assert value == nested("a") != nested("b")
    assert pickle.loads(pickle.dumps(value)) == value == copy.deepcopy(value)
    assert hash(value) == hash(nested("a"))
    assert repr(value) == "Compound('s', ([" * 5000 + "'a'" + "],))" * 5000
    assert str(value) == "s([" * 5000 + "a" + "])" * 5000


@pytest.mark.parametrize("around", ["[{}]", "[1, {}, a]", "[[[f({})]]]"])
def test_deeply_nested_lists_need_no_stack(around):
    nest = f"nest(0, z). nest(N, {around.format('T')}) :- N > 0, M is N - 1, nest(M, T)."
    kb = fraclog.loads(nest)
    answer, shallower = kb.once("nest(3000, X)"), kb.once("nest(2999, X)")
    twin = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(answer))))
    assert answer == twin == copy.deepcopy(answer) != shallower
    assert repr(twin).count("[") == 3000 * around.count("[")
    assert kb.holds("nest(3000, X)", **twin)
