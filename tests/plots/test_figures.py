"""Figures as a reader meets them: names that are there, apart, and on the right discs."""

import re
from itertools import combinations

import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure
from matplotlib.text import Annotation

import fraclog
from fraclog.geometry.index.boxes import Boxes
from fraclog.plots.display import show
from fraclog.plots.fractal import attractor_image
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
        ("nested", "long(L)", {"<…> is a link to arguments in another tree."}),
        ("nested", "X is 1 + 2", {"X = 3", "No fact was looked up, so no disc is drawn."}),
    ],
)
def test_a_query_shows_its_names_and_none_collide(name, goal, names):
    assert names <= assert_legible(program(name).plot(goal))


def test_a_crowd_of_long_names_is_shown_in_full():
    shown = assert_legible(program("crowded").plot("queen(Q)"))
    assert {f"'{monarch[:7]}" for monarch in MONARCHS} <= {text[:8] for text in shown}


@pytest.mark.parametrize(("name", "view"), [*(("climbed", v) for v in VIEWS), ("family", "facts")])
def test_no_names_collide_in_a_view(name, view):
    assert any(view in text for text in assert_legible(program(name).plot(view=view)))


@pytest.mark.parametrize("name", ["victoria", "climbed"])
def test_each_name_is_on_its_own_disc(name):
    kb = program(name)
    figure = kb.plot(view="labels")
    tags = [t for t, _ in lettering(figure) if isinstance(t, Annotation) and t.get_text() in SIX]
    discs = plain.decode(kb.model, np.array([tag.xy for tag in tags]))
    assert sorted(discs) == list(range(len(kb.model.radii)))
    assert [spelt(kb.model, disc) for disc in discs] == [tag.get_text() for tag in tags]


def test_each_tree_is_named_at_a_point_that_decodes_to_it():
    kb = program("climbed")
    tags = [text for text, _ in lettering(kb.plot(view="trees")) if text.get_text()[0] == "("]
    trees = plain.decode(kb.model, np.array([tag.xy for tag in tags]))
    assert len(set(trees)) == 6
    assert ["({} {})".format(*spelt(kb.model, t)) for t in trees] == [t.get_text() for t in tags]


def test_each_fact_and_predicate_is_named_where_it_is_held():
    kb = program("victoria")
    tags = [text for text, _ in lettering(kb.plot(view="facts")) if isinstance(text, Annotation)]
    facts = [tag for tag in tags if tag.get_text() in SIX]
    trees = [spelt(kb.model, t) for t in plain.decode(kb.model, np.array([f.xy for f in facts]))]
    assert len(set(trees)) == 6 and [who for _, who in trees] == [f.get_text() for f in facts]
    heads = [tag for tag in tags if tag.get_text().endswith("/1")]
    discs = plain.decode(kb.model, plain.step(kb.model, 0, np.array([head.xy for head in heads])))
    assert [f"{spelt(kb.model, disc)}/1" for disc in discs] == [head.get_text() for head in heads]
    assert len(heads) == 3


def test_in_figure_5_no_tree_is_named_on_top_of_a_label():
    figure = program("climbed").plot(view="trees")
    names = [(text, box) for text, box in lettering(figure) if text.get_text()[0] == "("]
    panel = names[0][0].axes
    colored = [patch for patch in panel.patches if patch.get_zorder() >= 1]
    outlines = [patch.get_transform().transform(patch.get_path().vertices) for patch in colored]
    taken = shapely.union_all([shapely.MultiPoint(points).convex_hull for points in outlines])
    assert len(names) == 6 and all(box.intersection(taken).area < box.area / 20 for _, box in names)


def test_no_two_regions_share_a_colour():
    (sheet,) = program("victoria").plot(view="regions").axes
    colors = [line.get_color() for line in sheet.lines]
    assert len(set(colors)) == len(colors) > 15


@pytest.mark.parametrize("view", ["facts", "labels", "trees", "query", "point"])
def test_a_link_is_named_by_the_arguments_that_it_stands_for(view):
    fact = f"wide({', '.join(f'a{n}' for n in range(30))})"
    kb = fraclog.loads(f"{fact}.")
    options = {"query": {}, "point": {"point": kb.encode(fact)}}.get(view, {"view": view})
    figure = kb.plot(fact if view == "query" else None, **options)
    shown = " ".join(text for text in words(figure) if not text.startswith("?-"))
    assert "a0, a1, a2" in shown and "#" not in shown


@pytest.mark.parametrize("path", ["", "RLLRL", "RLLRLRRLLRLLRLRLRRLRLLRRLRLRLR"])
def test_the_fractal_is_dense_and_true_when_magnified_up_to_half_a_million_times(path):
    model, rng = program("victoria").model, np.random.default_rng(0)
    chaos_game = np.full((4000, 2), 0.5)
    # The last maps are the same for all the points, which gathers them into a small copy.
    shared = ["LR".index(side) for side in path]
    for sides in [*rng.integers(2, size=(60, 4000, 1)), *shared]:
        chaos_game = np.where(sides, *(plain.step(model, side, chaos_game) for side in (1, 0)))
    center, half_width = chaos_game.mean(axis=0), np.ptp(chaos_game, axis=0).max() / 2
    view = Boxes.around(center[:, None], half_width)
    lit = attractor_image(model.decoder, view, 200, 200)[..., 3] > 0
    pixels = np.floor((chaos_game - center + half_width) / half_width * 100).astype(int)
    columns, rows = pixels[((pixels >= 0) & (pixels < 200)).all(axis=1)].T
    assert len(rows) > 50 and lit[rows, columns].mean() > 0.9 and lit.mean() < 0.5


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
    shown = assert_legible(kb.plot(view="facts"))
    assert {f"100,000 facts in {len(kb.model.radii):,} discs", "edge/2"} <= shown
    named = [found for text in shown if (found := re.fullmatch(r"a(\d+), b(\d+)", text))]
    assert named and all(int(fact[1]) == int(fact[2]) // 5 for fact in named)
    assert {f"b{n}" for n in range(35, 40)} <= assert_legible(kb.plot("edge(a7, X)"))
    assert "There are more facts than the 6 drawn." in words(kb.plot("edge(X, Y)"))


def test_pictures_share_a_users_figure():
    figure = Figure(figsize=(12, 6))
    left, right = figure.subplots(1, 2)
    assert program("victoria").plot("female(Who)", ax=left) is figure
    assert program("victoria").plot(view="labels", ax=right) is figure
    assert assert_legible(figure) >= SIX


def test_an_empty_model_says_so():
    assert "The model has no discs." in words(fraclog.loads("").plot(view="labels"))
    assert "The model holds no clauses." in words(fraclog.loads("").plot(view="facts"))
    assert "The trees" in words(fraclog.loads("").plot(view="trees"))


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
