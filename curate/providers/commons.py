"""Wikimedia Commons, which needs no key and has no safe search."""

import time
from html.parser import HTMLParser
from typing import Any

from pydantic import BaseModel, Field

from curate.common.licences import open_licence
from curate.providers.base import BusyError, Page, Provider, ProviderError, Result, valid_rows
from curate.web.transport import retry_after

# A request gets at most 50 thumbnails, and only a few widths exist.
_PAGE_SIZE, _DEPTH, _WIDTH = 50, 10_000, 1280
_METADATA = "License|LicenseShortName|LicenseUrl|Artist|NonFree|DeletionReason"
_PASSING = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")


class _Info(BaseModel):
    url: str
    thumburl: str | None = None
    descriptionurl: str | None = None
    extmetadata: dict[str, dict[str, Any]] | list[Any] = {}

    def text(self, key: str) -> str | None:
        entry = self.extmetadata.get(key, {}) if isinstance(self.extmetadata, dict) else {}
        return _without_markup(str(entry.get("value") or "")) or None


class _File(BaseModel):
    title: str = ""
    index: int = 0
    imageinfo: list[_Info] = Field(min_length=1)


class _Query(BaseModel):
    pages: list[Any] = []


class _Error(BaseModel):
    code: str
    info: str = ""


class _Answer(BaseModel):
    query: _Query = _Query()
    error: _Error | None = None
    batchcomplete: bool | str = False
    continuation: dict[str, int | str] = Field({}, alias="continue")


class Commons(Provider):
    name = "commons"
    default_origin = "https://commons.wikimedia.org"
    interval = 0.35
    quota_period = 60

    def fetch_page(self, query: str, cursor: Any) -> Page:
        params = {
            "action": "query",
            "format": "json",
            "formatversion": 2,
            "maxlag": 5,
            "generator": "search",
            "gsrsearch": f"filetype:bitmap {_plain_words(query)}",
            "gsrnamespace": 6,
            "gsrlimit": _PAGE_SIZE,
            "prop": "imageinfo",
            "iiprop": "url|size|mime|extmetadata",
            "iiurlwidth": _WIDTH,
            "iiextmetadatalanguage": "en",
            "iiextmetadatafilter": _METADATA,
        }
        started = time.monotonic()
        reply = self.ask("/w/api.php", params | (cursor or {}))
        if time.monotonic() - started > 1:
            self.pause(5)
        if reply.status == 403:
            raise ProviderError("it refused us (HTTP 403). Set `contact` in curate.toml.")
        answer = self.parse(_Answer, reply)
        if error := answer.error:
            if error.code == "cirrussearch-offset-too-large":
                return Page([], None)
            if error.code in _PASSING:
                raise BusyError(
                    f"it is busy ({error.code})", max(retry_after(reply.headers) or 0, 5)
                )
            raise ProviderError(f"it refused the search ({error.code}): {error.info[:200]}")
        if not answer.model_fields_set:
            raise ProviderError("its answer is not a list of results. Check its address.")
        files = sorted(valid_rows(_File, answer.query.pages), key=lambda file: file.index)
        return Page([_result(file) for file in files], _next(cursor or {}, answer.continuation))


def _next(cursor: dict[str, Any], continuation: dict[str, Any]) -> dict[str, Any] | None:
    if "iistart" in continuation:
        # That token walks through one file's old versions. Step over the batch instead.
        continuation = {"gsroffset": int(cursor.get("gsroffset", 0)) + _PAGE_SIZE}
    within_depth = int(continuation.get("gsroffset", 0)) < _DEPTH
    return continuation if continuation and within_depth else None


def _result(file: _File) -> Result:
    info = file.imageinfo[0]
    doubtful = (info.text("NonFree") or "").lower() in ("true", "1") or info.text("DeletionReason")
    licence = open_licence(info.text("LicenseShortName")) or open_licence(info.text("License"))
    return Result(
        url=info.thumburl or info.url,
        title=file.title.removeprefix("File:"),
        creator=info.text("Artist"),
        licence=None if doubtful else licence,
        licence_url=info.text("LicenseUrl"),
        landing_page=info.descriptionurl,
    )


def _plain_words(query: str) -> str:
    """A colon would make a word a search operator."""
    return query.replace(":", " ")


def _without_markup(markup: str) -> str:
    pieces: list[str] = []

    class Reader(HTMLParser):
        def handle_data(self, data: str) -> None:
            pieces.append(data)

    reader = Reader()
    reader.feed(markup)
    reader.close()
    return " ".join("".join(pieces).split())
