"""A person in front of the page of `curate browse`."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

import curate
from tests.support.browsers import PATIENCE, browser_page

expect.set_options(timeout=PATIENCE * 1000)


class Visitor:
    def __init__(self, page, url, cli):
        self.page, self.url, self.cli = page, url, cli
        self.tiles = page.locator("#sheet .tile")

    def open(self, state=""):
        self.page.goto(f"{self.url}#{state}")
        self.page.wait_for_selector("#scroller[aria-busy=false]")
        return self

    def tile(self, name):
        return self.tiles.filter(has_text=name)

    def names(self):
        self.page.wait_for_selector("#scroller[aria-busy=false]")
        return self.page.locator("#sheet .caption div:first-of-type").all_inner_texts()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, name):
        self.page.get_by_role("button", name=name).last.click()

    def choose(self, label, value):
        self.page.get_by_label(label, exact=True).select_option(value)

    def hears(self, text):
        expect(self.page.locator("#toast")).to_contain_text(text)

    def listed(self, *options):
        return sorted(Path(record["source"]).name for record in self.cli.json("list", *options))

    def corrected(self, attribute, value):
        options = "--attribute", attribute, "--value", value, "--origin", "correction"
        return self.listed("--status", "kept", *options)


@contextmanager
def visiting(workspace, cli, screenshot):
    """Any console message, script error, alert or request to another host fails the test."""
    problems = []
    with curate.browse(workspace) as browsing, browser_page("chromium", browsing.url) as page:
        own = browsing.url.partition("?")[0]
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
        yield Visitor(page, browsing.url, cli)
        page.screenshot(path=screenshot)
        # A refusal is shown in the page, and the browser logs its status too.
        assert [problem for problem in problems if "409 (CONFLICT)" not in str(problem)] == []
