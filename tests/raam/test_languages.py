import numpy as np
import pytest

from fraclog.raam import GALAXY, Breeder, anbn, climb_strings
from fraclog.raam.transients import fingerprint, fingerprints
from fraclog.support.errors import FitError, FraclogError
from tests.raam.grids import random_grid
from tests.raam.plain import Plain, anbn_up_to
from tests.seeds import seeds


@pytest.mark.parametrize(("size", "n"), [(8, 3), (16, 5), (32, 9), (64, 13), (128, 21), (256, 36)])
def test_the_closed_form_grows_with_each_doubling(size, n):
    assert anbn(size).language() == Plain(anbn(size)).language() == anbn_up_to(n)


def test_the_closed_form_is_exact_on_every_small_grid():
    for size in range(4, 130):
        language = anbn(size).language()
        assert language == anbn_up_to(len(language) // 2) != []


def test_the_closed_form_passes_150():
    assert anbn(2048).language() == anbn_up_to(151)


@pytest.mark.skipif(len(seeds(1)) == 1, reason="four million pixels, one at a time")
def test_the_plain_decoder_agrees_past_150():
    assert Plain(anbn(2048)).language() == anbn_up_to(151)


@pytest.mark.parametrize("seed", seeds(20))
def test_climbing_finds_the_papers_ten_strings(seed):
    climb = climb_strings(anbn_up_to(5), 16, seed=seed)
    assert Plain(climb.decoder).language() == anbn_up_to(5)


@pytest.mark.parametrize("strings", ["ba bba bbba", "01 001 011 0011", "ab bc abc", "éé"])
def test_climbing_finds_other_sets(strings):
    assert climb_strings(strings.split()).decoder.language() == strings.split()


def test_a_seed_fixes_the_climb():
    first, again, other = (climb_strings(anbn_up_to(2), seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.decoder.decoder.weights, again.decoder.decoder.weights)
    assert not np.array_equal(first.decoder.decoder.weights, other.decoder.decoder.weights)


@pytest.mark.parametrize("seed", seeds(10))
def test_fingerprints_stand_for_the_strings(seed):
    grid = random_grid(seed)
    said = fingerprints(*grid.children, grid.transients, grid.attractor, grid.letters)
    expected = [fingerprint(["ab?".index(c) for c in s]) for s in Plain(grid).language()]
    assert sorted(said.tolist()) == sorted(expected)


def test_the_closest_decoder_is_reported_truly():
    target = {"ab", "aabb", "aaabbb"}
    climb = climb_strings(target, steps=500, closest=True)
    said = set(Plain(climb.decoder).language())
    assert (set(climb.missing), set(climb.wrong)) == (target - said, said - target)
    assert (climb.exact, climb.steps) == (False, 500)


@pytest.mark.parametrize(
    ("strings", "options", "error", "message"),
    [
        (["ab", "aabb"], {}, FitError, "add 'abb'"),
        (["a", "ab"], {}, FitError, "two leaves"),
        (anbn_up_to(5), {"steps": 3}, FitError, "missing"),
        ([], {}, FraclogError, "one or more"),
        ("ab", {}, FraclogError, "a list"),
        ([""], {}, FraclogError, "one letter"),
        (["a?"], {}, FraclogError, "ambiguous"),
        (["ab"], {"seed": -1}, FraclogError, "seed"),
        (["ab"], {"steps": 0}, FraclogError, "steps must be.*1 or more"),
    ],
)
def test_climbing_refuses(strings, options, error, message):
    with pytest.raises(error, match=message):
        climb_strings(strings, **options)


def test_mutants_differ_from_the_parent_by_about_the_scale():
    parent, *mutants = Breeder(GALAXY, scale=1e-3).sheet
    assert parent is GALAXY and len(mutants) == 8
    for mutant in mutants:
        changes = [*(mutant.weights - GALAXY.weights).flat, *(mutant.biases - GALAXY.biases).flat]
        assert 1e-6 < np.abs(changes).max() < 1e-2


def test_undo_returns_to_the_same_sheet_and_stops_at_the_first():
    breeder = Breeder(GALAXY)
    first = breeder.sheet
    breeder.pick(5)
    breeder.undo()
    breeder.undo()
    assert breeder.sheet is first
    with pytest.raises(FraclogError, match="0 to 8"):
        breeder.pick(9)


def test_a_climb_on_a_huge_grid_is_refused():
    with pytest.raises(FraclogError, match="FRACLOG_MAX_CLIMB_RESOLUTION"):
        climb_strings(["ab"], 8192)


def test_two_letters_may_share_the_left_map():
    decoder = climb_strings(["at", "cat"]).decoder
    pixels = zip(*decoder.centres(decoder.transients), strict=True)
    assert {decoder.derive(x, y).sentence for x, y in pixels} == {"at", "cat"}
