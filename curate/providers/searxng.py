"""The user's own SearXNG instance, which asks several search engines and reports no licence."""

import re
from typing import Any

from pydantic import BaseModel

from curate.providers.base import BusyError, Page, Provider, ProviderError, Result, valid_rows

# It states no total, so this is our own cap.
_LAST_PAGE = 50


class _Row(BaseModel):
    img_src: str
    url: str | None = None
    title: str | None = None
    author: str | None = None


class _Answer(BaseModel):
    results: list[Any]
    unresponsive_engines: list[Any] = []


class Searxng(Provider):
    name = "searxng"
    default_origin = None
    gives_licences = False
    interval = 0

    def fetch_page(self, query: str, cursor: Any) -> Page:
        page = cursor or 1
        # A word that starts with one of these signs would be a command.
        words = re.sub(r"(?<!\S)[!:<]+", "", query)
        params = {"q": words, "format": "json", "categories": "images", "pageno": page}
        reply = self.ask("/search", params | {"safesearch": 2})
        if reply.status == 403:
            raise ProviderError("it serves no JSON (HTTP 403). Add `json` to its search.formats.")
        answer = self.parse(_Answer, reply)
        if not answer.results and answer.unresponsive_engines:
            raise BusyError("its engines did not respond")
        return Page(
            [
                Result(
                    url=f"https:{row.img_src}" if row.img_src.startswith("//") else row.img_src,
                    title=row.title,
                    creator=row.author or None,
                    landing_page=row.url,
                )
                for row in valid_rows(_Row, answer.results)
                if row.img_src.startswith(("http", "//"))
            ],
            page + 1 if answer.results and page < _LAST_PAGE else None,
        )
