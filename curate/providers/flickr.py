"""Flickr, with the user's key. This product uses its API without its endorsement."""

import os
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, ConfigDict

from curate.providers.base import BusyError, Page, Provider, ProviderError, Result, valid_rows
from curate.providers.markup import shown_text
from curate.web.transport import Transport
from data_manifests.errors import CurateError

# Past this depth Flickr repeats itself instead of ending.
_PAGE_SIZE, _DEPTH = 250, 4000
_BAD_KEY, _OUTAGES = 100, (0, 10, 105, 201)
# The licences that allow crops. 7, "no known restrictions", is not a licence.
_LICENCES = {
    1: "CC-BY-NC-SA-2.0",
    2: "CC-BY-NC-2.0",
    4: "CC-BY-2.0",
    5: "CC-BY-SA-2.0",
    8: "Public domain",
    9: "CC0-1.0",
    10: "CC-PDM-1.0",
    11: "CC-BY-4.0",
    12: "CC-BY-SA-4.0",
    14: "CC-BY-NC-4.0",
    15: "CC-BY-NC-SA-4.0",
}


class _Photo(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    owner: str
    title: str | None = None
    ownername: str | None = None
    license: int = 0
    tags: str | None = None
    description: dict[str, str] | str | None = None
    url_l: str | None = None
    url_c: str | None = None
    url_z: str | None = None
    url_o: str | None = None

    def words(self) -> tuple[str, ...]:
        about = self.description
        markup = about.get("_content") if isinstance(about, dict) else about
        return tuple(filter(None, [*(self.tags or "").split(), shown_text(markup or "")]))


class _Photos(BaseModel):
    pages: int
    photo: list[Any]


class _Answer(BaseModel):
    stat: str
    code: int | None = None
    photos: _Photos | None = None


class Flickr(Provider):
    name = "flickr"
    default_origin = "https://api.flickr.com"

    def __init__(self, transport: Transport, others: Collection[str] = ()) -> None:
        super().__init__(transport, others)
        key = os.environ.get("CURATE_FLICKR_KEY") or os.environ.get("FLICKR_API_KEY") or ""
        self._key = key.strip()
        if not self._key:
            raise CurateError("Flickr needs an API key. Set CURATE_FLICKR_KEY to yours.")

    def fetch_page(self, query: str, cursor: Any) -> Page:
        page = cursor or 1
        params = {
            "method": "flickr.photos.search",
            "api_key": self._key,
            "format": "json",
            "nojsoncallback": 1,
            "text": query,
            "license": ",".join(map(str, _LICENCES)),
            "sort": "relevance",
            "safe_search": 1,
            "media": "photos",
            "extras": "license,owner_name,description,tags,url_l,url_c,url_z,url_o",
            "per_page": _PAGE_SIZE,
            "page": page,
        }
        answer = self.parse(_Answer, self.ask("/services/rest/", params))
        # Its own message is not repeated, since it may quote the key.
        if answer.code in _OUTAGES:
            raise BusyError(f"it is down (error {answer.code})")
        if answer.code == _BAD_KEY:
            raise ProviderError("it rejected the API key. Check CURATE_FLICKR_KEY.")
        if answer.photos is None:
            raise ProviderError(f"it refused the search (error {answer.code}). Try other words.")
        return Page(
            [
                Result(
                    url=url,
                    title=photo.title,
                    creator=photo.ownername or photo.owner,
                    licence=_LICENCES.get(photo.license),
                    tags=photo.words(),
                    landing_page=f"https://www.flickr.com/photos/{photo.owner}/{photo.id}",
                )
                for photo in valid_rows(_Photo, answer.photos.photo)
                if (url := photo.url_l or photo.url_c or photo.url_z or photo.url_o)
            ],
            page + 1 if page < min(answer.photos.pages, _DEPTH // _PAGE_SIZE) else None,
        )
