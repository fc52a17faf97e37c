"""A flag either has its effect or refuses to change."""

import pytest

import fraclog


def test_occurs_check_holds_from_when_it_is_set_until_it_is_unset():
    kb = fraclog.loads("same(X, X).")
    assert not kb.holds("set_prolog_flag(occurs_check, true), same(_X, f(_X))")
    assert not kb.holds("_X = f(_X)")
    assert kb.holds("set_prolog_flag(occurs_check, false), same(_X, f(_X))")


@pytest.mark.parametrize(
    "setting", ["iso, true", "float_overflow, infinity", "occurs_check, error"]
)
def test_a_setting_that_we_cannot_honour_is_an_error(setting):
    with pytest.raises(fraclog.PrologError):
        fraclog.loads("").holds(f"set_prolog_flag({setting})")
