"""The page as a reader meets it, in headless Chromium, checked against the model that it shows."""

import re
import sys

import numpy as np
import pytest

import fraclog
from fraclog.plots.page import contents
from tests import plain
from tests.plots.browser import Reader, start_chromium
from tests.plots.reading import program, spelt
from tests.shell.running import VICTORIA, run

MARKUP = ["<img src=x>", "</script><h6>x", "$$x^2$$", "@name {x} &amp;", "東京"]


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    chromium = start_chromium(tmp_path_factory.mktemp("profile"))
    yield chromium
    chromium.quit()


@pytest.fixture
def read(driver, tmp_path):
    def opened(kb, goal=None):
        kb.explore(goal).save(tmp_path / "page.html")
        reader = Reader(driver, tmp_path / "page.html")
        reader.until("fraclog.arrived || fraclog.clause === null")
        reader.settle()
        return reader

    yield opened
    assert [entry for entry in driver.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_it_opens_on_the_query_and_a_picked_fact_travels_to_its_discs(read):
    kb = program("family")
    reader = read(kb, "parents(Child, victoria, _)")
    assert reader.run("return performance.getEntriesByType('resource').length") == 0
    facts = [f"parents({child}, victoria, albert)" for child in ("edward", "alice")]
    assert reader.options("clauses") == facts
    reader.choose("clauses", facts[1])
    reader.until("fraclog.arrived")
    points = np.transpose([reader.layer("travellers", axis) for axis in "xy"])
    reached = [tree for tree in plain.decode(kb.model, points) if isinstance(tree, int)]
    assert [spelt(kb.model, disc) for disc in reached] == ["parents", "alice", "victoria", "albert"]


def test_one_can_search_zoom_to_a_disc_and_hover_over_it(read):
    kb = program("victoria")
    reader = read(kb)
    reader.element("search", "input").send_keys("Edw")
    reader.until("fraclog.clause === null")
    assert reader.options("clauses") == ["male(edward)"]
    (disc,) = kb.model.discs_of("edward")
    center, radius = kb.model.centers[disc], kb.model.radii[disc]
    for _ in range(40):
        if reader.run("return fraclog.main.box.side") > 20 * radius:
            reader.scroll(*center, -200)
    reader.settle()
    assert "edward" in reader.layer("names", "text")
    assert reader.layer("found", "x") == [center[0]]
    reader.point_at(*center + radius / 2).perform()
    reader.until("shownText().includes('edward (a disc of radius')")


def test_a_click_on_a_facts_point_picks_it(read):
    kb = program("victoria")
    reader, point = read(kb), kb.encode("parent(albert)")
    reader.run(
        "fraclog.main.show(arguments[0])",
        {"x": point[0] - 0.01, "y": point[1] - 0.01, "side": 0.02},
    )
    reader.settle()
    reader.point_at(*point).click().perform()
    reader.until("fraclog.clause === 5")
    assert reader.options("places")[1:] == ["L: parent", "R: albert"]


def test_the_pages_fractal_is_the_models(read):
    model, rng = program("victoria").model, np.random.default_rng(0)
    image = read(program("victoria")).run("return [...fraclog.main.sources.fractal.data.image[0]]")
    red, _, blue, _ = np.array(image, "<u4").view(np.uint8).reshape(640, 640, 4).T.astype(int)
    chaos_game = np.full((2000, 2), 0.5)
    for sides in rng.integers(2, size=(60, 2000, 1)):
        chaos_game = np.where(sides, *(plain.step(model, side, chaos_game) for side in (1, 0)))
    assert (np.minimum(red, blue) < 230)[tuple((chaos_game * 640).astype(int).T)].mean() > 0.95
    anywhere = rng.integers(640, size=(2000, 2))
    terminal = plain.on_attractor(model, anywhere / 640, model.depth)
    assert ((blue < 255)[tuple(anywhere.T)] == terminal).mean() > 0.99


def test_atoms_stay_text(read):
    kb = fraclog.loads("")
    for name in MARKUP:
        kb.add("name(N)", N=name)
    reader = read(kb, "name(N), N \\== '</title>$$a$$'")
    assert [re.sub(r"^name\('?|'?\)$", "", fact) for fact in reader.options("clauses")] == MARKUP
    assert "</title>$$a$$" in reader.driver.title
    reader.run("fraclog.main.show(fraclog.places[2].box)")
    reader.settle()
    reader.point_at(*kb.model.centers[kb.model.discs_of(MARKUP[0])[0]]).perform()
    reader.until("shownText().includes(\"'<img src=x>' (a disc\")")
    assert all(name in reader.run("return shownText()") for name in MARKUP)
    assert not reader.run("return shown().filter((el) => /IMG|H6|MJX/.test(el.tagName))")


def test_an_empty_model_has_a_page(read):
    assert "0 clauses in 0 discs" in read(fraclog.loads("")).run("return shownText()")


def test_a_large_model_keeps_the_goals_facts_and_says_what_is_left_out(monkeypatch):
    monkeypatch.setattr(contents, "MOST_DISCS", 500)
    kb = fraclog.loads("".join(f"edge(a{n}, b{n}).\n" for n in range(2000)) + "last(one).")
    page = contents.page_contents(kb.model, kb.explain("edge(a1999, X)"))
    names, discs = page.clauses["name"], page.discs["name"]
    assert [names[row] for row in page.settings["query"]] == ["edge(a1999, b1999)"]
    assert "last(one)" in names and 400 < len(discs) <= 500
    assert all(
        re.findall(r"\w+", name) == [discs[disc] for disc in mine]
        for name, mine in zip(names, page.clauses["discs"], strict=True)
    )
    left_out = f"{2001 - len(names):,} clauses and {len(kb.model.radii) - len(discs):,} discs"
    assert f"leaves out {left_out}" in page.summary[-1]


def test_a_false_goal_opens_on_the_facts_that_come_nearest():
    kb = program("victoria")
    page = contents.page_contents(kb.model, kb.explain("female(albert)"))
    assert "the inverse image of albert misses that of female" in page.summary[0]
    nearest = [page.clauses["name"][row] for row in page.settings["query"]]
    assert nearest == ["female(alice)", "female(victoria)"]


def test_a_notebook_shows_the_page_in_a_frame(driver, tmp_path):
    (tmp_path / "notebook.html").write_text(program("victoria").explore()._repr_html_(), "utf-8")
    reader = Reader(driver, tmp_path / "notebook.html")
    driver.switch_to.frame(0)
    reader.until("fraclog.arrived")
    assert len(reader.options("clauses")) == 6
    driver.switch_to.default_content()


def test_the_command_writes_a_page_by_the_name_of_its_output(tmp_path):
    pytest.importorskip("bokeh")
    page = tmp_path / "page.html"
    assert run("plot", VICTORIA, "-g", "female(Who)", "-o", page).stdout == f"{page}\n"
    assert "<title>?- female(Who).</title>" in page.read_text("utf-8")
    assert "not a --view" in run("plot", VICTORIA, "--view", "trees", "-o", page).stderr


def test_without_bokeh_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "bokeh", None)
    with pytest.raises(fraclog.FraclogError, match="pip install bokeh"):
        program("victoria").explore()
