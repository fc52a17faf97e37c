"""A page in headless Chromium, worked with the mouse and the keyboard."""

import os
import shutil

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1200,1050",
]

HELPERS = """
const viewOf = (model) => Bokeh.index.find_one(model);
const named = (name) => viewOf(Bokeh.documents[0].get_model_by_name(name));
const within = (root) => [...root.querySelectorAll("*")].flatMap(
    (el) => el.shadowRoot ? [el, ...within(el.shadowRoot)] : [el]);
const shown = () => within(document.body).filter((el) => !/SCRIPT|STYLE/.test(el.tagName));
const shownText = () => shown().filter((el) => !el.querySelector("script, style"))
    .map((el) => el.textContent).join(" ");
"""


def start_chromium(profile):
    """A Selenium driver. The test is skipped where there is no Chromium."""
    webdriver = pytest.importorskip("selenium.webdriver")
    pytest.importorskip("bokeh")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * as_root]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Reader:
    def __init__(self, driver, path):
        self.driver = driver
        driver.get(path.as_uri())

    def run(self, script, *arguments):
        return self.driver.execute_script(HELPERS + script, *arguments)

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        script = f"return window.fraclog && ({condition})"
        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: self.run(script))

    def settle(self):
        self.until("fraclog.main.timer === null && fraclog.closeUp.timer === null")

    def layer(self, name, column, view="main"):
        return self.run(f"return Array.from(fraclog.{view}.sources.{name}.data.{column})")

    def element(self, widget, selector):
        return self.run(f"return named('{widget}').shadow_el.querySelector('{selector}')")

    def options(self, widget):
        script = f"return [...named('{widget}').input_el.options].map((o) => o.textContent)"
        return self.run(script)

    def choose(self, widget, text):
        option = self.run(
            f"return named('{widget}').input_el.options[{self.options(widget).index(text)}]"
        )
        self.actions().click(option).perform()

    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def pixel(self, x, y):
        """Where a point of the square is in the window, on the main plot."""
        return self.run(
            """const view = viewOf(fraclog.main.plot), corner = view.el.getBoundingClientRect();
            return [Math.round(corner.x + view.frame.x_scale.compute(arguments[0])),
                    Math.round(corner.y + view.frame.y_scale.compute(arguments[1]))]""",
            x,
            y,
        )

    def point_at(self, x, y):
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(*self.pixel(x, y))
        return actions

    def scroll(self, x, y, amount):
        from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

        origin = ScrollOrigin.from_viewport(*self.pixel(x, y))
        self.actions().scroll_from_origin(origin, 0, amount).perform()
