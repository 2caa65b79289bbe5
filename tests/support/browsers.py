"""Real browsers, as the system installed them."""

import os
import shutil
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pytest

# Seconds. Every wait is for a condition, so only a test that fails takes this long.
PATIENCE = 120
_PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
_launched = ExitStack()


@contextmanager
def browser_page(name, address, size=(1366, 768), zoom=1):
    """A blank page of this many screen pixels, which can reach only the address's own server."""
    program = next(filter(None, map(shutil.which, _PROGRAMS[name])), None)
    if not program and not os.environ.get("CURATE_REQUIRE_BROWSER"):
        pytest.skip(f"{name} is not on PATH")
    assert program, f"{name} is not on PATH"
    start = _firefox if name == "firefox" else _chromium
    width, height = (round(side / zoom) for side in size)
    with start(program, width, height, zoom, urlsplit(address)) as page:
        yield page


@contextmanager
def laptop(name, serving, person, zoom=1):
    """A page as large as a small laptop leaves for it, logged in to Label Studio."""
    with browser_page(name, serving.url, (1366, 640), zoom) as page:
        page.goto(f"{serving.url}/user/login/")
        page.fill("#email", person.email)
        page.fill("#password", person.password)
        page.keyboard.press("Enter")
        page.wait_for_function("!location.pathname.includes('login')")
        yield page


@cache
def _launch_chromium(program):
    from playwright.sync_api import sync_playwright

    playwright = _launched.enter_context(sync_playwright())
    return _launched.enter_context(closing(playwright.chromium.launch(executable_path=program)))


def close_chromium():
    """After each file, since Playwright's event loop would be in the way of other libraries'."""
    _launch_chromium.cache_clear()
    _launched.close()


@contextmanager
def _chromium(program, width, height, zoom, server):
    """Each page has cookies and storage of its own."""
    size = {"width": width, "height": height}
    browser = _launch_chromium(program)
    with closing(browser.new_page(viewport=size, device_scale_factor=zoom)) as page:
        page.set_default_timeout(PATIENCE * 1000)
        page.route(
            lambda url: url.startswith("http") and urlsplit(url).netloc != server.netloc,
            lambda route: route.abort(),
        )
        yield page


@contextmanager
def _firefox(program, width, height, zoom, server):
    """Playwright drives only its own build of Firefox, so Mozilla's Marionette drives this one."""
    from marionette_driver.marionette import Marionette

    # With our own server as the proxy, a request for any other host gets nowhere.
    prefs = {"layout.css.devPixelsPerPx": str(zoom), "network.proxy.type": 1}
    for scheme in "http", "ssl":
        prefs[f"network.proxy.{scheme}"] = "127.0.0.1"
        prefs[f"network.proxy.{scheme}_port"] = server.port
    # Marionette deletes its log file, so it must get one of its own.
    with TemporaryDirectory() as folder:
        log = str(Path(folder, "gecko.log"))
        driver = Marionette(bin=program, port=0, headless=True, prefs=prefs, gecko_log=log)
        try:
            driver.start_session()
            page = _FirefoxPage(driver)
            across, down = page.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]")
            driver.set_window_rect(width=width + across, height=height + down)
            yield page
        finally:
            driver.cleanup()


class _FirefoxPage:
    """The few methods of Playwright's page that tests use in both browsers."""

    def __init__(self, driver):
        self._driver, self.keyboard, self.goto = driver, self, driver.navigate

    def evaluate(self, expression):
        return self._driver.execute_script(f"return ({expression})")

    def wait_for_function(self, expression):
        from marionette_driver import Wait, errors

        wait = Wait(self._driver, PATIENCE, 0.3, ignored_exceptions=errors.JavascriptException)
        wait.until(lambda _: self.evaluate(expression))

    def fill(self, selector, text):
        self._driver.find_element("css selector", selector).send_keys(text)

    def press(self, combination):
        from marionette_driver.keys import Keys

        keys = [getattr(Keys, name.upper(), name) for name in combination.split("+")]
        actions = self._driver.actions.sequence("key", "keyboard")
        for key in keys:
            actions.key_down(key)
        for key in reversed(keys):
            actions.key_up(key)
        actions.perform()

    def screenshot(self, path):
        Path(path).write_bytes(self._driver.screenshot(format="binary", full=False))


def start_labelling(page, batch, number=1):
    page.goto(batch.url)
    button = (
        "[...document.querySelectorAll('button')].find(b => /Label All Tasks/.test(b.innerText))"
    )
    page.wait_for_function(f"{button}?.disabled === false")
    page.evaluate(f"{button}.click()")
    await_screen(page, number)


def await_screen(page, number):
    """Wait until the form shows this screen, with all its pictures."""
    page.wait_for_function(
        f"document.querySelector('.curate .title')?.innerText.endsWith('Screen {number}') && "
        "document.querySelector('.curate img') && "
        "[...document.querySelectorAll('.curate img')].every(image => image.naturalWidth)"
    )


@contextmanager
def saving(page):
    """Wait for the block's action to save an annotation. For Chromium only."""
    with page.expect_response(
        lambda r: "/annotations" in r.url and "drafts" not in r.url and r.request.method != "GET"
    ):
        yield
