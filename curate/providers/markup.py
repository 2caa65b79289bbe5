"""The text of the HTML that providers put in credits and descriptions."""

import re
from html.parser import HTMLParser

_NEVER_SHOWN = ("script", "style")
_EMPTY = ("br", "hr", "img", "input", "link", "meta", "wbr")
_BLOCKS = ("br", "dd", "div", "dt", "li", "p", "td", "th", "tr")


class _Reader(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.shown: list[str] = []
        self.everything: list[str] = []
        self._hiding_tag, self._depth = "", 0
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        style = dict(attrs).get("style") or ""
        is_hidden = "hidden" in dict(attrs) or re.search(r"display\s*:\s*none", style, re.I)
        if self._depth:
            self._depth += tag == self._hiding_tag
        elif tag in _NEVER_SHOWN or (is_hidden and tag not in _EMPTY):
            self._hiding_tag, self._depth = tag, 1
        elif tag in _BLOCKS:
            self.shown.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if self._depth:
            self._depth -= tag == self._hiding_tag
        elif tag in _BLOCKS:
            self.shown.append(" ")

    def handle_data(self, data: str) -> None:
        self.everything.append(data)
        if not self._depth:
            self.shown.append(data)


def shown_text(markup: str) -> str:
    """What a browser would show, on one line."""
    return " ".join("".join(_Reader(markup).shown).split())


def all_text(markup: str) -> str:
    """With hidden text too, as format 1 stored credits."""
    return " ".join("".join(_Reader(markup).everything).split())
