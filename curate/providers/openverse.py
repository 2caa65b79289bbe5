"""Openverse, which needs no key. This product uses it without its endorsement."""

import re
from typing import Any

from pydantic import BaseModel

from curate.common.licences import open_licence
from curate.providers.base import Page, Provider, ProviderError, Reply, Result, valid_rows
from curate.providers.wikimedia import thumbnail_url

# The caps for anonymous callers. Going past either is answered with HTTP 401.
_PAGE_SIZE, _DEPTH = 20, 240
_PAGES_A_DAY = 200


class _Tag(BaseModel):
    name: str | None = None


class _Row(BaseModel):
    url: str
    width: int | None = None
    tags: list[_Tag] | None = None
    description: str | None = None
    title: str | None = None
    creator: str | None = None
    license: str | None = None
    license_version: str | None = None
    license_url: str | None = None
    foreign_landing_url: str | None = None
    mature: bool | None = None
    unstable__sensitivity: list[str] | None = None


class _Answer(BaseModel):
    results: list[Any]
    page_count: int | None = None


class Openverse(Provider):
    name = "openverse"
    default_origin = "https://api.openverse.org"
    interval = 3.1
    quota_period = 24 * 3600

    @classmethod
    def notice(cls, contact: str, queries: int) -> str | None:
        pages = queries * _DEPTH // _PAGE_SIZE
        if pages <= _PAGES_A_DAY:
            return None
        return (
            f"Openverse allows {_PAGES_A_DAY} pages a day, and these queries can fill {pages}. "
            "Each gets its first pages today, and a later run goes on from there."
        )

    def fetch_page(self, query: str, cursor: Any) -> Page:
        page = cursor or 1
        # `mature` is left out: any value at all, even "false", lets sensitive results in.
        params = {"q": query, "page": page, "page_size": _PAGE_SIZE, "license_type": "modification"}
        if "commons" in self.others:  # The 240 results are better spent on other collections.
            params["excluded_source"] = "wikimedia"
        reply = self.ask("/v1/images/", params)
        detail = _detail(reply)
        if reply.status == 401 and "depth" in detail.lower():
            return Page([], None)
        if reply.status == 403 and not detail:
            raise ProviderError(
                "its firewall refused this machine (HTTP 403), as it does some cloud and VPN "
                "addresses. Try from another network."
            )
        if reply.status != 200 and detail:
            raise ProviderError(f"it refused the search (HTTP {reply.status}): {detail[:200]}")
        answer = self.parse(_Answer, reply)
        last = min(_DEPTH // _PAGE_SIZE, answer.page_count or _DEPTH)
        results = [result for row in valid_rows(_Row, answer.results) if (result := _result(row))]
        return Page(results, page + 1 if answer.results and page < last else None)

    def quota_wait(self, reply: Reply) -> float:
        if "Retry-After" not in reply.headers:
            if stated := re.search(r"available in (\d{1,7}) second", _detail(reply)):
                return int(stated[1])
            if reply.headers.get("X-RateLimit-Available-anon_sustained", "0") != "0":
                return 60  # Only the minute's allowance is spent.
        return super().quota_wait(reply)


def _result(row: _Row) -> Result | None:
    url = thumbnail_url(row.url, row.width)
    if url is None or row.mature or row.unstable__sensitivity:
        return None
    return Result(
        url=url,
        title=row.title,
        creator=row.creator,
        licence=open_licence(f"{row.license} {row.license_version or ''}") or row.license,
        licence_url=row.license_url,
        landing_page=row.foreign_landing_url,
        tags=tuple(filter(None, [*(tag.name for tag in row.tags or ()), row.description])),
        other_urls=tuple({row.url} - {url}),
    )


def _detail(reply: Reply) -> str:
    return str(reply.document.get("detail", "")) if isinstance(reply.document, dict) else ""
