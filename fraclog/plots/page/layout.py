"""The page as bokeh's plots and widgets. The scripts fill their data sources in the browser.

Users' names reach the page only as data, and only in glyphs and widgets that show plain text.
"""

from importlib.resources import files
from typing import Any

from bokeh.document import Document
from bokeh.embed import file_html
from bokeh.events import DocumentReady
from bokeh.layouts import column, row
from bokeh.models import (
    ColumnDataSource,
    CustomJS,
    HoverTool,
    PanTool,
    Range1d,
    SaveTool,
    TapTool,
    WheelZoomTool,
    ZoomInTool,
    ZoomOutTool,
)
from bokeh.models.widgets.buttons import Button
from bokeh.models.widgets.inputs import MultiSelect, TextInput
from bokeh.models.widgets.markups import Paragraph
from bokeh.plotting import figure
from bokeh.resources import INLINE

from fraclog.plots.canvas import GREY, INK, MUTED, RED
from fraclog.plots.page.contents import Contents

SCRIPTS = ("geometry.js", "view.js", "explorer.js")

MAIN_SIDE, CLOSE_UP_SIDE = 640, 340
"""The plots' sizes in pixels."""

HELP = (
    "Drag to pan and scroll to zoom. Round marks are discs, and diamonds are the points of "
    "clauses. Hover for a name, and click to pick it."
)

COLUMNS = {
    "fractal": ("image", "x", "y", "side"),
    "rings": ("xs", "ys", "color", "alpha"),
    "discs": ("x", "y", "radius", "color", "name", "note", "row"),
    "clauses": ("x", "y", "color", "name", "note", "row"),
    "found": ("x", "y", "radius"),
    "steps": ("xs", "ys", "dash"),
    "travellers": ("x", "y"),
    "names": ("x", "y", "text", "offset"),
}
"""The layers of a plot, from the bottom up, and what the scripts give each."""


def page_html(contents: Contents) -> str:
    """A whole HTML document of these `contents`, with bokeh's own scripts inside it."""
    main, close_up = _view(MAIN_SIDE), _view(CLOSE_UP_SIDE)
    full: dict[str, Any] = {"width": CLOSE_UP_SIDE + 30}
    widgets = {
        "search": TextInput(name="search", placeholder="Search for a symbol", **full),
        "clauses": MultiSelect(name="clauses", size=6, **full),
        "places": MultiSelect(name="places", title="Show in the close-up", size=4, **full),
    }
    buttons = [_button("Whole square", "showWholeSquare"), _button("Zoom to the close-up", "flyIn")]
    wide = MAIN_SIDE + CLOSE_UP_SIDE + 60
    layout = column(
        _text(contents.title, wide, {"font-size": "20px", "font-weight": "bold"}),
        *(_text(line, wide, {"font-size": "14px"}) for line in contents.summary),
        row(
            column(main["plot"], row(*buttons), _text(HELP, MAIN_SIDE, {"color": MUTED})),
            column(*widgets.values(), close_up["plot"]),
        ),
        styles={"margin": "8px 16px", "color": INK, "background": "white"},
    )
    tables = {"discs": contents.discs, "clauses": contents.clauses, "sample": contents.sample}
    arguments = {
        "tables": {name: ColumnDataSource(columns) for name, columns in tables.items()},
        "settings": contents.settings,
        "views": [main, close_up],
        "widgets": widgets,
    }
    code = "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in SCRIPTS)
    document = Document()
    document.add_root(layout)
    document.js_on_event(DocumentReady, CustomJS(args=arguments, code=code, module=False))
    return file_html(document, INLINE, contents.title)


def _view(side: int) -> dict[str, Any]:
    """A square plot of the plane, and the data source of each of its layers."""
    sources = {
        layer: ColumnDataSource({name: [] for name in names}) for layer, names in COLUMNS.items()
    }
    # Below 1e-13, float64 no longer tells one pixel's position from the next.
    x_range, y_range = (Range1d(start=0, end=1, min_interval=1e-13, max_interval=4) for _ in "xy")
    plot = figure(
        title=" ",
        frame_width=side,
        frame_height=side,
        x_range=x_range,
        y_range=y_range,
        x_axis_type=None,
        y_axis_type=None,
        tools="",
        outline_line_color=GREY,
        lod_threshold=None,  # the scripts leave out what would not be seen
    )
    plot.image_rgba("image", "x", "y", "side", "side", source=sources["fractal"])
    plot.patches("xs", "ys", color="color", fill_alpha="alpha", source=sources["rings"])
    marks: list[Any] = [
        plot.circle("x", "y", "radius", color="color", fill_alpha=0.6, source=sources["discs"]),
        plot.scatter("x", "y", marker="diamond", size=9, color="color", source=sources["clauses"]),
    ]
    plot.circle("x", "y", "radius", color=RED, fill_alpha=0, line_width=2, source=sources["found"])
    step_lines = plot.multi_line(
        "xs", "ys", color=INK, line_width=1.5, line_dash="dash", source=sources["steps"]
    )
    plot.scatter("x", "y", size=7, color="white", line_color=INK, source=sources["travellers"])
    lettering: dict[str, Any] = {
        "anchor": "center",
        "text_font_size": "12px",
        "text_color": INK,
        "background_fill_color": "white",
        "background_fill_alpha": 0.75,
        "padding": 1,
    }
    plot.text("x", "y", "text", y_offset="offset", source=sources["names"], **lettering)
    wheel = WheelZoomTool(zoom_on_axis=False, speed=1 / 250)
    plot.add_tools(
        PanTool(),
        wheel,
        ZoomInTool(factor=0.5),
        ZoomOutTool(factor=0.5),
        SaveTool(),
        TapTool(renderers=marks, visible=False),
        HoverTool(renderers=marks, tooltips="<b>@name</b> @note", visible=False, limit=3),
    )
    plot.toolbar.update(active_scroll=wheel, logo=None)
    return {"plot": plot, "sources": sources, "stepLines": step_lines}


def _text(text: str, width: int, styles: dict[str, str | None]) -> Paragraph:
    return Paragraph(text=text, width=width, styles=styles, disable_math=True, margin=(2, 5))


def _button(label: str, method: str) -> Button:
    button = Button(label=label, name=method)
    button.js_on_click(CustomJS(code=f"window.fraclog.{method}()"))
    return button
