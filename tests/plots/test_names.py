"""Users' names come out as they were typed, in pictures and in notebooks."""

from html import escape
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath

import fraclog
from fraclog.plots import lettering
from fraclog.plots.canvas import save_figure
from fraclog.plots.noise import plot_noise
from tests.plots.reading import words

NAMES = ["$5 or $6", r"$\frac$", "<b>&amp;--", "Ελλάδα", "Москва"]


def holding(*names):
    kb = fraclog.loads("")
    for name in names:
        kb.add("name(N)", N=name)
    return kb


def quoted(name):
    return "'" + name.replace("\\", "\\\\") + "'"


def test_svg_text_is_the_name_itself(tmp_path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        save_figure(holding(*NAMES).plot("name(N)"), tmp_path / "names.svg")
    texts = {node.text for node in ElementTree.parse(tmp_path / "names.svg").findall(".//{*}text")}
    assert set(map(quoted, NAMES)) <= texts


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_every_format_has_every_glyph(kind, tmp_path, caplog, recwarn):
    figure = holding(*NAMES).plot(view="labels")
    save_figure(figure, tmp_path / f"names.{kind}")
    assert set(map(quoted, NAMES)) <= set(words(figure))
    assert not caplog.records and not recwarn.list


def test_chinese_is_drawn_from_a_font_that_has_it(caplog, recwarn):
    family = lettering.literal("東京")["fontfamily"][-1]
    if family == lettering.FAMILY:
        pytest.skip("no installed font has Chinese")
    font = FontProperties(family=[family])
    east, capital = (TextPath((0, 0), letter, prop=font) for letter in "東京")
    assert east.vertices.tolist() != capital.vertices.tolist()  # as two blank boxes would be
    assert "東京" in words(holding("東京").plot("name(N)"))
    assert not caplog.records and not recwarn.list


def test_a_character_in_no_font_is_escaped_with_a_warning():
    with pytest.warns(fraclog.FraclogWarning, match="no installed font"):
        assert lettering.drawable("a\U0010fff0") == "a\\x10FFF0\\"


def test_html_holds_names_as_text():
    kb = holding(*NAMES)
    for shown in kb.explain("name(N)"), kb.query("name(N)"):
        html = shown._repr_html_()
        assert all(escape(quoted(name)) in html for name in NAMES) and "<b>" not in html


def test_long_file_names_leave_room_for_the_noise_curves():
    names = [f"_{'folder/' * 20}${n}$.npz" for n in range(3)]
    figure = plot_noise([0.1, 1], dict.fromkeys(names, (1, 0)))
    figure.draw_without_rendering()
    (ax,) = figure.axes
    assert [text.get_text()[-7:] for text in ax.get_legend().get_texts()] == [n[-7:] for n in names]
    assert ax.get_position().width > 0.8
