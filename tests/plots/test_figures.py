"""Figures as a reader meets them: names that are there, apart, and on the right discs."""

from itertools import combinations

import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure
from matplotlib.text import Annotation

import fraclog
from fraclog.plots.display import show
from fraclog.plots.iraam import VIEWS
from tests import plain
from tests.plots.reading import MONARCHS, lettering, program, spelt, words

SIX = {"male", "female", "parent", "albert", "edward", "alice", "victoria"}


def assert_legible(figure):
    texts = lettering(figure)
    page = shapely.box(*figure.bbox.extents)
    assert [text for text, box in texts if not page.contains(box)] == []
    pairs = combinations(texts, 2)
    assert [(a, b) for (a, box), (b, other) in pairs if box.intersection(other).area] == []
    return {text.get_text() for text, _ in texts}


@pytest.mark.parametrize(
    ("name", "goal", "names"),
    [
        ("victoria", "female(Who)", {"female", "alice", "victoria"}),
        ("climbed", "female(albert)", {"female", "albert", "alice", "victoria"}),
        ("family", "sister_of(alice, W)", {"female", "parents", "edward", "albert"}),
        ("family", r"\+ male(alice)", {"male(alice) fails", "alice", "edward"}),
        ("family", "findall(X, male(X), L)", {"male", "albert", "edward"}),
        ("nested", "knows(W, loves(X, Y))", {"loves", "barney", "betty", "fred", "wilma"}),
        ("nested", "long(L)", {"A link stands for arguments held in another tree."}),
        ("nested", "X is 1 + 2", {"X = 3", "No fact was looked up, so no disc is drawn."}),
    ],
)
def test_a_query_shows_its_names_and_none_collide(name, goal, names):
    assert names <= assert_legible(program(name).plot(goal))


@pytest.mark.parametrize("goal", ["queen(Q)", None])
def test_a_crowd_of_long_names_is_shown_in_full(goal):
    shown = assert_legible(program("crowded").plot(goal))
    assert {f"'{monarch[:7]}" for monarch in MONARCHS} <= {text[:8] for text in shown}


@pytest.mark.parametrize(("name", "view"), [*(("climbed", v) for v in VIEWS), ("family", "labels")])
def test_no_names_collide_in_a_view(name, view):
    assert any(view in text for text in assert_legible(program(name).plot(view=view)))


@pytest.mark.parametrize("name", ["victoria", "climbed"])
def test_each_name_is_on_its_own_disc(name):
    kb = program(name)
    tags = [t for t, _ in lettering(kb.plot()) if isinstance(t, Annotation) and t.get_text() in SIX]
    discs = plain.decode(kb.model, np.array([tag.xy for tag in tags]))
    assert sorted(discs) == list(range(len(kb.model.radii)))
    assert [spelt(kb.model, disc) for disc in discs] == [tag.get_text() for tag in tags]


def test_each_tree_is_named_at_a_point_that_decodes_to_it():
    kb = program("climbed")
    tags = [text for text, _ in lettering(kb.plot(view="trees")) if text.get_text()[0] == "("]
    trees = plain.decode(kb.model, np.array([tag.xy for tag in tags]))
    assert len(set(trees)) == 6
    assert ["({} {})".format(*spelt(kb.model, t)) for t in trees] == [t.get_text() for t in tags]


def test_a_derivation_names_each_leaf_where_its_path_ends():
    kb, paths = program("family"), {"parents": [0], "alice": [1, 0], "albert": [1, 1, 1]}
    point = kb.encode("parents(alice, victoria, albert)")
    figure = kb.plot(point=point)
    assert "(parents (alice (victoria albert)))" in assert_legible(figure)
    places = {tag.get_text(): tag.xy for tag in figure.findobj(Annotation)}
    for name, path in paths.items():
        end = np.array(point)
        for side in path:
            end = plain.step(kb.model, side, end)
        assert places[name] == pytest.approx(end)


def test_a_hundred_thousand_facts_are_counted_and_sampled():
    kb = fraclog.loads("".join(f"edge(a{n // 5}, b{n}).\n" for n in range(100_000)))
    shown = assert_legible(kb.plot())
    assert any(text.startswith(f"{len(kb.model.radii):,} discs of radius") for text in shown)
    assert "edge" in shown and {"a", "b"} <= {text[0] for text in shown if text[1:].isdigit()}
    assert {f"b{n}" for n in range(35, 40)} <= assert_legible(kb.plot("edge(a7, X)"))
    assert "There are more facts than the 6 drawn." in words(kb.plot("edge(X, Y)"))


def test_pictures_share_a_users_figure():
    figure = Figure(figsize=(12, 6))
    left, right = figure.subplots(1, 2)
    assert program("victoria").plot("female(Who)", ax=left) is figure
    assert program("victoria").plot(ax=right) is figure
    assert assert_legible(figure) >= SIX


def test_an_empty_model_says_so():
    assert "The model has no discs." in words(fraclog.loads("").plot())


def test_without_a_display_each_picture_gets_a_new_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.get_backend", lambda: "agg")
    (tmp_path / "fraclog-1.png").write_text("mine")
    assert show(Figure()).read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "fraclog-1.png").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"view": "sideways"}, "no view 'sideways'"),
        ({"point": (2, 0)}, "outside the unit square"),
        ({"point": 3}, "two numbers"),
        ({"ax": "left"}, "one matplotlib Axes"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(fraclog.FraclogError, match=cause):
        program("victoria").plot(**options)
