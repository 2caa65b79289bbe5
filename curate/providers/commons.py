"""Wikimedia Commons, which needs no key and has no safe search."""

import re
import time
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, Field

from curate.common.licences import open_licence
from curate.common.urls import THUMBNAIL_WIDTHS
from curate.providers.base import BusyError, Page, Provider, ProviderError, Result, valid_rows
from curate.providers.markup import all_text, shown_text
from curate.providers.wikimedia import thumbnail_url
from curate.web.transport import Transport, retry_after

# A request gets at most 50 thumbnails.
_PAGE_SIZE, _DEPTH = 50, 10_000
# Wikimedia allows 200 requests a minute with a contact in the User-Agent, and 10 without.
_INTERVAL, _ANONYMOUS_INTERVAL = 0.35, 6.1
_SET_CONTACT = "set `contact` in curate.toml to your e-mail address or web page"
_LICENCE_KEYS = ("LicenseShortName", "License", "LicenseUrl")
_TAG_KEYS = ("ObjectName", "ImageDescription", "Categories")
_METADATA = (*_LICENCE_KEYS, *_TAG_KEYS, "Artist", "Attribution", "NonFree", "DeletionReason")
_PASSING = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
# A value that starts with a slash is a regular expression, which is too costly for the service.
_OPERATOR = re.compile(
    r"(?<!\S)([-!]?(?:incategory|deepcat|deepcategory|haswbstatement|hastemplate|haslicense"
    r"|intitle|incaption|insource|linksto|filew|filewidth|fileh|fileheight|fileres|filesize"
    r'|filemime|filetype|creationdate|lasteditdate):(?:"[^"]*"|[^\s/"]\S*))'
)


class _Info(BaseModel):
    url: str
    width: int | None = None
    thumburl: str | None = None
    descriptionurl: str | None = None
    extmetadata: dict[str, dict[str, Any]] | list[Any] = {}

    def markup(self, key: str) -> str:
        entry = self.extmetadata.get(key, {}) if isinstance(self.extmetadata, dict) else {}
        return str(entry.get("value") or "")

    def text(self, key: str) -> str | None:
        return shown_text(self.markup(key)) or None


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
    quota_period = 60

    def __init__(self, transport: Transport, others: Collection[str] = ()) -> None:
        super().__init__(transport, others)
        self._has_contact = _is_contact(transport.contact)
        self.interval = _INTERVAL if self._has_contact else _ANONYMOUS_INTERVAL

    @classmethod
    def notice(cls, contact: str, queries: int) -> str | None:
        if _is_contact(contact):
            return None
        return (
            "Without a contact, Wikimedia Commons allows one search in 6 s and may refuse "
            f"pictures: {_SET_CONTACT}."
        )

    def quota_message(self) -> str:
        if self._has_contact:
            return super().quota_message()
        return f"it limits callers who give no contact (HTTP 429): {_SET_CONTACT}"

    def fetch_page(self, query: str, cursor: Any) -> Page:
        params = {
            "action": "query",
            "format": "json",
            "formatversion": 2,
            "maxlag": 5,
            "generator": "search",
            "gsrsearch": f"filetype:bitmap {_search_text(query)}",
            "gsrnamespace": 6,
            "gsrlimit": _PAGE_SIZE,
            "prop": "imageinfo",
            "iiprop": "url|size|mime|extmetadata",
            "iiurlwidth": THUMBNAIL_WIDTHS[0],
            "iiextmetadatalanguage": "en",
            "iiextmetadatafilter": "|".join(_METADATA),
        }
        started = time.monotonic()
        reply = self.ask("/w/api.php", params | (cursor or {}))
        if time.monotonic() - started > 1:
            self.pause(5)
        if reply.status == 403:
            raise ProviderError(f"it refused us (HTTP 403): {_SET_CONTACT}.")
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
        results = [result for file in files if (result := _result(file))]
        return Page(results, _next(cursor or {}, answer.continuation))


def without_operators(query: str) -> str:
    """The query's ordinary words, less operators such as `incategory:"Bearded men"`."""
    return " ".join(_OPERATOR.sub("", query).split())


def _next(cursor: dict[str, Any], continuation: dict[str, Any]) -> dict[str, Any] | None:
    if "iistart" in continuation:
        # That token walks through one file's old versions. Step over the batch instead.
        continuation = {"gsroffset": int(cursor.get("gsroffset", 0)) + _PAGE_SIZE}
    within_depth = int(continuation.get("gsroffset", 0)) < _DEPTH
    return continuation if continuation and within_depth else None


def _result(file: _File) -> Result | None:
    info = file.imageinfo[0]
    url = thumbnail_url(info.thumburl or info.url, info.width)
    if url is None:
        return None
    stated = list(filter(None, map(info.text, _LICENCE_KEYS)))
    licence = next(filter(open_licence, stated), stated[0] if stated else None)
    if (info.text("NonFree") or "").lower() in ("true", "1"):
        licence = "non-free"
    elif info.text("DeletionReason"):
        licence = "nominated for deletion"
    creator = info.text("Artist")
    return Result(
        url=url,
        title=file.title.removeprefix("File:"),
        creator=creator,
        credit=info.text("Attribution"),
        licence=licence,
        licence_url=info.text("LicenseUrl"),
        landing_page=info.descriptionurl,
        tags=tuple(tag for key in _TAG_KEYS for tag in (info.text(key) or "").split("|") if tag),
        other_urls=tuple(sorted({info.url, info.thumburl or url} - {url})),
        other_creators=tuple({all_text(info.markup("Artist"))} - {creator or ""}),
    )


def _search_text(query: str) -> str:
    """Known operators stay. Any other colon goes, since it could name a namespace or a command."""
    parts = _OPERATOR.split(query)
    return "".join(part if n % 2 else part.replace(":", " ") for n, part in enumerate(parts))


def _is_contact(text: str) -> bool:
    return bool(re.search(r"\w@\w|https?://\w|User:\w", text))
