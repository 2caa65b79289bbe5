"""The user's own SearXNG instance, which asks several search engines and reports no licence."""

import re
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from curate.providers.base import BusyError, Page, Provider, ProviderError, Result, valid_rows

# It states no total, so this is our own cap.
_LAST_PAGE = 50
# The terms of these sites bar machine learning or downloads in bulk, whichever engine finds them.
_BARRED = re.compile(r"(?:https?:)?//(?:[^/]*\.)?(?:pexels|pixabay|unsplash)\.com/")
_BARRED_ENGINES = ("pexels", "pixabay", "unsplash")
# Default engines without a safe search, for an instance that does not describe its own.
_UNFILTERED_ENGINES = ("flickr", "pinterest", "wikicommons")


class _Row(BaseModel):
    img_src: str
    url: str | None = None
    title: str | None = None
    author: str | None = None
    content: str | None = None
    engine: str | None = None
    engines: list[str] = []


class _Engine(BaseModel):
    name: str
    safesearch: bool = False


class _Answer(BaseModel):
    results: list[Any]
    unresponsive_engines: list[Any] = []


class Searxng(Provider):
    name = "searxng"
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
                    tags=(row.content,) if row.content else (),
                )
                for row in valid_rows(_Row, answer.results)
                if row.img_src.startswith(("http", "//")) and self._is_allowed(row)
            ],
            page + 1 if answer.results and page < _LAST_PAGE else None,
        )

    def _is_allowed(self, row: _Row) -> bool:
        """SearXNG also asks engines that have no safe search, so one that has must vouch for it."""
        engines = {*row.engines, row.engine or ""} - {""}
        if _BARRED.match(row.img_src) or any(e.startswith(_BARRED_ENGINES) for e in engines):
            return False
        return not engines or any(
            self._has_safe_search.get(engine, not engine.startswith(_UNFILTERED_ENGINES))
            for engine in engines
        )

    @cached_property
    def _has_safe_search(self) -> dict[str, bool]:
        config = self.ask("/config", {}).document
        engines = config.get("engines") if isinstance(config, dict) else None
        return {engine.name: engine.safesearch for engine in valid_rows(_Engine, engines or ())}
